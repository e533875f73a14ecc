"""A spec may build on another, and its tasks may use what it copies."""

import json

import pytest

from manual import blocks
from support import ROOT, docker

PLAY = {"hosts": "all", "gather_facts": False}


def statuses(build):
    return {step["name"]: step["status"] for step in build.image["steps"] if step["layer"] or step["why"]}


@pytest.mark.slow
def test_a_spec_as_a_base_is_what_its_tag_would_be(project, site, tmp_path):
    base, project.base = project.base, None
    fetch = {"get_url": {"url": site.publish("tool", b"one"), "dest": "/tool"}}
    tools = {
        "base": base,
        "playbook": "site.yml",
        "config": {"env": {"A": "1"}, "workdir": "/src", "user": "nobody"},
        "secrets": {"key": {"env": "KEY"}},
    }
    files = {
        "tools/rolecast.yaml": tools,
        "tools/site.yml": [PLAY | {"tasks": [fetch, {"command": "test -s /run/secrets/key"}]}],
        "site.yml": [
            PLAY | {"tasks": [{"shell": "test ! -e /run/secrets/key; echo $A $(cat /tool) > seen"}]}
        ],
    }
    project.write({"base": "./tools", "roles": ["absent"]}, files=files)
    project.env["KEY"] = "made-up-hunter2"
    assert "absent" in (refused := project.build(status=2)).said and "built" not in statuses(refused).values()

    project.write({"base": "./tools", "playbook": "site.yml"})
    assert set(statuses(project.build(command="plan")).values()) == {"stale"}
    assert project.call("lock", "--vendor", "vendor").status == 0
    assert "/tool" in (project.folder / "tools/rolecast.lock").read_text()
    site.publish("tool", b"two")
    built = project.build("--offline", "vendor", "--runtime", "native")
    assert statuses(built)["tools/rolecast.yaml: tasks"] == "built"
    assert project.inside("cat /src/seen") == "1 one\n"
    assert not docker("images", "--quiet", "tools").stdout, "the other spec is not tagged"
    assert project.build(command="plan").image["digest"] == built.image["digest"]

    project.build("tools", "--image", tagged := f"{project.name}-tools")
    (project.folder / "rolecast.lock").unlink()
    settings = json.loads(docker("inspect", project.image).stdout)[0]
    project.build("--base", tagged, env={"ROLECAST_CACHE_DIR": str(tmp_path / "empty")})
    on_tag = json.loads(docker("inspect", project.image).stdout)[0]
    assert on_tag["RootFS"] == settings["RootFS"]
    assert on_tag["Config"] | {"Labels": None} == settings["Config"] | {"Labels": None}
    assert settings["Config"]["Labels"]["org.opencontainers.image.base.name"] == base


def test_standalone_roles_see_a_first_copy_and_follow_it(project):
    files = {"word": "one", "roles/alone/meta/rolecast.yml": {"version": 1, "standalone": ["/opt/alone"]}}
    spec = {"playbook": "site.yml", "copy": [{"src": "word", "dest": "/word", "first": True}]}
    files["site.yml"] = [PLAY | {"roles": ["alone"]}]
    project.write(spec, {"alone": [{"shell": "mkdir /opt/alone; cp /word /opt/alone"}]}, files)
    project.build()
    project.write(files={"word": "two"})
    assert project.build(command="plan").statuses == {"alone": "stale"}
    project.build()
    assert project.inside("cat /opt/alone/word") == "two"


def test_the_manuals_release_image_of_pytorch_xla(project):
    """A stand-in takes the place of its playbook, and a script that of pip."""
    texts = [text for text in blocks("yaml", [ROOT / "docs/guides/xla.md"]) if text.startswith("# ")]
    files = {text.split()[1]: text.replace('"python:{{ python }}-bookworm"', "python.yaml") for text in texts}
    places = "/src/pytorch/dist/torch /src/pytorch/xla/dist/torch_xla /dist/torchvision"
    build = (
        f"for w in {places}; do mkdir -p $(dirname $w); echo {{{{ python }}}} > $w.whl; done; touch /compiler"
    )
    stand_in = [
        {"shell": build, "when": "stage == 'build'"},
        {"command": "cp /installed /seen", "when": "stage == 'release'", "tags": "install_deps"},
    ]
    files |= {"playbook.yaml": [PLAY | {"tasks": stand_in}], "pip": "#!/bin/sh\nshift; cat $@ > /installed"}
    files["python.yaml"] = {"copy": [{"src": "pip", "dest": "/usr/local/bin/", "mode": "755"}]}
    project.write(files=files)
    project.build("release.yaml", "--only", "python=3.12")
    assert project.inside("test ! -e /compiler -a ! -e /tmp/wheels; cat /seen; ls /dist").split() == [
        *["3.12"] * 3,
        "torchvision.whl",
    ]


def test_config_env_needs_no_ansible_and_reaches_every_shell(project):
    def build(**env):
        project.write({"roles": ["configure_env"], "config": {"env": env | {"LANG": "C.utf8"}}})
        return project.build(verify=True, env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert "rolecast.provision.ansible_run" in build(SILO_NAME="one").said
    edited = build(SILO_NAME="it's $two")
    assert "rolecast.provision.ansible_run" not in edited.said
    assert [name for name, status in statuses(edited).items() if status == "built"] == ["config.env"]
    shells = ("sh -c", "bash -lc", "env -i bash -lc", "env -i bash -ic", "su - root -c")
    show = "'echo $SILO_NAME'"
    script = "; ".join(f"{shell} {show}; setpriv --reuid 4711 env -i bash -lc {show}" for shell in shells)
    assert project.inside(script).splitlines() == ["it's $two"] * 10
    assert project.inside("env -i bash -lc 'echo $LANG'") == "C.utf8\n"
