"""keeper.py LISTENER FIRST LEASH FACTS FILE...: keeps a container for as long as a shell is in it.

Each shell holds a connection, which ends however the shell does. A new one is sent the line FACTS and the
FILEs. All but FACTS are numbers of open files. This runs as a script, on the standard library alone.
"""

import select
import socket
import sys
from contextlib import suppress


def main(listener: socket.socket, first: socket.socket, leash: socket.socket) -> None:
    facts, files, shells = sys.argv[4].encode() + b"\n", [*map(int, sys.argv[5:])], [first]
    while shells:
        ready = select.select([leash, listener, *shells], [], [])[0]
        if leash in ready and not leash.recv(1 << 16):
            return
        if listener in ready:
            shells.append(listener.accept()[0])
            with suppress(OSError):
                socket.send_fds(shells[-1], [b" "], files)
                shells[-1].sendall(facts)
        for shell in {*ready} & {*shells}:
            shells.remove(shell)
            if shells:
                shell.close()
    # The last shell, and any that arrives now, wait for this process to end, and so for the container.
    with suppress(OSError):
        leash.shutdown(socket.SHUT_WR)
        while leash.recv(1 << 16):
            pass


if __name__ == "__main__":
    main(*(socket.socket(fileno=int(number)) for number in sys.argv[1:4]))
