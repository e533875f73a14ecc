"""A spec needs no Dockerfile beside it."""

import json
import shutil

from manual import blocks
from rolecast import api
from support import ROOT, docker

NO_ANSIBLE = {"PYTHONPROFILEIMPORTTIME": "1"}


def statuses(build):
    return {step["name"]: step["status"] for step in build.image["steps"] if step["layer"] or step["why"]}


def test_tasks_copy_and_config(project):
    spec = {
        "roles": ["configure_env"],
        "vars": {"configure_env_user": "dev"},
        "tasks": [{"command": "touch /by-task"}],
        "copy": [{"src": "scripts/", "dest": "/lib/scripts", "owner": "dev"}],
        "config": {"workdir": "/src"},
    }
    files = {"scripts/run": "one", "scripts/run.log": "", ".dockerignore": "**/*.log"}
    project.write(spec, files=files)
    first = project.build()
    assert first.image["size"] > sum(step["size"] or 0 for step in first.image["steps"]) > 0
    owners = project.inside("test -L /lib -a -e /by-task; stat -c %U:%n /src /usr/lib /lib/scripts/*")
    assert owners.split() == ["dev:/src", "root:/usr/lib", "dev:/lib/scripts/run"]

    project.write(files={"scripts/other.log": ""})
    assert project.build().image["digest"] == first.image["digest"]
    project.write(files={"scripts/new": ""})
    assert project.build(command="plan").reasons["copy /lib/scripts"] == "scripts/new is new"

    config = {"workdir": "/work", "env": {"A": "$b", "PATH": "/lib/scripts:$PATH"}, "expose": [8888]}
    config |= {"volumes": ["/data"], "stop_signal": "SIGINT", "healthcheck": {"test": ["CMD", "true"]}}
    project.write(spec | {"config": config})
    assert " ansible.cli" not in project.build(env=NO_ANSIBLE).said
    settings = json.loads(docker("inspect", project.image).stdout)[0]["Config"]
    assert "A=$b" in settings["Env"] and settings["Healthcheck"] == {"Test": ["CMD", "true"]}
    assert [*settings["ExposedPorts"], *settings["Volumes"], settings["StopSignal"]] == [
        "8888/tcp",
        "/data",
        "SIGINT",
    ]
    plain, login = project.inside("echo $PATH; bash -lc 'echo $PATH'").split()
    assert plain == login and plain.startswith("/lib/scripts:/usr/local/sbin")
    assert project.build("--quiet").said == ""


def test_a_failing_task_is_found_in_the_spec(project):
    project.write("tasks:\n  - debug:\n      msg: fine\n  - name: Fail\n    command: 'false'\n")
    assert '"Fail" (rolecast.yaml:4)' in project.build(status=3).said


def test_the_manuals_two_stages_are_cached_locked_and_reproducible(project, tmp_path):
    """pytorch/xla's release image, with a small stand-in for its playbook."""
    build, release = (
        text for text in blocks("yaml", [ROOT / "docs/guides/from-dockerfile.md"]) if "# " in text[:2]
    )
    stand_in = [
        {
            "shell": "mkdir -p /dist; echo {{ python }} > /dist/torch_xla.whl; touch /compiler",
            "when": "stage == 'build'",
        },
        {"command": "touch /runtime", "when": "stage == 'release'"},
    ]
    files = {"build.yaml": build, "rolecast.yaml": release}
    files = {
        name: text.replace('"python:{{ python }}-bookworm"', project.base) for name, text in files.items()
    }
    project.write(
        files=files | {"playbook.yaml": [{"hosts": "all", "gather_facts": False, "tasks": stand_in}]}
    )
    only = ["--only", "python=3.12"]
    assert project.call("lock", *only).status == 0 and (project.folder / "build.lock").exists()
    project.build(*only, "--locked")  # it runs the steps again, since `lock` left the network open
    first = project.build(*only, "--locked")
    assert set(statuses(first).values()) == {"cached"} and "build.yaml: tasks" in statuses(first)
    assert project.inside("test -e /runtime -a ! -e /compiler; cat /wheels/*") == "3.12\n"
    assert not docker("images", "--quiet", "build").stdout, "the other spec is not tagged"

    project.folder = shutil.move(project.folder, tmp_path / "elsewhere")
    again = project.build(*only, "--locked", env={"ROLECAST_CACHE_DIR": str(tmp_path / "empty")})
    assert again.image["digest"] == first.image["digest"]


def test_an_image_that_is_copied_from_is_locked(project, image, monkeypatch):
    tool = f"{project.name}-tool:latest"
    docker("tag", image({"opt/tool": "one"}), tool)
    project.write({"base": project.base, "copy": [{"from": tool, "src": "/opt/tool", "dest": "/bin/"}]})
    assert project.call("lock", "--vendor", "vendor").status == 0
    docker("tag", image({"opt/tool": "two"}), tool)
    assert "the lock has other layers" in project.build("--locked", status=4).said

    monkeypatch.setenv("ROLECAST_CACHE_DIR", project.env["ROLECAST_CACHE_DIR"])
    options = api.BuildOptions(image=[project.image], verify=False, offline=project.folder / "vendor")
    [built] = api.build(project.folder, options)
    assert built.error is None and project.inside("cat /usr/bin/tool") == "one"
    assert api.plan(project.folder, options)[0].digest == built.digest
