"""The manual's examples, run. Names of the outside world become local ones, and toolchains one small task."""

import re

import pytest
import yaml

from manual import PAGES, blocks, specs_in
from rolecast.settings import SHIPPED
from support import docker

SMALL = [{"hosts": "all", "gather_facts": False, "tasks": [{"shell": "echo > /made", "tags": "tools"}]}]
#: Their commands take a whole toolchain, another runtime or a checkout. Other folders test those.
TESTED_ELSEWHERE = [
    f"{name}.md" for name in ("README", "projects", "roles", "runtimes", "tutorial", "verification", "xla")
]
WITH_COMMANDS = [
    page
    for page in PAGES
    if page.name not in TESTED_ELSEWHERE
    and any(each.startswith("rolecast ") for each in blocks("sh", [page]))
]


@pytest.mark.parametrize("page", WITH_COMMANDS, ids=lambda page: page.name)
def test_commands(page, project, server, engine):
    def local(text):
        for pattern, own in {
            r"registry\.example/team": f"{server}/{project.name}",
            r'"?python:[^\n]*?-bookworm"?|\{debian: trixie\}': project.base,
            r"--image dev": f"--image {project.image}",
            r"init dev": "init base",
            r"linux/amd64,linux/arm64": engine.platform,
        }.items():
            text = re.sub(pattern, own, text)
        return text

    project.folder = project.folder.rename(project.folder.with_name(project.name))
    script = local("".join(blocks("sh", [page])))
    if "rolecast init" in script:
        del project.env["ROLECAST_CACHE_DIR"]  # the user's own has the base
    else:
        project.write(local(specs_in([page])[0]), files={"toolchain.yml": SMALL, "site.yml": SMALL})
    project.outside(script)
    assert project.name in docker("images", "--format={{.Repository}}").stdout


def test_specs_name_roles_and_variables_that_exist(project):
    settings = [
        {"roles": [page.parent.name], "vars": yaml.safe_load(block)}
        for page in PAGES
        if page.parent.parent == SHIPPED / "roles"
        for block in blocks("yaml", [page])
    ]
    files = {
        "site.yml": SMALL,
        "playbook.yaml": SMALL,
        "wheels.yml": SMALL,
        "roles/llvm/tasks/main.yml": [{"command": "true"}],
        ".bazelversion": "7.7.1",
        "scripts/one.sh": "",
        "build.yaml": {"base": project.base},
    }
    pages = [page for page in PAGES if page.name != "tutorial.md"]
    for text in [*specs_in(pages), *map(yaml.safe_dump, settings)]:
        text = re.sub(r"(?m)^(cache_from|image):.*", "", text).replace("python:3.13-trixie", project.base)
        project.write(text, files=files)
        only = ["--only=accelerator=cpu"] if "accelerator: [cpu" in text else []
        plan = project.call("plan", "--base", project.base, *only)
        assert plan.status == 0, text + plan.said
