"""What a shell takes from the checkout that it starts in, and from the host's git."""

import subprocess

import pytest
import yaml

from rolecast.shell.git_settings import is_lent, lend_git_settings
from rolecast.shell.project import find_project
from rolecast.shell.spec_line import line_variables
from rolecast.spec.model import Spec


def git(folder, *words):
    command = ["git", "-c", "protocol.file.allow=always", "-C", folder, *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def main(tmp_path, monkeypatch):
    (tmp_path / ".gitconfig").write_text("[user]\nname = Ann\nemail = ann@example.org\n")
    for name, value in {"HOME": tmp_path, "ROLECAST_CACHE_DIR": tmp_path / "cache"}.items():
        monkeypatch.setenv(name, str(value))
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(name, raising=False)
    (main := tmp_path / "main").mkdir()
    (main / "tools/deep").mkdir(parents=True)
    (main / "tools/rolecast.yaml").touch()
    for words in (["init"], ["add", "."], ["commit", "-m", "First"]):
        git(main, *words)
    return main


def test_the_spec_and_the_top_are_found_from_below(main):
    project = find_project(main / "tools/deep")
    assert (project.spec, project.top, project.git_folder) == (main / "tools/rolecast.yaml", main, None)
    assert (find_project(main).spec, find_project(main).folder) == (None, main)


def test_a_worktree_and_a_submodule_bring_gits_folder(main, tmp_path):
    git(main, "worktree", "add", "../other")
    assert find_project(tmp_path / "other/tools").git_folder == main / ".git"
    git(main, "submodule", "add", tmp_path / "other", "module")
    project = find_project(main / "module/tools")
    assert (project.top, project.git_folder) == (main / "module", main / ".git/modules/module")


def test_neither_a_home_nor_a_shared_folder_is_taken_for_the_project(main, tmp_path):
    git(tmp_path, "init")
    (mine := tmp_path / "shared/mine").mkdir(parents=True)
    assert find_project(mine).top == mine
    (mine.parent / "rolecast.yaml").touch()
    mine.parent.chmod(0o1777)
    assert find_project(mine).spec is None


def test_settings_arrive_as_they_are_in_the_project(main, tmp_path):
    alias = '!f() { echo "a\\b"; # c\n}; f'
    git(main, "config", "--global", "alias.odd", alias)
    git(main, "config", "--global", f"includeIf.gitdir:{main}/.path", "work")
    git(main, "config", "pull.rebase", "true")
    (tmp_path / "work").write_text("[user]\nemail = work@example.org\n[core]\nexcludesFile = ~/ignored\n")
    (tmp_path / "ignored").write_text("*.swp\n")
    folder = lend_git_settings(find_project(main)).source
    listed = git(main, "config", "--file", folder / "config", "--list", "--null").split("\0")
    lent = dict(entry.split("\n", 1) for entry in listed if entry)
    assert (lent["alias.odd"], lent["user.email"]) == (alias, "work@example.org")
    assert "pull.rebase" not in lent and (folder / "ignore").read_text() == "*.swp\n"


@pytest.mark.parametrize(
    ("key", "value", "lent"),
    [
        ("alias.up", "!git pull origin/main 2> /dev/null", True),
        ("url.ssh://git@example.org/.insteadof", "https://example.org/", True),
        ("alias.mine", "!~/bin/mine", False),
        ("alias.mine", "!/opt/tools/mine", False),
        ("alias.get", "fetch https://token@example.org/a", False),
        ("url.https://ann:secret@example.org/.insteadof", "https://example.org/", False),
        *(
            (key, "x", False)
            for key in ("credential.helper", "http.extraheader", "core.editor", "core.pager")
        ),
        *(
            (key, "x", False)
            for key in ("core.sshcommand", "commit.gpgsign", "filter.lfs.clean", "merge.tool")
        ),
    ],
)
def test_no_credential_and_no_program_is_lent(key, value, lent):
    assert is_lent(key, value) == lent


def test_the_line_for_the_spec_keeps_what_it_has():
    spec = Spec(roles=("install_deps",), vars={"install_deps_packages": ["jq", "{{ more }}"]})
    line = "tree".join(line_variables(spec).values())
    assert yaml.safe_load(line) == {"vars": {"install_deps_packages": ["jq", "{{ more }}", "tree"]}}
