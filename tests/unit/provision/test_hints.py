"""A failed task gets the hint for its kind, and none if it has no known kind."""

import json
from types import SimpleNamespace

import pytest
import yaml

from rolecast.provision import failures, hints
from rolecast.provision.messages import StepFailed

#: The module, its output, and words of the hint.
FAILURES = [
    ("reboot", "There is no machine to restart.", "cannot reboot"),
    ("async_status", "Task failed: Unknown error", "ended with that role"),
    ("shell", "/bin/sh: 1: shutdown: not found", "cannot reboot"),
    (
        "lineinfile",
        "Unable to rename b'/etc/.tmp' to /etc/hosts: [Errno 16] Device or resource busy",
        "mounts /etc/hosts",
    ),
    (
        "shell",
        "sed: cannot rename /etc/sedX: Device or resource busy /etc/resolv.conf",
        "mounts /etc/resolv.conf",
    ),
    ("hostname", 'Failed to find required executable "hostnamectl" in paths: /bin', "--hostname"),
    ("command", "hostname: you must be root to change the host name", "--hostname"),
    ("community.general.timezone", 'Failed to find required executable "hwclock"', "host's clock"),
    ("timezone", "hwclock: Cannot access the Hardware Clock", "cannot set it"),
    ("command", "date: cannot set date: Operation not permitted", "host's clock"),
    ("command", "ntpdate[1]: step_systime: Operation not permitted", "host's clock"),
    ("systemd", 'Failed to find required executable "systemctl" in paths: /bin', "has no systemd"),
    ("service", "Service is in unknown state", "SYSTEMD_OFFLINE"),
    ("shell", "System has not been booted with systemd as init system (PID 1).", "SYSTEMD_OFFLINE"),
    ("service", "Could not find the requested service idle: ", "/etc/init.d"),
    ("wait_for", "Timeout when waiting for 127.0.0.1:6379", "starts no service"),
    ("ansible.posix.sysctl", "Failed to reload sysctl", "--sysctl"),
    ("shell", "/bin/sh: 1: cannot create /proc/sys/vm/swappiness: Read-only file system", "--sysctl"),
    ("modprobe", "anything", "kernel"),
    ("shell", "/bin/sh: 1: modprobe: not found", "kernel"),
    ("ansible.posix.mount", "Error mounting /data", "--volume"),
    ("command", "swapon: /swapfile: swapon failed: Operation not permitted", "--volume"),
    ("ufw", "ERROR: problem running iptables", "firewall"),
    ("shell", "RTNETLINK answers: Operation not permitted", "firewall"),
    ("snap", "anything", "snap and flatpak"),
    ("command", "error: cannot communicate with server: dial unix /run/snapd.socket", "snap and flatpak"),
    ("command", "Cannot connect to the Docker daemon at unix:///var/run/docker.sock.", "no Docker daemon"),
    ("file", "chattr: Operation not permitted while setting flags on /a", "immutable"),
    ("apt_key", 'Failed to find required executable "apt-key" in paths: /bin', "deb822_repository"),
    ("package", "No package matching 'ntp' is available", "no package ntp,"),
    ("pip", "error: externally-managed-environment", "virtualenv"),
    ("pip", "Unable to find any of pip3 to use.  pip needs to be installed.", "python3-pip"),
    (
        "deb822_repository",
        "Failed to import the required Python library (python3-debian) on",
        "library python3-debian",
    ),
    ("locale_gen", 'Is the package "locales" installed?', "package locales"),
    ("unarchive", "Unable to find required 'unzip' or 'zipinfo' binary in the path.", "lack unzip"),
    ("synchronize", "/bin/sh: 1: rsync: not found", "both on this machine"),
    ("lineinfile", "Destination /etc/sudoers does not exist !", "/etc/sudoers comes with a package"),
    ("template", "Destination directory /etc/init.d does not exist", "Install cron"),
    ("shell", "/bin/sh: 1: sudo: not found", "become_user"),
    ("git", 'Failed to find required executable "git" in paths: /bin', "has git"),
    ("debug", "object of type 'dict' has no attribute 'codename'", "lsb-release"),
    ("template", "'ansible_default_ipv4' is undefined", "ansible_default_ipv4 needs"),
    ("file", "'ansible_user' is undefined", "defines ansible_user"),
    ("debug", "Conditionals must have a boolean result.", "allow_broken_conditionals"),
    ("command", "Unsupported parameters for (ansible.legacy.command) module: warn.", "before 2.14"),
    ("include_vars", "Could not find or access 'Debian-13.yml'", "distribution or release"),
]
PROVIDED = {"go.json": json.dumps({"version": 1, "env": {"CC": "clang"}, "path": ["/opt/go/bin"]})}


