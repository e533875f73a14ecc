"""A build is ended, or loses its engine, in each of its phases. tests/registry does the same to a push."""

import signal
import socket
import time

import pytest

from support import docker

#: Each by the first request to the engine that belongs to it.
PHASES = {
    "loading": rb"POST \S+/images/load",
    "starting": rb"POST \S+/attach",
    "running": rb"tee /second",
    "writing": rb'\["layer"',
    "verifying": rb"PUT \S+/archive\?path=%2F.rolecast",
    "tagging": rb"POST \S+/tag\?",
}
ENDINGS = pytest.mark.parametrize(
    "ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda ending: ending.name
)


def reach(tagged, front, phase):
    front.hold(PHASES[phase])
    return tagged.project.start(
        "-e", f"word={phase}", verify=phase == "verifying", env={"DOCKER_HOST": front.host}
    )


def assert_ended(build, ending):
    said = build.communicate(timeout=60)[1]
    assert build.returncode == (-ending if ending == signal.SIGKILL else 130), said
    assert "Traceback" not in said
    assert ending == signal.SIGKILL or "error: interrupted" in said


@ENDINGS
def test_a_signal_in_each_phase(tagged, front, ending):
    for phase in PHASES:
        with reach(tagged, front, phase) as build:
            front.wait(build)
            build.send_signal(ending)
            time.sleep(0.2)
            front.release()
            assert_ended(build, ending)
        assert tagged.tag_stands(), phase
        if ending == signal.SIGKILL:
            assert tagged.left_by(build.pid), phase
            time.sleep(0.5)  # the engine finishes the request that was kept back
            tagged.project.build()
        tagged.assert_nothing_left_by(build.pid)
    assert tagged.project.build("-e", "word=verifying", command="plan").statuses["second"] == "cached"
    tagged.assert_next_build_is_right("writing")


def test_a_signal_does_not_wait_for_the_task(tagged, site):
    """The task tells the site that it has begun."""
    call = f"import time, urllib.request as u; u.urlopen({site.publish('begun', b'')!r}); time.sleep(600)"
    tagged.project.write(
        {"roles": ["first", "long"]}, {"long": [{"command": {"argv": ["python3", "-c", call]}}]}
    )
    with tagged.project.start(env={"no_proxy": "127.0.0.1"}) as build:
        while not site.requests:
            assert build.poll() is None, build.stderr.read()
            time.sleep(0.1)
        build.terminate()
        assert_ended(build, signal.SIGTERM)
    assert tagged.tag_stands()
    tagged.assert_nothing_left_by(build.pid)


@pytest.mark.slow
def test_the_engine_goes_away_in_each_phase(tagged, front):
    builds = []
    for phase in PHASES:
        with reach(tagged, front, phase) as build:
            front.wait(build)
            front.cut()
            said = build.communicate(timeout=60)[1]
        assert build.returncode == 4 and "no answer from the container engine" in said, (phase, said)
        assert "Traceback" not in said
        builds.append(build.pid)
    tagged.assert_next_build_is_right("writing")
    for pid in builds:
        tagged.assert_nothing_left_by(pid)


@pytest.mark.slow
def test_a_matrix_does_not_wait_for_its_verification(tagged, tmp_path):
    project, begun = tagged.project, tmp_path / "begun"
    waits = (
        f"import time\ndef test_waits(host):\n    open({str(begun)!r}, 'w').close()\n    time.sleep(600)\n"
    )
    spec = {
        "matrix": {"word": ["old", "new"]},
        "roles": ["first", "second"],
        "verify": {"tests": "test_it.py"},
    }
    project.write(spec, files={"test_it.py": waits})
    with project.start("--image", project.name + ":x-{{ word }}", "--jobs=2", verify=True) as build:
        while not begun.exists():
            assert build.poll() is None, build.stderr.read()
            time.sleep(0.1)
        build.terminate()
        assert_ended(build, signal.SIGTERM)
    assert ":x-" not in docker("images", project.name, "--format={{.Repository}}:{{.Tag}}").stdout
    tagged.assert_nothing_left_by(build.pid)


@ENDINGS
def test_a_signal_while_the_mirror_of_the_base_is_silent(project, temporary, ending):
    project.write({"base": {"debian": "trixie"}, "matrix": {"word": ["one", "two"]}})
    with socket.create_server(("127.0.0.1", 0)) as mirror:
        env = {
            "ROLECAST_DEBIAN_MIRROR": f"http://127.0.0.1:{mirror.getsockname()[1]}",
            "no_proxy": "127.0.0.1",
        }
        jobs = "--jobs=2" if ending == signal.SIGTERM else "--jobs=1"
        project.base = None
        with (
            project.start("--image", project.name + ":{{ word }}", jobs, env=env) as build,
            mirror.accept()[0],
        ):
            build.send_signal(ending)
            assert_ended(build, ending)
    assert not docker("images", "--quiet", project.name).stdout


@pytest.mark.slow
def test_killed_while_it_installs_the_base(tagged, front):
    tagged.project.write(files={"bare.yaml": {"base": {"debian": "trixie"}}})
    base, tagged.project.base = tagged.project.base, None
    front.hold(rb"PUT \S+/archive\?path=%2Frolecast-bootstrap")
    with tagged.project.start("bare.yaml", env={"DOCKER_HOST": front.host}) as build:
        front.wait(build)
        build.kill()
        front.release()
    assert list(tagged.cache.glob("partial-*"))
    tagged.project.base = base
    tagged.assert_next_build_is_right()
    tagged.assert_nothing_left_by(build.pid)


def test_a_living_build_is_left_alone(tagged, front):
    """It is held where its container has been created and not started, as a killed one's may be."""
    with reach(tagged, front, "starting") as build:
        front.wait(build)
        tagged.project.build("--image", f"{tagged.project.name}:other")
        front.release()
        said = build.communicate()[1]
    assert build.returncode == 0, said
    assert tagged.project.inside("cat /second") == "starting"
