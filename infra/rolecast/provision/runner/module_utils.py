"""What rolecast adds to the library that is sent along with each of Ansible's modules."""

from typing import Any

from ansible._internal._datatag._tags import Origin
from ansible.executor.module_common import LegacyModuleUtilLocator

from rolecast.packages.url import hook_source
from rolecast.provision.runner.compat import Function, around
from rolecast.runtime.paths import WORK

#: The code that each file gets at its end. A library that the image lacks is found among the lent ones.
ADDITIONS = {
    "ansible.module_utils.basic": f"\nsys.path.append('{WORK}/lent')\n".encode(),
    "ansible.module_utils.urls": hook_source(),
}


def install() -> None:
    """Applies the additions to modules that are sent whole. mitogen_support.py does so for the others."""

    @around(LegacyModuleUtilLocator, "_find_module")
    def find(original: Function, locator: Any, name_parts: Any) -> Any:
        if (found := original(locator, name_parts)) and (more := ADDITIONS.get(".".join(name_parts))):
            locator.source_code = Origin.get_tag(locator.source_code).tag(locator.source_code + more)
        return found
