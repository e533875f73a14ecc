"""Takes layers from a running container, through the agent that it starts there."""

import itertools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from typing import Any

from rolecast.errors import StepError
from rolecast.masking import mask
from rolecast.oci.store import Blob, Store
from rolecast.runtime.agent_client import AgentClient
from rolecast.runtime.interface import Sandbox

#: Each form in which a secret could be stored, with the words that name the secret.
SecretForms = Mapping[bytes, str]


@dataclass(frozen=True)
class Changes:
    #: None if no file changed.
    layer: Blob | None
    #: The layers of large wheels, which lie below that one.
    wheels: Sequence[Blob]
    #: Those of `paths` that the layer names, each with a file that does.
    seen: Mapping[bytes, str]
    #: Folders, links and deletions in the top three levels, each with whether it is an ordinary folder.
    touched: Mapping[str, bool]
    #: The files that were written and match the pattern `noted`.
    noted: Sequence[str]
    #: The beginnings of the layer's files whose paths match the pattern `read`.
    texts: Mapping[str, str]
    #: The bytes in the files of lower layers that it deletes.
    deleted: int


class SecretFoundError(StepError):
    """An archive held a secret, and was not stored."""


class LayerWriter:
    """Stores what changes in a container. Each call of `take` gives what changed since the one before."""

    def __init__(
        self,
        container: Sandbox,
        store: Store,
        epoch: int,
        python: str = "python3",
        earlier: str = "",
        prepare: Callable[[AgentClient], None] = lambda _: None,
    ) -> None:
        """With `earlier`, a file that `find -print0` wrote in the container, changes count from then.

        What `prepare` has the agent change is part of no layer.
        """
        self._store, self._epoch, self._python = store, epoch, python
        self.agent = AgentClient(container, python, epoch)
        prepare(self.agent)
        self.agent.ask("start", earlier=earlier)

    def close(self) -> None:
        self.agent.close()

    def take(
        self,
        start_below: Callable[[], AbstractContextManager[Sandbox]] | None = None,
        secrets: SecretForms | None = None,
        paths: Sequence[bytes] = (),
        prefixes: Sequence[str] = (),
        noted: str = "",
        read: str = "",
        wheels_apart: bool = False,
    ) -> Changes:
        """Stores the changes as a layer, unless it holds a secret or leaves its `prefixes`.

        `start_below` starts a container of the image as it was. It is called only for files whose size and
        time are the same although they were touched. Without it, such files count as changed.
        """
        self.agent.ask("end_orphans")
        compared = self.agent.ask("compare", noted=noted)
        doubtful, before = compared["doubtful"], {}
        if doubtful and start_below:
            with start_below() as below, closing(AgentClient(below, self._python, self._epoch)) as agent:
                before = agent.ask("fingerprints", paths=list(doubtful))["found"]
        rewritten = [path for path in doubtful if doubtful[path] != before.get(path)]
        secrets, names = secrets or {}, [*map(os.fsdecode, paths)]
        arguments = {"rewritten": rewritten, "prefixes": prefixes, "read": read, "wheels_apart": wheels_apart}
        layer, answer = self._save("layer", secrets, paths=names, **arguments)
        wheels = [self._save("wheel", secrets, paths=names) for _ in range(answer["wheels"])]
        for _, of_wheel in wheels:
            answer["seen"] |= of_wheel["seen"]
        return Changes(
            layer,
            [blob for blob, _ in wheels if blob],
            {bytes.fromhex(needle): path for needle, path in answer["seen"].items()},
            answer["touched"],
            compared["noted"],
            answer["texts"],
            answer["deleted"],
        )

    def take_carried(self, secrets: SecretForms) -> Blob | None:
        """Stores all that steps have left outside the layers for later steps. See agent/carried.py."""
        return self._save("save_carried", secrets)[0]

    def take_apt_lists(self, secrets: SecretForms) -> tuple[Blob | None, bool]:
        """Stores apt's lists if they changed. Also returns whether there are none."""
        blob, answer = self._save("save_lists", secrets)
        return blob, answer["empty"]

    def _save(
        self, request: str, secrets: SecretForms, **arguments: object
    ) -> tuple[Blob | None, dict[str, Any]]:
        """Stores the archive that a request brings, if it brings one, and returns it with the answer."""
        answer: dict[str, Any] = {}

        def pieces() -> Iterator[bytes]:
            wanted = [needle.hex() for needle in secrets]
            yield from self.agent.request(request, answer, needles=wanted, **arguments)
            place = "image" if request in ("layer", "wheel") else "cache"
            _refuse(answer, secrets, place, arguments.get("prefixes"))

        remaining = pieces()
        if not (first := next(remaining, None)):
            return None, answer
        return self._store.add(
            itertools.chain([first], remaining), is_likely_known=request == "wheel"
        ), answer


def _refuse(answer: Mapping[str, Any], secrets: SecretForms, place: str, prefixes: Any) -> None:
    for form, secret in secrets.items():
        if path := answer["seen"].get(form.hex()):
            path = mask(path, (each.decode(errors="replace") for each in secrets))
            raise SecretFoundError(
                f"{secret} would end up in the {place}, in {path}",
                "remove the copy before the role ends. A spec's secrets can be read from /run/secrets.",
            )
    if answer.get("outside"):
        raise StepError(
            f"a standalone role wrote outside {', '.join(prefixes)}: {', '.join(answer['outside'])}",
            "move that work to an ordinary role, or add the folder to meta/rolecast.yml.",
        )


def whole_filesystem(container: Sandbox, store: Store, epoch: int) -> Blob:
    """Stores every file of a container as one layer."""
    with closing(AgentClient(container, "python3", epoch)) as agent:
        return store.add(agent.request("whole", {}))