def failure(module, output, **more):
    return StepFailed("Try", module, None, None, output, **more)


@pytest.mark.parametrize(("module", "output", "words"), FAILURES)
def test_a_server_task_gets_its_hint(module, output, words):
    assert words in hints.for_server_task(failure(module, output))


def test_every_hint_is_tested():
    shown = "\n".join(hints.for_server_task(failure(module, output)) for module, output, _ in FAILURES)
    for entry in yaml.safe_load(hints._TABLE.read_text()):
        assert entry["hint"].rpartition("FOUND")[2] in shown


@pytest.mark.parametrize("output", ["non-zero return code", "cat: /etc/hosts.bak: No such file or directory"])
def test_an_ordinary_failure_gets_no_hint(output):
    task = failure("shell", output, command="echo $CCACHE")
    assert (
        hints.for_server_task(task) + hints.for_environment(task, PROVIDED) + hints.for_collection(output)
        == ""
    )


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("$CC a.c", "/bin/sh: 1: a.c: not found"),
        ('test -n "${CC}"', "non-zero return code"),
        ("make", "make: cc: No such file or directory"),
        ("./configure", "configure: error: no acceptable C compiler found in $PATH"),
        ("go build", "Error executing command."),
        ("./build.sh", "./build.sh: line 2: go: command not found"),
    ],
)
def test_a_command_that_lacks_the_environment_is_told_how_to_get_it(command, output):
    task = failure("shell", output, command=command)
    assert 'environment: "{{ rolecast_env }}"' in hints.for_environment(task, PROVIDED)
    assert hints.for_environment(task, {}) == ""
    assert (
        hints.for_environment(failure("shell", output, command=command, environment=["CC", "PATH"]), PROVIDED)
        == ""
    )


def test_a_failure_that_fits_several_hints_gets_the_most_specific():
    task = failure("shell", "/bin/sh: 1: git: not found", command="git describe")
    assert hints.for_environment(task, PROVIDED)
    pins = SimpleNamespace(locked=True, offline=None, is_closed=lambda _: True)
    error = failures.task_error("a", task, None, pins, PROVIDED)
    assert error.hint == hints.for_server_task(task) != ""


def test_progress_does_not_push_the_cause_out_of_the_last_lines():
    noise = [
        "".join(f"(Reading database ... {percent}%\r" for percent in range(5, 101, 5)),
        "Receiving objects:  45% (9/20)\rremote: Counting objects: 100% (4/4), done.",
        "Get:7 http://mirror.example/debian trixie/main amd64 jq amd64 1.7 [78 kB]",
        "   \u2501\u2501\u2501\u2501 16.9/16.9 MB 50.1 MB/s eta 0:00:00",
        "   350K .......... .......... .......... 12% 1.2M 3s",
        " 12 80.1M   12 10.0M    0     0  5120k      0  0:00:16  0:00:02  0:00:14 5119k",
    ]
    kept = ["non-zero return code", "dpkg: error processing jq", "lines: 45% (9 of 20)", "E: it failed"]
    lines = failures.last_lines("\n".join([*kept[:3], *noise * 20, kept[3]]))
    assert lines == kept
