"""Talks to a running command, through its pipes or through a real terminal."""

import fcntl
import os
import pty
import re
import select
import termios


def read_until(process, last):
    said = ""
    while (line := process.stdout.readline()) != last:
        assert line, said + process.stderr.read()
        said += line
    return said


class Terminal:
    """`start` takes the options of Popen. The command gets this as its controlling terminal."""

    def __init__(self, start):
        self._ours, theirs = pty.openpty()
        self.resize(31, 250)
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        self.process = start(
            **streams, start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)
        )
        os.close(theirs)
        self._unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self._ours)
        self.process.wait(timeout=300)

    def resize(self, rows, columns):
        termios.tcsetwinsize(self._ours, (rows, columns))

    def type(self, keys, until):
        """Returns what is shown up to the pattern's end."""
        os.write(self._ours, keys.encode())
        while not (found := re.search(until.encode(), self._unread)):
            assert select.select([self._ours], [], [], 120)[0], self._unread
            try:
                self._unread += os.read(self._ours, 1 << 16)
            except OSError:
                raise AssertionError(self._unread) from None
        shown, self._unread = self._unread[: found.end()], self._unread[found.end() :]
        return shown.decode(errors="replace")
