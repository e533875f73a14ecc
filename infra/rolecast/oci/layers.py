"""Takes layers from a running container, through the agent that it starts there."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from rolecast.engine import Container
from rolecast.errors import StepError
from rolecast.oci.agent_line import AgentLine
from rolecast.oci.store import Blob, Store


@dataclass(frozen=True)
class Changes:
    #: None if no file changed.
    layer: Blob | None
    #: The needles that the layer holds, each with a file that has it.
    seen: Mapping[bytes, str]
    #: Folders, links and deletions in the top three levels, each with whether it is an ordinary folder.
    touched: Mapping[str, bool]


class Layers:
    """Each call of `take` gives what changed since the one before."""

    def __init__(
        self, container: Container, store: Store, epoch: int, python: str = "python3", earlier: str = ""
    ) -> None:
        """`earlier` is a file that `find -print0` wrote in the container: changes count from then."""
        self._store = store
        self._line = AgentLine(container, python, epoch)
        self._line.ask("start", earlier=earlier)

    def close(self) -> None:
        self._line.close()

    def discard(self) -> None:
        """Deletes what the layers hold, so that the engine is quicker to remove the container."""
        if self._line.is_idle:
            self._line.ask("discard")

    def take(
        self, secrets: Mapping[bytes, str], needles: Sequence[bytes] = (), prefixes: Sequence[str] = ()
    ) -> Changes:
        """Refuses, and stores nothing of, a layer that holds a secret or leaves its `prefixes`."""
        answer: dict[str, Any] = {}

        def pieces() -> Iterator[bytes]:
            wanted = [needle.hex() for needle in [*secrets, *needles]]
            yield from self._line.request("layer", answer, needles=wanted, prefixes=prefixes, whole=False)
            for needle, name in secrets.items():
                if path := answer["seen"].get(needle.hex()):
                    raise StepError(
                        f'the secret "{name}" would end up in the image, in {path}',
                        "use it from /run/secrets, or remove the copy before the role ends.",
                    )
            if answer["outside"]:
                raise StepError(
                    f"a standalone role wrote outside {', '.join(prefixes)}: {', '.join(answer['outside'])}",
                    "move that work to an ordinary role, or add the folder to meta/rolecast.yml.",
                )

        layer = self._keep(pieces())
        return Changes(layer, {bytes.fromhex(n): p for n, p in answer["seen"].items()}, answer["touched"])

    def take_whole(self) -> Blob:
        return self._store.add(self._line.request("layer", {}, needles=[], prefixes=[], whole=True))

    def take_apt_lists(self) -> tuple[Blob | None, bool]:
        """apt's lists if they changed, and whether there are none. No layer holds them."""
        answer: dict[str, Any] = {}
        return self._keep(self._line.request("save_lists", answer)), answer["empty"]

    def _keep(self, pieces: Iterable[bytes]) -> Blob | None:
        remaining = iter(pieces)
        first = next(remaining, None)
        return self._store.add(itertools.chain([first], remaining)) if first else None


def whole_filesystem(container: Container, store: Store, epoch: int) -> Blob:
    """Every file of a container as one layer."""
    with closing(Layers(container, store, epoch)) as layers:
        return layers.take_whole()
