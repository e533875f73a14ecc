#!/usr/bin/python
"""Fails unless apt could install packages once a repository is added. Writes only temporary files."""

from __future__ import annotations

import shlex
import shutil
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.urls import open_url

ARMOUR = "BEGIN PGP PUBLIC KEY"


def key_of(signed_by: str) -> bytes:
    if ARMOUR in signed_by:
        return signed_by.encode()
    url = f"file://{signed_by}" if signed_by.startswith("/") else signed_by
    return bytes(open_url(url, timeout=20).read())


def add_source(repository: dict[str, Any], folder: Path) -> None:
    """Writes a .sources file for a repository that is given as the role rolecast_apt takes it."""
    fields = {"Types": "deb"}
    for name in ("uris", "suites", "components", "architectures"):
        if words := repository.get(name):
            fields[name] = words if isinstance(words, str) else " ".join(words)
    if signed_by := repository.get("signed_by"):
        key = key_of(signed_by)
        keyring = folder.with_name("key.asc" if ARMOUR.encode() in key else "key.gpg")
        keyring.write_bytes(key)
        fields["Signed-By"] = str(keyring)
    text = "".join(f"{name}: {value}\n" for name, value in fields.items())
    (folder / f"{Path(repository['name']).name}.sources").write_text(text)


def sources_folder(module: AnsibleModule) -> Path:
    """Returns the folder from which apt reads its repositories."""
    _, said, _ = module.run_command(["apt-config", "shell", "_", "Dir::Etc::SourceParts/d"], check_rc=True)
    return Path(shlex.split(said)[0].partition("=")[2])


def obstacle(module: AnsibleModule, repository: dict[str, Any], packages: list[str]) -> str:
    """Returns why apt could not install the packages, or nothing."""
    _, states, _ = module.run_command(["dpkg-query", "-Wf", "${db:Status-Status} ", "--", *packages])
    if states.split() == ["installed"] * len(packages):
        return ""

    scratch = Path(module.tmpdir, "apt")
    (scratch / "lists/partial").mkdir(parents=True)
    if (sources := sources_folder(module)).is_dir():
        shutil.copytree(sources, scratch / "sources")
    (scratch / "sources").mkdir(exist_ok=True)
    try:
        if repository:  # also under a lock, which pins the key and expects it to be taken
            add_source(repository, scratch / "sources")
    except KeyError:
        return "the repository has no name"
    except (OSError, ValueError) as error:
        return f"cannot fetch the repository's key: {error}"
    if not sources.is_dir():
        return ""  # apt is set to read no repository, and takes the files that a lock gives it

    settings = {
        "Dir::Etc::SourceParts": scratch / "sources",
        "Dir::State::Lists": scratch / "lists",
        "Dir::Cache": scratch,
        "Dir::Log": scratch,
        "APT::Sandbox::User": "root",
        "APT::Update::Error-Mode": "any",
        "APT::Install-Recommends": "false",
    }
    apt = ["apt-get", "-q", *(f"--option={name}={value}" for name, value in settings.items())]
    for words in (["update"], ["--simulate", "install", "--", *packages]):
        status, said, errors = module.run_command([*apt, *words])
        if status:
            return "".join(said.partition("The following packages have unmet")[1:]) + str(errors)
    return ""


def main() -> None:
    module = AnsibleModule(
        {
            "repository": {"type": "dict", "required": True},
            "packages": {"type": "list", "elements": "str", "required": True},
            "fail_msg": {"type": "str", "required": True},
        },
        supports_check_mode=True,
    )
    if why := obstacle(module, module.params["repository"], module.params["packages"]):
        module.fail_json(msg=f"{module.params['fail_msg']}\n{why.strip()}")
    module.exit_json(changed=False)


if __name__ == "__main__":
    main()
