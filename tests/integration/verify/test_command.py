"""`rolecast verify` as people call it."""

import json
import subprocess
import uuid
from xml.etree import ElementTree

import pytest

from support import docker, rolecast

SECRETS = ("hunter22", "s3cr3tpass", "abcdef123456", "unnamed-value")
FAST = ("--check", "environment.leftovers", "--check", "environment.location", "--check", "tools")
WAIVE = ("--waive", "environment.leftovers[*]=a test")


@pytest.fixture(scope="module")
def leaky(base_image, derive):
    return derive(
        base_image,
        "",
        "ENV MY_TOKEN=hunter22 PIP_INDEX_URL=https://me:s3cr3tpass@mirror.invalid/simple OTHER=unnamed-value",
        'ENV CFLAGS="-O2 -DAPI_KEY=abcdef123456" CUDA_HOME="/opt/hunter22/`a|b`<c>"',
    )


def test_warnings_pass_and_every_format_hides_secrets(leaky, tmp_path):
    done = rolecast("verify", leaky, *FAST, *WAIVE, "--report", "--junit", tmp_path / "junit.xml")
    assert done.returncode == 0, done.stderr
    junit = (tmp_path / "junit.xml").read_text()
    assert not [secret for secret in SECRETS if secret in done.stdout + done.stderr + junit]
    assert "Debian GNU/Linux 13" in done.stdout
    assert "| `python3` | `3.13" in done.stdout
    assert "| `CFLAGS` | `-O2 -DAPI_KEY=***` |" in done.stdout
    assert r"| `CUDA_HOME` | `` /opt/***/`a\|b`<c> `` |" in done.stdout
    assert "WAIVED environment.leftovers[MY_TOKEN]" in done.stdout
    assert "WARNING environment.location[CUDA_HOME]" in done.stdout
    assert ElementTree.fromstring(junit).find("testsuite").get("failures") == "0"


def test_strict_waivers_and_expectations(leaky, tmp_path):
    waive = (*WAIVE, "--expect", "python3=3", "--expect", "clang=17")
    done = rolecast("verify", leaky, *FAST, *waive, "--strict", "--json", "--junit", tmp_path / "junit.xml")
    document = json.loads(done.stdout)
    assert (done.returncode, document["ok"], document["image"]) == (1, False, leaky)
    assert document["tools"]["python3"]["path"] == "/usr/bin/python3"
    checks = {check["id"]: check for check in document["checks"]}
    assert checks["tools.expected[python3]"]["status"] == "pass"
    assert checks["environment.leftovers[MY_TOKEN]"]["waived"] == "a test"
    failed = ["environment.location[CUDA_HOME]", "tools.expected[clang]"]
    assert [name for name, check in checks.items() if check["status"] == "fail"] == failed
    cases = ElementTree.parse(tmp_path / "junit.xml").findall(".//testcase[failure]")
    assert [case.get("name") for case in cases] == failed


def test_a_hung_tool_times_out_and_the_rest_is_still_found(base_image, derive):
    image = derive(base_image, "printf '#!/bin/sh\nsleep 999\n' > /usr/bin/make; chmod 755 /usr/bin/make")
    done = rolecast("verify", image, "--check", "tools.start", "--timeout", "10")
    assert done.returncode == 1
    assert "/usr/bin/make hangs" in done.stdout
    assert "python3  3.13" in done.stdout
    assert done.stdout.endswith(f"{image}: 1 check, 1 failed\n")


@pytest.fixture
def cut_from_base(base_image):
    """Makes an image of only some files of `base`."""
    name = f"verify-{uuid.uuid4().hex[:12]}"

    def cut(files):
        command = ["docker", "run", "--rm", "--network=none", base_image, "sh", "-c", f"tar -ch {files}"]
        archive = subprocess.run(command, capture_output=True, check=True).stdout
        subprocess.run(["docker", "import", "-", name], input=archive, capture_output=True, check=True)
        return name

    yield cut
    docker("rmi", name, check=False)


def test_a_shell_is_enough_and_nothing_is_left_behind(cut_from_base):
    image = cut_from_base("/bin/sh $(ldd /bin/sh | grep -o '/[^ ]*')")
    done = rolecast("verify", image, "--json")
    found = [check for check in json.loads(done.stdout)["checks"] if check["status"] in ("warn", "fail")]
    assert [check["id"] for check in found] == ["permissions.temporary"]
    assert docker("ps", "--all", "--quiet", "--filter", f"ancestor={image}").stdout == ""


def test_an_image_with_no_shell_is_refused(cut_from_base):
    done = rolecast("verify", cut_from_base("/etc/passwd"))
    assert done.returncode == 2
    assert "has no /bin/sh" in done.stderr


def test_a_device_that_the_engine_lacks_is_no_fault_of_the_image(base_image):
    done = rolecast("verify", base_image, "--device", "/dev/nonexistent")
    assert done.returncode == 4
    assert "/dev/nonexistent" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["no-such-image"], 'no image "no-such-image"'),
        (["x", "--expect", "a b=1"], 'cannot expect "a b"'),
        (["x", "--waive", "compile"], "gives no reason"),
        (["x", "--project", "/no/such/folder"], "is not a folder"),
        (["x", "--test", "/no/such/test.py"], "no tests at"),
        (["x", "--timeout", "0"], "timeout of 0"),
        (["x", "--junit", "/no/such/folder/junit.xml"], "cannot write"),
    ],
)
def test_a_wrong_call_is_refused(words, message):
    done = rolecast("verify", *words)
    assert done.returncode == 2
    assert message in done.stderr
