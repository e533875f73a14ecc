#!/usr/bin/python
"""Makes the virtual environment and fills it.

ansible.builtin.pip cannot resolve packages and requirements files together, and keeps an environment that
another Python made.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

RECORD = Path("/etc/rolecast/install_deps.json")
WORDS = {"type": "list", "elements": "str", "default": []}
#: The first pip that can report what it installs, which a lock needs.
OLDEST_PIP = (22, 2)
#: Runs pip with numbered folders in place of random ones. Their names get into what it builds from source.
PIP = """
import itertools, runpy, tempfile, uuid
tempfile._get_candidate_names = lambda: map(str, itertools.count())
numbers = itertools.count()
uuid.uuid4 = lambda: uuid.UUID(int=next(numbers))
runpy.run_module("pip", run_name="__main__", alter_sys=True)
"""


def run(module: AnsibleModule, *argv: str | Path, name: str = "") -> str:
    words = [str(word) for word in argv]
    status, out, err = module.run_command(words, cwd=module.tmpdir, expand_user_and_vars=False, umask=0o022)
    if status:
        module.fail_json(msg=f"{name or ' '.join(words[:3])} failed", rc=status, stdout=out, stderr=err)
    return str(out)


def pip_install(module: AnsibleModule, venv: Path, *arguments: str, pip_from: Path | None = None) -> str:
    """Runs `pip install` for the environment, with its own pip or with the one in the folder `pip_from`."""
    script = f"import sys; sys.path.insert(1, {str(pip_from)!r}){PIP}" if pip_from else PIP
    pip: list[str | Path] = [venv / "bin/python", "-c", script, "--disable-pip-version-check", "--no-input"]
    indexes = [f"--extra-index-url={url}" for url in module.params["wanted"]["extra_indexes"] if url]
    return run(module, *pip, "install", *indexes, *arguments, name=f"{venv}/bin/python -m pip")


def renew_pip(module: AnsibleModule, venv: Path) -> None:
    """Replaces a pip that is too old. A temporary copy of the new pip does it, so that it is reported too."""
    version = run(module, venv / "bin/python", "-c", "import pip; print(pip.__version__)")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) >= OLDEST_PIP:
        return
    wanted, copy = "pip>={}.{}".format(*OLDEST_PIP), Path(module.tmpdir, "new-pip")
    pip_install(module, venv, f"--target={copy}", "--no-compile", wanted)
    for record in copy.glob("pip-*.dist-info"):  # or the copy would count as installed
        shutil.rmtree(record)
    pip_install(module, venv, wanted, pip_from=copy)
    shutil.rmtree(copy)


def create(module: AnsibleModule, venv: Path, python: Path) -> bool:
    """Makes the environment unless that Python has made it already, and returns whether it is new."""
    if (venv / "bin/python").resolve() == python and (venv / "bin/pip").exists():
        return False
    if venv.is_dir() and any(venv.iterdir()) and not (venv / "pyvenv.cfg").exists():
        module.fail_json(msg=f"{venv} holds files and is no virtual environment. Choose another folder.")
    run(module, python, "-m", "venv", "--clear", venv)
    renew_pip(module, venv)
    # Build scripts ask this command for the headers, and venv leaves it out. It fails through a link.
    if (config := python.with_name(f"{python.name}-config")).exists():
        (venv / "bin/python3-config").write_text(f'#!/bin/sh\nexec {shlex.quote(str(config))} "$@"\n')
        (venv / "bin/python3-config").chmod(0o755)
    return True


def pip_calls(wanted: dict[str, Any], defaults: list[str]) -> list[list[str]]:
    """Returns the arguments of each `pip install`.

    One call resolves everything, unless a file has hashes: pip would want them of the defaults too.
    """
    asked = [*(f"--requirement={name}" for name in wanted["requirements"]), *wanted["packages"]]
    hashed = any("--hash" in text or "--require-hashes" in text for text in wanted["files"].values())
    calls = [asked, defaults] if hashed else [asked + defaults]
    if wanted["no_deps"]:
        calls.append(["--no-deps", *wanted["no_deps"]])
    return [call for call in calls if call]


def install(module: AnsibleModule, venv: Path) -> bool:
    wanted = module.params["wanted"]
    for name, text in wanted["files"].items():
        Path(module.tmpdir, name).write_text(text, encoding="utf-8")
    outputs = [pip_install(module, venv, *call) for call in pip_calls(wanted, module.params["defaults"])]
    return any("Successfully installed" in output for output in outputs)


def open_to_all(venv: Path) -> bool:
    """Makes every folder writable for all. That is enough for pip, which replaces files by renaming."""
    closed = [folder for folder, _, _ in os.walk(venv) if os.stat(folder).st_mode & 0o777 != 0o777]
    for folder in closed:
        os.chmod(folder, 0o777)
    return bool(closed)


def provided(module: AnsibleModule, venv: Path) -> dict[str, Any]:
    """Returns the folders for PATH, and each command's path. pip may have brought a cmake of its own."""
    if creation := module.params["create"]:
        folders, commands = [f"{venv}/bin", *creation["folders"]], ["pip", *creation["commands"]]
    else:
        record = json.loads(RECORD.read_bytes())
        folders, commands = record["path"], list(record["tools"])
    search = ":".join([*folders, os.environ["PATH"]])
    tools = {name: {"path": path} for name in commands if (path := shutil.which(name, path=search))}
    version = run(module, venv / "bin/python", "-c", "import sys; print(*sys.version_info[:2], sep='.')")
    tools["python"] = {"path": f"{venv}/bin/python", "version": version.strip()}
    return {"folders": folders, "tools": tools}


def main() -> None:
    creation_options = {"python": {"type": "str", "required": True}, "folders": WORDS, "commands": WORDS}
    wanted_options = dict.fromkeys(("packages", "no_deps", "extra_indexes", "requirements"), WORDS)
    module = AnsibleModule(
        {
            "path": {"type": "str", "required": True},
            "create": {"type": "dict", "options": creation_options},
            "writable": {"type": "bool", "default": False},
            "defaults": WORDS,
            "wanted": {
                "type": "dict",
                "required": True,
                "options": {**wanted_options, "files": {"type": "dict", "default": {}}},
            },
        },
        supports_check_mode=True,
    )
    venv, creation = Path(module.params["path"]), module.params["create"]
    exists = (venv / "bin/python").exists() and bool(creation or RECORD.exists())
    if module.check_mode:
        known = provided(module, venv) if exists else {"folders": [f"{venv}/bin"], "tools": {}}
        module.exit_json(changed=not exists, venv=str(venv), **known)
    if not (exists or creation):
        module.fail_json(msg=f"there is no {venv} yet. List the role install_deps_tools before this one.")
    changes = [
        creation and create(module, venv, Path(creation["python"]).resolve()),
        install(module, venv),
        module.params["writable"] and open_to_all(venv),
    ]
    module.exit_json(changed=any(changes), venv=str(venv), **provided(module, venv))


if __name__ == "__main__":
    main()
