"""What `build` and `plan` promise beyond the cache: tags, reasons, the matrix, and cleaning up."""

import json
import time

import pytest

from support import docker, rolecast

WRITE = [{"copy": {"dest": "/out", "content": "{{ word }}"}}]


def test_plan_says_what_build_would_run_and_changes_nothing(project, tmp_path):
    project.write(
        {"vars": {"word": "one"}, "roles": ["a", "b", "c"]}, {"a": [{"ping": {}}], "b": WRITE, "c": WRITE}
    )
    assert project.build(command="plan").statuses == dict.fromkeys("abc", "stale")
    assert not (tmp_path / "cache").exists()

    digest = project.build().image["digest"]
    unchanged = project.build(command="plan")
    assert (unchanged.statuses, unchanged.image["digest"]) == (dict.fromkeys("abc", "cached"), digest)

    before = project.outside("find ../cache -type f -printf '%p %T@\n' | sort")
    plan = project.build("-e", "word=two", command="plan")
    assert plan.statuses == {"a": "cached", "b": "stale", "c": "stale"}
    assert (plan.reasons["b"], plan.reasons["c"]) == ("variable word changed", "follows b, which is stale")
    assert project.outside("find ../cache -type f -printf '%p %T@\n' | sort") == before

    project.write(roles={"a": [{"command": "touch /a"}]})
    reasons = project.build().reasons
    assert (reasons["a"], reasons["b"]) == ("roles/a/tasks/main.yml changed", "the files of a changed")


def test_a_log_names_the_tasks_that_the_role_has(project):
    project.write({"roles": ["a"]}, {"a": [{"name": "Say hello", "ping": {}}]})
    project.outside("mkdir roles/a/meta; echo 'argument_specs: {main: {}}' > roles/a/meta/argument_specs.yml")
    lines = [line.split(None, 2) for line in project.build().said.splitlines()]
    assert [words[2] for words in lines if words[:2] == ["a", "-"]] == ["Say hello"]


def test_a_build_with_nothing_to_do_imports_nothing_heavy(project):
    project.write({"vars": {"word": "one"}, "roles": ["a"]}, {"a": WRITE})
    profile = {"PYTHONPROFILEIMPORTTIME": "1"}
    assert " ansible.cli" in project.build(env=profile).said
    loaded = {line.split()[-1] for line in project.build(env=profile).said.splitlines()}
    assert "rolecast.build" in loaded
    assert not loaded & {"ansible", "docker", "jinja2", "pydantic", "pytest", "requests", "rich"}


def test_matrix_shares_steps_and_survives_one_failure(project):
    spec = {"matrix": {"word": ["one", "bad", ""]}, "roles": ["shared", "own"]}
    project.write(
        spec,
        {"shared": [{"command": "touch /shared"}], "own": [*WRITE, {"assert": {"that": "word != 'bad'"}}]},
    )
    build = project.build("--image", project.name + ":x-{{ word }}", "--jobs", "3", status=3)
    images = build.document["images"]
    steps = [{step["name"]: step["status"] for step in image["steps"]} for image in images]
    assert sorted(step["shared"] for step in steps) == ["built", "cached", "cached"]
    assert [step["own"] for step in steps] == ["built", "failed", "built"]
    assert images[0]["refs"] == [f"{project.name}:x-one", f"{project.name}:x-one-{images[0]['digest'][7:19]}"]
    assert project.inside("cat /out", images[0]["refs"][1]) == "one"
    assert project.inside("cat /out", f"{project.name}:x") == ""
    assert docker("inspect", f"{project.name}:x-bad", check=False).returncode


def test_config_and_what_roles_provide_become_the_images_settings(project):
    provide = {
        "role": "rolecast_provide",
        "rolecast_provide_name": "own",
        "rolecast_provide_path": ["/opt/own"],
    }
    config = {"workdir": "/src", "user": "nobody", "entrypoint": ["env"], "labels": {"team": "a'b"}}
    project.write({"roles": [provide | {"rolecast_provide_env": {"A": "b c"}}], "config": config})
    project.build()
    found = json.loads(docker("inspect", "--format={{json .Config}}", project.image).stdout)
    assert (found["WorkingDir"], found["User"], found["Entrypoint"]) == ("/src", "nobody", ["env"])
    assert not found.get("Cmd")
    assert found["Labels"]["team"] == "a'b"
    assert {"A=b c", "PATH=/opt/own"} <= {entry.split(":")[0] for entry in found["Env"]}


