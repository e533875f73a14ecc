"""The volumes that hold a spec's `caches`. Each is one project's, and serves one container at a time."""

import itertools
import os
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

from rolecast.build.builder import Builder
from rolecast.build.secrets import vault_files
from rolecast.cache import usage
from rolecast.cache.file_lock import try_lock
from rolecast.cache.inputs import digest
from rolecast.errors import RolecastError
from rolecast.lock.pins import Pins
from rolecast.masking import Secrets
from rolecast.runtime.agent_client import AgentClient
from rolecast.runtime.paths import CACHES, CACHES_VOLUME
from rolecast.spec import Variant

#: In GB, for each folder.
LIMIT = 20


class Caches:
    """One build's use of them. For a spec with no `caches`, every method does nothing.

    Steps with no network have a volume of their own, since the other may hold what no lock pins.
    """

    def __init__(
        self, builder: Builder, variant: Variant, secrets: Secrets, pins: Pins, say: Callable[[str], None]
    ) -> None:
        self._builder, self._variant, self._secrets, self._pins = builder, variant, secrets, pins
        self._say, self._lock, self._claims = say, threading.Lock(), ExitStack()
        #: In the container that has the caches now.
        self._agent: AgentClient | None = None

    @property
    def environment(self) -> dict[str, str]:
        """By default ccache knows a compiler by its size and time, and two versions get one time here."""
        return {"CCACHE_COMPILERCHECK": "content"} if self._variant.caches else {}

    def volumes(self, closed: bool) -> dict[str, str]:
        """Returns the volume for a new container, by its folder there.

        `lock` gets an empty one, since a download that a cache spares would be missing from the lock.
        """
        if not self._variant.caches:
            return {}
        return {CACHES: "" if self._builder.rewrites_lock else self._claim(closed)}

    def open(self, agent: AgentClient, closed: bool) -> None:
        """Takes the caches into use in the new container, before its files are first listed."""
        if self._variant.caches:
            builder, steps = self._builder, self._pins.locked.steps if closed and self._pins.locked else {}
            pins = sorted({file.sha256 for files in steps.values() for file in files})
            fresh_since = builder.cache.started if builder.options.no_cache else 0
            agent.ask(
                "open_caches", volume=CACHES, paths=self._variant.caches, pins=pins, fresh_since=fresh_since
            )
            self._agent = agent

    def link(self) -> None:
        """Puts them in place for a step. One in a home that is yet to be made follows at a later call."""
        if self._agent:
            self._ask("link_caches", guarded=self._has_secrets)

    def unlink(self, read_a_secret: bool) -> None:
        """Takes them away after a step, and empties those in which it may have left a secret."""
        self._ask("unlink_caches")
        needles = [form.hex() for form in self._secrets.needles]
        if self._ask("settle_caches", may_keep=not read_a_secret, needles=needles):
            self._say("a cache that the step wrote to was emptied, since it may hold a secret")

    def release(self) -> None:
        """Lets other builds have the volume. A step that has not ended counts as having read a secret."""
        with self._claims, suppress(RolecastError):  # the next build that opens it does the same
            if self._agent and self._agent.is_idle:
                self._ask("settle_caches", may_keep=False, needles=[])
                if self._ask("bound_caches", limit=LIMIT * 10**9):
                    self._say(f"a cache has grown beyond {LIMIT} GB, and was emptied")
        self._agent = None

    @cached_property
    def _has_secrets(self) -> bool:
        return bool(self._secrets.needles or self._secrets.values or vault_files(self._variant))

    def _ask(self, request: str, **arguments: object) -> bool:
        """Returns whether the agent emptied a cache."""
        with self._lock:
            return bool(self._agent and self._agent.ask(request, **arguments).get("emptied"))

    def _claim(self, closed: bool) -> str:
        """Locks a volume that no other build is using, if possible the one that this image had last."""
        builder, variant, image = self._builder, self._variant, self._variant.refs[0]
        owner = [usage.identity(builder.cache.folder), str(variant.target.project), builder.platform]
        owner += [variant.target.name, repr(variant.values)] * closed  # each has pins of its own

        def slot(number: int) -> Path:
            return builder.cache.folder / "locks" / digest(["caches", owner, number])

        used = itertools.takewhile(Path.exists, map(slot, itertools.count()))
        last = [path for path in used if path.read_bytes() == image.encode()]
        slot(0).parent.mkdir(exist_ok=True)
        for path in itertools.chain(last, map(slot, itertools.count())):
            self._claims.callback(os.close, handle := os.open(path, os.O_RDWR | os.O_CREAT, 0o666))
            if try_lock(handle):
                break
        path.write_bytes(image.encode())
        return CACHES_VOLUME + path.name[:24]
