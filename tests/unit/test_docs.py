"""The manual's links lead somewhere, and its specs and commands are ones that rolecast takes."""

import re
import shlex
import subprocess

import pytest
import yaml

from manual import PAGES, blocks, specs_in
from rolecast import cli
from rolecast.spec import Overrides, find_target, variants_of
from support import ROOT


def links_of(page):
    """Returns the path and the anchor of each link that stays in the project."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links():
    broken = [
        (page.name, path.name, anchor)
        for page in PAGES
        for path, anchor in links_of(page)
        if not path.exists() or (anchor and anchor not in anchors_of(path))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(ROOT.glob("docs/**/*.md")) <= {path for path, _ in links_of(ROOT / "README.md")}


@pytest.mark.parametrize(("uid_map", "status"), [("0 0 4294967295", 1), ("0 131072 65536", 0)])
def test_the_pod_stops_without_a_user_namespace(uid_map, status, tmp_path):
    [pod] = [yaml.safe_load(block) for block in blocks("yaml") if "kind: Pod" in block]
    (tmp_path / "uid_map").write_text("".join(f"{number:>11}" for number in uid_map.split()) + "\n")
    [guard] = pod["spec"]["initContainers"]
    command = [word.replace("/proc/self", str(tmp_path)) for word in guard["command"]]
    assert subprocess.run(command, capture_output=True).returncode == status


@pytest.mark.parametrize("text", specs_in(PAGES))
def test_specs(text, tmp_path):
    (tmp_path / "rolecast.yaml").write_text(text)
    for name in ("site.yml", "playbook.yaml", "wheels.yml"):
        (tmp_path / name).touch()
    for name in ("build.yaml", "tools.yaml"):
        (tmp_path / name).write_text("base: debian")
    for name in yaml.safe_load(text).get("verify", {}).get("tests", ()):
        (tmp_path / name).mkdir(parents=True)
    assert variants_of(find_target(str(tmp_path)), Overrides())


#: A command up to its first pipe or redirection outside quotes.
COMMAND = re.compile(r"^rolecast ((?:'[^'\n]*'|[^|>&\n])*)", re.M)


@pytest.mark.parametrize("line", [line for block in blocks("sh") for line in COMMAND.findall(block)])
def test_commands(line):
    assert cli._parse(shlex.split(line.removesuffix("\\"), comments=True)).run