def test_a_file_edited_while_a_step_runs_is_not_cached_as_its_input(project):
    wait = {"shell": "{{ 'sleep 2' if lookup('file', 'word') == 'one' else 'true' }}", "name": "Wait"}
    project.write({"roles": ["a"]}, {"a": [{"copy": {"src": "word", "dest": "/out"}}, wait]}, {"word": "one"})
    with project.start() as build:
        next(line for line in build.stderr if "Wait" in line)
        project.write(files={"word": "two"})
        assert build.wait() == 0
    project.build()
    assert project.inside("cat /out") == "two"


@pytest.mark.parametrize(
    ("words", "env", "status", "said"),
    [
        (["biuld"], {}, 2, 'did you mean "build"'),
        (["build", "--nonsense"], {}, 2, "--nonsense"),
        (["build", "base", "-e", "word"], {}, 2, "KEY=VALUE"),
        (["build", "base"], {"SOURCE_DATE_EPOCH": "soon"}, 2, "SOURCE_DATE_EPOCH"),
        (
            ["build", "base", "--runtime=docker"],
            {"DOCKER_HOST": "unix:///nonexistent/docker.sock"},
            4,
            "start Docker",
        ),
    ],
)
def test_errors_have_a_status_a_message_and_json(words, env, status, said):
    done = rolecast(*words, "--json", env=env)
    assert done.returncode == status
    assert said in done.stderr
    assert "Traceback" not in done.stderr
    assert json.loads(done.stdout)["ok"] is False


def test_output_survives_an_ascii_locale_and_a_closed_pipe(project):
    project.write({"roles": ["zoë"]}, {"zoë": WRITE})
    assert r"zo\xeb" in project.outside("PYTHONIOENCODING=ascii rolecast plan --base $BASE")
    project.outside("(sleep 0.2; rolecast init --schema 2> said) | true; test ! -s said")


def test_a_standalone_step_runs_beside_the_one_before_it(project, site):
    signal_and_wait = {
        "slow": [{"uri": {"url": f"{site.url}/go"}, "retries": 120, "delay": 1}],
        "tool_files": [
            {"uri": {"url": f"{site.url}/begun", "status_code": 404}},
            {"command": "mkdir /opt/tool"},
        ],
    }
    marker = {"roles/tool_files/meta/rolecast.yml": {"version": 1, "standalone": ["/opt/tool"]}}
    project.write({"roles": ["slow", "tool_files"]}, signal_and_wait, marker)
    with project.start("--jobs", "2", "--json") as build:
        while "/begun" not in site.requests:
            assert build.poll() is None
            time.sleep(0.1)
        site.publish("go", b"")
        steps = json.loads(build.communicate()[0])["images"][0]["steps"]
    assert steps[-1]["status"] == "built"
    assert site.requests.count("/begun") == 1
    project.inside("test -d /opt/tool")


def test_a_path_from_the_current_folder_is_tracked(project):
    read = [{"copy": {"dest": "/out", "src": "{{ 'word' | realpath }}"}}]
    project.write({"roles": ["a"]}, {"a": read}, {"word": "one", "below/word": "two"})
    project.build()
    project.folder /= "below"
    project.build("..")
    assert project.inside("cat /out") == "two"


def test_two_runs_of_one_playbook_are_told_apart(project):
    play = [{"hosts": "all", "gather_facts": False, "roles": ["a"]}]
    project.write({"playbook": ["site.yml", "site.yml"]}, {"a": [{"ping": {}}]}, {"site.yml": play})
    lines = [
        " ".join(line.split()[:5]) for line in project.outside("rolecast plan --base $BASE").splitlines()
    ]
    titles = [f"site.yml (playbook {number} of 2):" for number in (1, 2)]
    assert [line for line in lines if line.startswith("site.yml")] == titles
