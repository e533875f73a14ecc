"""The manual's links lead somewhere, and its specs and commands are ones that rolecast takes."""

import re
import shlex

import pytest
import yaml

from manual import PAGES, blocks, specs_in
from rolecast import cli
from rolecast.spec import Overrides, find_target, variants_of
from support import ROOT


def test_links():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
    assert {page for page in PAGES if page.is_relative_to(ROOT / "docs")} <= {
        page.parent / link for page, link in links if page == PAGES[0]
    }


@pytest.mark.parametrize("text", specs_in(PAGES))
def test_specs(text, tmp_path):
    (tmp_path / "rolecast.yaml").write_text(text)
    (tmp_path / "site.yml").touch()
    (tmp_path / "playbook.yaml").touch()
    (tmp_path / "build.yaml").write_text("base: debian")
    for name in yaml.safe_load(text).get("verify", {}).get("tests", ()):
        (tmp_path / name).mkdir(parents=True)
    assert variants_of(find_target(str(tmp_path)), Overrides())


#: A command up to its first pipe or redirection outside quotes.
COMMAND = re.compile(r"^rolecast ((?:'[^'\n]*'|[^|>&\n])*)", re.M)


@pytest.mark.parametrize("line", [line for block in blocks("sh") for line in COMMAND.findall(block)])
def test_commands(line):
    assert cli._parse(shlex.split(line.removesuffix("\\"), comments=True)).run
