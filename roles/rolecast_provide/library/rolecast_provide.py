#!/usr/bin/python
"""Records what one role provides, and rewrites the profile and the loader's file from all such records.

Returns `env`, the environment that the records add up to. With no `name`, it changes nothing.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ansible.module_utils.basic import AnsibleModule

FORMAT = 1
RECORDS = Path("/etc/rolecast")
PROFILE = Path("/etc/profile.d/rolecast.sh")
#: Holds the PATH of a base whose spec set one. PROFILE has that PATH too, behind the new folders.
PROFILE_OF_BASE = Path("/etc/profile.d/zz-rolecast-config.sh")
LOADER = Path("/etc/ld.so.conf.d/000-rolecast.conf")  # read before the file of any architecture
LOADER_CACHE = Path("/etc/ld.so.cache")
DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
HEADER = f"# Written by the role rolecast_provide from {RECORDS}/*.json. Changes here are lost.\n"

#: For sh, bash and zsh alike. Debian's /etc/profile resets PATH, and gives the games to all but root.
RESTORE_PATH = """\
case ":${PATH-}:" in
  *":$rolecast_path:"*) ;;
  *)
    rolecast_rest="${PATH-}:"
    while [ -n "$rolecast_rest" ]; do
      case ":$rolecast_path:/usr/local/games:/usr/games::" in
        *":${rolecast_rest%%:*}:"*) ;;
        *) rolecast_path="$rolecast_path:${rolecast_rest%%:*}" ;;
      esac
      rolecast_rest="${rolecast_rest#*:}"
    done
    PATH="$rolecast_path"
esac
export PATH
unset rolecast_path rolecast_rest
"""

if TYPE_CHECKING:  # the target may have Python 3.8
    Record = dict[str, Any]


def as_text(what: str, value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, (str, int, float)) or "\0" in str(value):
        raise ValueError(f"{what} must be text or a number, and is {value!r}")
    return str(value)


def as_folder(folder: str) -> str:
    # A colon separates PATH's entries; ldconfig reads "#" as a comment and "=" as a library type.
    if not re.fullmatch(r"/[^:#=\n\0]*", folder):
        raise ValueError(f'{folder!r} must be an absolute folder, with no ":", "#", "=" or line break')
    return folder


def as_tool(name: str, tool: object) -> dict[str, str]:
    if not isinstance(tool, dict) or set(tool) - {"version"} != {"path"} or str(tool["path"])[:1] != "/":
        raise ValueError(f"the tool {name} needs an absolute path, and may have a version; it has {tool!r}")
    return {key: as_text(f"the {key} of {name}", value) for key, value in tool.items()}


def new_record(params: Record) -> Record:
    if not re.fullmatch(r"\w[\w.-]*", params["name"], re.ASCII):
        raise ValueError(f"{params['name']!r} cannot name a file; use letters, digits, _, . and -")
    for name in params["env"]:
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise ValueError(f"{name!r} cannot name an environment variable; use letters, digits and _")
    if "PATH" in params["env"]:
        raise ValueError("PATH is put together from the folders of all roles; list folders instead")
    return {
        "version": FORMAT,
        "rank": params["rank"],
        "env": {name: as_text(f"the variable {name}", value) for name, value in params["env"].items()},
        "path": [as_folder(folder) for folder in params["path"]],
        "library_path": [as_folder(folder) for folder in params["library_path"]],
        "tools": {name: as_tool(name, tool) for name, tool in params["tools"].items()},
        "features": params["features"],
    }


def stored_record(file: Path) -> Record:
    try:
        record = dict(json.loads(file.read_bytes()))
    except (TypeError, ValueError) as error:
        raise ValueError(f"cannot read {file}: {error}") from error
    if record.get("version") != FORMAT:
        raise ValueError(f"{file} has format {record.get('version')}, and this role knows {FORMAT}")
    return record


def weakest_first(new: dict[str, Record]) -> list[Record]:
    """Returns the stored records, with the new ones in place of any that have their names."""
    records = {file.stem: stored_record(file) for file in RECORDS.glob("*.json") if file.stem not in new}
    records.update(new)
    return [records[key] for key in sorted(records, key=lambda key: (records[key].get("rank", 50), key))]


def folders(records: list[Record], kind: str) -> list[str]:
    return list(dict.fromkeys(folder for record in reversed(records) for folder in record.get(kind, ())))


def base_path() -> str:
    """Returns the base image's PATH in a container. Elsewhere PATH is one session's, so the default."""
    in_container = os.path.exists("/.dockerenv") or os.path.exists("/run/.containerenv")
    return os.environ.get("PATH", DEFAULT_PATH) if in_container else DEFAULT_PATH


def environment(records: list[Record]) -> dict[str, str]:
    env = {name: value for record in records for name, value in record.get("env", {}).items()}
    path = dict.fromkeys([*folders(records, "path"), *env.get("PATH", base_path()).split(":")])
    return {**env, "PATH": ":".join(path)}


def profile(records: list[Record]) -> str:
    env = environment(records)
    path = env.pop("PATH")
    lines = [
        "# A value that the caller has set stays.",
        *(f'[ -n "${{{name}+set}}" ] || export {name}={shlex.quote(env[name])}' for name in sorted(env)),
        f"rolecast_path={shlex.quote(path)}",
    ]
    return HEADER + "\n".join(lines) + "\n" + RESTORE_PATH


def content(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def replace(module: AnsibleModule, file: Path, text: str) -> bool:
    """Writes the file in one move, and returns whether it differed."""
    if content(file) == text.encode():
        return False
    if not module.check_mode:
        if not file.parent.is_dir():
            file.parent.mkdir()
            file.parent.chmod(0o755)
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
            draft.write(text.encode())
        os.chmod(draft.name, 0o644)
        os.replace(draft.name, file)
    return True


def remove(module: AnsibleModule, file: Path) -> bool:
    if (exists := file.exists()) and not module.check_mode:
        file.unlink()
    return exists


def update_loader(module: AnsibleModule, libraries: list[str]) -> bool:
    if not libraries and not LOADER.exists():
        return False
    cache = content(LOADER_CACHE)
    changed = replace(module, LOADER, HEADER + "".join(f"{folder}\n" for folder in libraries))
    if not module.check_mode:  # also for the same folders, which may hold other libraries by now
        module.run_command([module.get_bin_path("ldconfig", required=True)], check_rc=True)
    return changed or content(LOADER_CACHE) != cache


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "name": {"type": "str"},
            "rank": {"type": "int", "default": 50},
            "env": {"type": "dict", "default": {}},
            "path": {"type": "list", "elements": "str", "default": []},
            "library_path": {"type": "list", "elements": "str", "default": []},
            "tools": {"type": "dict", "default": {}},
            "features": {"type": "dict", "default": {}},
        },
        supports_check_mode=True,
    )
    name = module.params["name"]
    try:
        if name is None:
            module.exit_json(changed=False, env=environment(weakest_first({})))
        own = new_record(module.params)
        records = weakest_first({name: own})
        changes = [
            replace(module, RECORDS / f"{name}.json", json.dumps(own, indent=2, sort_keys=True) + "\n"),
            replace(module, PROFILE, profile(records)),
            remove(module, PROFILE_OF_BASE),
            update_loader(module, folders(records, "library_path")),
        ]
    except (OSError, ValueError) as error:
        module.fail_json(msg=f"{name}: {error}" if name else str(error))
    module.exit_json(changed=any(changes), env=environment(records))


if __name__ == "__main__":
    main()
