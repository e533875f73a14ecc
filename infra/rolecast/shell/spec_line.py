"""The line for a spec that keeps what apt installed in a shell. lent/enter prints it."""

import json
import re

from rolecast.spec.model import Spec, role_name

_VARIABLE = "install_deps_packages"


def line_variables(spec: Spec | None) -> dict[str, str]:
    """Returns the texts before and after the packages' names, as the variables that lent/enter reads."""
    roles = {role_name(entry) for entry in spec.roles} if spec else {_VARIABLE}
    roles |= {_VARIABLE for each in (spec.playbook if spec else ()) if each.file == "toolchain.yml"}
    if roles.isdisjoint([_VARIABLE, "install_deps"]):
        start, end = "tasks:\n  - apt: {update_cache: true, name: [", "]}"
    else:
        present = (spec.vars.get(_VARIABLE) if spec else None) or []
        names = map(str, present if isinstance(present, list) else [present])
        words = [name if re.fullmatch(r"[a-z][\w.+=-]*", name) else json.dumps(name) for name in names]
        start, end = f"vars:\n  {_VARIABLE}: [" + "".join(f"{word}, " for word in words), "]"
    return {"ROLECAST_LINE_START": start, "ROLECAST_LINE_END": end}
