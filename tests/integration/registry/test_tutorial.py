"""The tutorial, followed from top to bottom. Each role that installs a toolchain is one small task."""

import re
import shlex

from support import ROOT, docker, rolecast

TUTORIAL = ROOT / "docs/guides/tutorial.md"
TOOLCHAINS = ("install_deps_tools", "clang-17", "bazel", "install_deps_pip")


def test_the_tutorial(project, server):
    project.folder = project.folder.rename(project.folder.with_name(project.name))
    project.write(roles={name: [{"raw": f"echo > /opt/{name}"}] for name in TOOLCHAINS})
    spec, printed = project.folder / "rolecast.yaml", ""
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", TUTORIAL.read_text(), re.M | re.S):
        lines = block.replace("registry.example/team", f"{server}/{project.name}").splitlines()
        if language == "yaml":
            project.write(files={lines[0].removeprefix("# "): block})
        for line in lines if language == "text" else ():
            assert " ".join(line.split()) in " ".join(printed.split()), printed
        for line in lines if language == "sh" else ():
            if spec.exists():
                text = re.sub(r", install_deps_interactive: \[.*?\]", "", spec.read_text())
                spec.write_text(text.replace("{debian: trixie}", project.base))
            done = rolecast(*shlex.split(line, comments=True)[1:], cwd=project.folder, env=project.env)
            printed = done.stdout + done.stderr
            assert done.returncode == (1 if line.endswith("# fails") else 0), printed

    assert '"tree"' in (project.folder / "rolecast.lock").read_text()
    pushed = f"{server}/{project.name}/dev:latest"
    docker("rmi", pushed)
    docker("pull", pushed)
    assert project.inside("tree --version > /dev/null; echo $JUST_COLOR", pushed) == "always\n"
