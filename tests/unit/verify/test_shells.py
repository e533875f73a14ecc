"""Commands that share a shell behave as if each had been started on its own."""

import os
import selectors
import signal
import subprocess
from contextlib import closing, suppress

import pytest

from rolecast.runtime import STDERR, STDOUT
from rolecast.verify.harness.shells import ShellPool


class LocalShell:
    def __init__(self, argv):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.child = subprocess.Popen(argv, bufsize=0, start_new_session=True, **pipes)
        self.write, self.wait = self.child.stdin.write, self.child.wait

    def frames(self):
        with selectors.DefaultSelector() as selector:
            selector.register(self.child.stdout, selectors.EVENT_READ, STDOUT)
            selector.register(self.child.stderr, selectors.EVENT_READ, STDERR)
            while selector.get_map():
                for key, _ in selector.select():
                    if data := os.read(key.fd, 7):  # Small pieces cut the marks in two.
                        yield key.data, data
                    else:
                        selector.unregister(key.fileobj)

    def hang_up(self):
        with suppress(ProcessLookupError):
            os.killpg(self.child.pid, signal.SIGKILL)

    def close(self):
        self.child.communicate()


class LocalSandbox:
    spawned = 0

    def spawn(self, argv, user):
        self.spawned += 1
        return LocalShell(argv)


@pytest.fixture
def sandbox():
    return LocalSandbox()


@pytest.fixture
def run(sandbox):
    with closing(ShellPool(sandbox)) as pool:
        yield lambda script, **options: pool.run(["/bin/sh", "-c", script], **options)


def test_output_and_status_are_exact(run):
    done = run(r"printf 'a\n\3771'; printf b >&2; exit 7")
    assert (done.status, done.stdout, done.stderr) == (7, b"a\n\xff1", b"b")
    killed = run("kill -9 $$")
    assert (killed.status, killed.stderr) == (137, b"")


def test_a_command_leaves_nothing_for_the_next(run, sandbox, tmp_path):
    assert run("cat; export A=1; pwd", workdir=str(tmp_path)).stdout == f"{tmp_path}\n".encode()
    assert run("echo $A$(pwd -P)").stdout == f"{os.getcwd()}\n".encode()
    assert sandbox.spawned == 1


@pytest.mark.parametrize(("script", "timeout"), [("sleep 600", 0.2), ("kill -9 $PPID", None)])
def test_a_shell_that_hangs_or_dies_fails_its_command_and_is_replaced(run, sandbox, script, timeout):
    done = run(script, timeout=timeout)
    assert (done.status != 0, done.timed_out) == (True, bool(timeout))
    assert (run("echo again").stdout, sandbox.spawned) == (b"again\n", 2)
