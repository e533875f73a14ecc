#!/usr/bin/python
"""Makes the virtual environment and fills it with uv, which rolecast lends or pip fetches for the moment.

ansible.builtin.pip cannot resolve packages and requirements files together, and keeps an environment that
another Python made.
"""

from __future__ import annotations

import ast
import json
import math
import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

RECORD = Path("/etc/rolecast/install_deps.json")
WORDS = {"type": "list", "elements": "str", "default": []}
#: The first pip that can report what it installs, which a lock needs of later roles.
OLDEST_PIP = (22, 2)
UV = "uv==0.14.0"
#: For each of pip's settings, the variable that says the same to uv. A command line would show passwords.
UV_VARIABLES = {
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "trusted-host": "UV_INSECURE_HOST",
    "constraint": "UV_CONSTRAINT",
    "build-constraint": "UV_BUILD_CONSTRAINT",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "retries": "UV_HTTP_RETRIES",
}
#: The settings that are uv's options of the same name, with a value and without.
UV_LISTS = ("find-links", "no-binary", "only-binary")
UV_SWITCHES = ("no-index", "pre", "no-deps", "require-hashes", "upgrade")
#: The options of a requirements file that uv passes over, or puts behind the settings.
IN_FILES = re.compile(r"(?m)^[ \t]*(-i|--index-url|--pre\b|--trusted-host)[ \t=]*([^\s#]*)")


def run(module: AnsibleModule, *argv: str | Path, name: str = "", env: dict[str, str] | None = None) -> str:
    words = [str(word) for word in argv]
    status, out, err = module.run_command(
        words, cwd=module.tmpdir, environ_update=env, expand_user_and_vars=False, umask=0o022
    )
    if status:
        module.fail_json(msg=f"{name or ' '.join(words[:3])} failed", rc=status, stdout=out, stderr=err)
    return str(out)


def pip_settings(module: AnsibleModule, python: Path) -> dict[str, str]:
    """Returns what `pip install` would take from its files, the environment and the requirements files."""
    listed = re.findall(r"(?m)^(\S+?)\.([\w-]+)=(.*)", run(module, python, "-m", "pip", "config", "list"))
    settings = {
        key: " ".join(ast.literal_eval(value).split())
        for wanted in ("global", "install", ":env:")
        for section, key, value in listed
        if section == wanted and value != "''"
    }

    def add(key: str, *values: str) -> None:
        settings[key] = " ".join([settings.get(key, ""), *values]).strip()

    add("extra-index-url", *module.params["wanted"]["extra_indexes"])
    for option, value in IN_FILES.findall("\n".join(module.params["wanted"]["files"].values())):
        if option == "--trusted-host":
            add("trusted-host", value)
        else:  # the file's index replaces all others
            settings.update({"pre": "yes"} if option == "--pre" else {"index-url": "", "extra-index-url": ""})
    return {key: value for key, value in settings.items() if value}


def uv_install(module: AnsibleModule, venv: Path, calls: list[list[str]]) -> bool:
    """Runs `uv pip install` for each list of arguments, set up as pip is. Says whether anything changed."""
    python = venv / "bin/python"
    settings = pip_settings(module, python)
    for name in [name for name in os.environ if name.startswith("UV_") and name != "UV_CACHE_DIR"]:
        del os.environ[name]
    env = {variable: settings[key] for key, variable in UV_VARIABLES.items() if key in settings}
    if timeout := settings.get("timeout", settings.get("default-timeout")):
        env["UV_HTTP_TIMEOUT"] = str(math.ceil(float(timeout)))
    if proxy := settings.get("proxy"):
        env.update({name: proxy for each in ("http_proxy", "https_proxy") for name in (each, each.upper())})
        env.update(no_proxy="", NO_PROXY="")
    options = [f"--python={python}", "--no-config", "--no-sources", "--link-mode=copy", "--system-certs"]
    options += ["--index-strategy=unsafe-best-match"]  # pip's way: the best version of any index
    options += [
        f"--{key}={each}" for key in UV_LISTS for each in re.findall(r"[^\s,]+", settings.get(key, ""))
    ]
    options += [f"--{key}" for key in UV_SWITCHES if module.boolean(settings.get(key, "no"))]
    command: list[str | Path]
    if lent := os.environ.get("ROLECAST_UV"):
        command = [python, lent]
    else:
        folder = Path(module.tmpdir, "uv")
        indexes = {"PIP_EXTRA_INDEX_URL": settings.get("extra-index-url", "")}
        run(module, python, "-m", "pip", "install", "--no-input", f"--target={folder}", UV, env=indexes)
        command = [folder / "bin/uv", "pip", "install", "--output-format=json", "--compile-bytecode"]
        env["UV_CACHE_DIR"] = str(folder / "cache")
    outputs = [run(module, *command, *options, *call, name="uv pip install", env=env) for call in calls]
    (venv / ".lock").unlink(missing_ok=True)
    return any(json.loads(output)["changes"] for output in outputs)


def create(module: AnsibleModule, venv: Path, python: Path) -> bool:
    """Makes the environment unless that Python has made it already, and returns whether it is new."""
    if (venv / "bin/python").resolve() == python and (venv / "bin/pip").exists():
        return False
    if venv.is_dir() and any(venv.iterdir()) and not (venv / "pyvenv.cfg").exists():
        module.fail_json(msg=f"{venv} holds files and is no virtual environment. Choose another folder.")
    run(module, python, "-m", "venv", "--clear", venv)
    # Build scripts ask this command for the headers, and venv leaves it out. It fails through a link.
    if (config := python.with_name(f"{python.name}-config")).exists():
        (venv / "bin/python3-config").write_text(f'#!/bin/sh\nexec {shlex.quote(str(config))} "$@"\n')
        (venv / "bin/python3-config").chmod(0o755)
    return True


def install_calls(wanted: dict[str, Any], defaults: list[str]) -> list[list[str]]:
    """Returns the arguments of each `uv pip install`.

    One call resolves everything, unless a file has hashes: they would be wanted of the defaults too.
    """
    asked = [*(f"--requirements={name}" for name in wanted["requirements"]), *wanted["packages"]]
    hashed = any("--hash" in text or "--require-hashes" in text for text in wanted["files"].values())
    calls = [["--require-hashes", *asked], defaults] if hashed else [asked + defaults]
    if wanted["no_deps"]:
        calls.append(["--no-deps", *wanted["no_deps"]])
    return [call for call in calls if call]


def install(module: AnsibleModule, venv: Path) -> bool:
    wanted = module.params["wanted"]
    for name, text in wanted["files"].items():
        Path(module.tmpdir, name).write_text(text, encoding="utf-8")
    calls = install_calls(wanted, module.params["defaults"])
    for pip in venv.glob("lib/*/site-packages/pip-*.dist-info") if module.params["create"] else ():
        if tuple(map(int, re.findall(r"\d+", pip.name)[:2])) < OLDEST_PIP:
            calls.insert(0, ["pip>={}.{}".format(*OLDEST_PIP)])
    return bool(calls) and uv_install(module, venv, calls)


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
