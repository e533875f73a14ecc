"""What a slow task reports, from the module's hook to the words that are shown."""

import json
import queue
import subprocess
import sys
from types import SimpleNamespace

import pytest

from rolecast.packages import progress_hook
from rolecast.provision import task_progress
from rolecast.provision.task_progress import Status, TaskFollower

APT = b"""1 upgraded, 1 newly installed, 0 to remove and 0 not upgraded.
Unpacking libjq1:amd64 (1.7) over (1.6) ...
Unpacking jq (1.7) ...
Setting up libjq1:amd64 (1.7) ...
Setting up jq (1.7) ..."""
PIP = b"""Collecting numpy
  Downloading numpy-2.0-cp313.whl (16.9 MB)
Collecting idna
  Using cached idna-3.10-py3-none-any.whl (100 kB)
Installing collected packages: idna, numpy
Successfully installed idna-3.10 numpy-2.0"""


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (APT, "|unpacking 1 of 2 packages|unpacking 2 of 2 packages|setting up 1 of 2 packages|"),
        (PIP, "collecting 1 package|" * 2 + "collecting 2 packages, 16.9 MB|" * 2 + "installing 2 packages|"),
    ],
    ids=["apt", "pip"],
)
def test_packages_and_bytes_are_counted(output, expected):
    counter, seen = progress_hook.PackageCounter(), []
    for line in output.splitlines():
        counter.read(line)
        seen.append(Status(**counter.status).counts())
    assert "|".join(seen) == expected


@pytest.mark.parametrize(
    ("chunks", "settings", "line"),
    [
        ([b"one\ntw", b"o\r\nthr"], {}, "two"),
        ([b"x" * 3000, b"rest of a secret\n"], {}, ""),
        ([b"one\n"], {"no_log": True}, None),
        ([b"one\n"], {"no_log_values": {"on"}}, ""),
    ],
)
def test_a_module_reports_only_whole_lines_and_nothing_under_no_log(tmp_path, chunks, settings, line):
    class Module:
        no_log, no_log_values = False, set()

        def run_command(self, before_communicate_callback=lambda _: None):
            unread = iter(chunks)
            process = SimpleNamespace(stdout=SimpleNamespace(read=lambda _: next(unread)), stderr=None)
            before_communicate_callback(process)
            assert [process.stdout.read(1 << 15) for _ in chunks] == chunks
            return json.loads(progress_hook.newest_status(str(tmp_path)))

    progress_hook.install(Module, str(tmp_path))
    vars(module := Module()).update(settings)
    assert module.run_command().get("line") == line
    assert not list(tmp_path.iterdir())


class LocalProcess(subprocess.Popen):
    def __init__(self, argv):
        super().__init__(argv, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def write(self, data):
        self.stdin.write(data)

    def frames(self):
        return ((1, data) for data in iter(lambda: self.stdout.read(16), b""))

    hang_up, close = subprocess.Popen.kill, subprocess.Popen.communicate


@pytest.mark.parametrize(
    ("is_sensitive", "expected"),
    [(False, "downloading 2.0 MB: as *** with token=***"), (True, "downloading 2.0 MB")],
)
def test_a_slow_task_is_followed_and_masked(tmp_path, monkeypatch, is_sensitive, expected):
    monkeypatch.setattr(task_progress, "FOLDER", str(tmp_path))
    monkeypatch.setattr(task_progress, "time", SimpleNamespace(monotonic=lambda: now))
    started, shown, now = [], queue.Queue(), 0

    def spawn(argv, _user):
        started.append(LocalProcess(argv) if argv else None)
        return started[-1]

    follower = TaskFollower(spawn, sys.executable, lambda text: text.replace("hunter2", "***"), shown.put)
    follower.task_started(is_sensitive)
    now = 10
    follower.start_if_slow()
    assert not started, "a task that has not used the sandbox must not start one"
    follower.spawn([], "root")
    follower.close()
    follower.step_started("")  # Mitogen keeps its connection, so this step starts no process
    follower.task_started(False)
    follower.start_if_slow()
    assert started == [None], "a quick task must cost no process"
    with progress_hook.reporting(str(tmp_path)) as report:
        report(verb="downloading", received=2_000_000, line="as hun\x1b[1mter2\a with token=abc")
        now = 20
        follower.start_if_slow()
        assert shown.get(timeout=60) == expected
    follower.close()
    assert started[1].returncode is not None
