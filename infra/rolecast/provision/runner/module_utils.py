"""What rolecast adds to the library that is sent along with each of Ansible's modules."""

from pathlib import Path
from typing import Any

from ansible._internal._datatag._tags import Origin
from ansible.executor.module_common import LegacyModuleUtilLocator

from rolecast.packages import url_hook
from rolecast.provision.runner.compat import Function, around
from rolecast.provision.task_progress import FOLDER, HOOK
from rolecast.runtime.paths import LOCKED, WORK

#: The code that each file gets at its end. A library that the image lacks is found among those in `lent`.
ADDITIONS = {
    "ansible.module_utils.basic": f"""
sys.path.append('{WORK}/lent')
_hook = {{}}; exec({HOOK.read_text()!r}, _hook); _hook['install'](AnsibleModule, {FOLDER!r})
def _rolecast_reporting(): return _hook['reporting']({FOLDER!r})
""".encode(),
    "ansible.module_utils.urls": f"""
_hook = {{}}; exec({Path(url_hook.__file__).read_text()!r}, _hook)
_hook['install'](Request, '{LOCKED}/url.json')
""".encode(),
}


def install() -> None:
    """Applies the additions to modules that are sent whole. mitogen_support.py does so for the others."""

    @around(LegacyModuleUtilLocator, "_find_module")
    def find(original: Function, locator: Any, name_parts: Any) -> Any:
        if (found := original(locator, name_parts)) and (more := ADDITIONS.get(".".join(name_parts))):
            locator.source_code = Origin.get_tag(locator.source_code).tag(locator.source_code + more)
        return found
