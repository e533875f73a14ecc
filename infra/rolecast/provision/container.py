"""A container made ready for steps."""

import time
from collections.abc import Sequence
from contextlib import closing, suppress

from rolecast import provides
from rolecast.engine import Container, Process, Result
from rolecast.errors import RolecastError, SurroundingsError
from rolecast.oci.layers import Layers
from rolecast.oci.store import Blob, DamagedBlobError, digest_of
from rolecast.oci.tars import tar_of
from rolecast.packages.pins import Pins
from rolecast.provision import host
from rolecast.provision.chain import AptLists, Effect
from rolecast.provision.context import Context
from rolecast.provision.job import DOWNLOADS, LOCKED, WORK
from rolecast.provision.offer import Offer
from rolecast.provision.receipts import taken_in
from rolecast.provision.secrets import Secrets

DOWNLOADS_VOLUME = "rolecast-downloads"
_LISTS_LAST = 24 * 3600
#: pip's cache of responses is shared. That of wheels it built is not: they were linked against one image.
_PREPARE = f"""set -e; cd {WORK}; mkdir -p pip; mkdir -m 1777 tmp; mkfifo -m 666 pip-report; : > receipts
for kind in http http-v2; do mkdir -p downloads/pip/$kind; ln -s {DOWNLOADS}/pip/$kind pip/; done
[ "$1" = keep ] || for file in /var/lib/apt/lists/*_*; do echo "$file"; done | xargs rm -f"""
#: pip writes each report over the last, so it is given a pipe.
_COLLECT_REPORTS = f"cd {WORK}; while cat pip-report >> receipts; do :; done"
_HAND_OVER_RECEIPTS = f"cat {WORK}/receipts; : > {WORK}/receipts"
#: Offline, apt has no lists. A build that goes on from such a step with the network needs some.
_TO_BE_FETCHED = AptLists(Blob(digest_of(b"none"), 4), 0)


class WorkingContainer:
    def __init__(self, context: Context, ref: str, secrets: Secrets, pins: Pins) -> None:
        self._context, self._secrets, self._pins = context, secrets, pins
        self._layers: Layers | None = None
        self._container: Container = context.engine.start(
            ref,
            network="none" if pins.offline else "host",
            volumes={WORK: "", DOWNLOADS: DOWNLOADS_VOLUME},
            tmpfs={"/run/secrets": "mode=0755"} if secrets.values else {},
        )

    def prepare(self, python: str | None, lists: AptLists | None) -> None:
        self.lend_settings(python)
        self._check(["/bin/sh", "-c", _PREPARE, "sh", "drop" if lists else "keep"], "prepare a container")
        self.spawn(["/bin/sh", "-c", _COLLECT_REPORTS]).close()
        for name, value in self._secrets.values.items():
            script = 'head -c "$1" > "/run/secrets/$2" && chmod 444 "/run/secrets/$2"'
            with closing(self.spawn(["/bin/sh", "-c", script, "sh", str(len(value)), name])) as process:
                process.write(value)
                if (said := b"".join(data for _, data in process.frames())) or process.wait():
                    raise SurroundingsError(
                        f'cannot pass on the secret "{name}": {said.decode(errors="replace")}'
                    )
        if lists and lists.blob and not self._pins.offline and not self._restore(lists):
            self._check(["apt-get", "update", "--quiet"], "fetch apt's lists again")

    def lend_settings(self, python: str | None) -> None:
        self._container.put(WORK, tar_of(host.files(python)))

    def offer(self, offer: Offer) -> None:
        """Replaces the last step's locked files."""
        if offer.at_hand is not None:
            self._check(["/bin/sh", "-c", f"rm -r {LOCKED} && mkdir {LOCKED}"], "clear the locked files")
            self._container.put(LOCKED, offer.archive())

    def watch(self, python: str, earlier: str = "") -> None:
        """From here on, changes count."""
        self._layers = Layers(self._container, self._context.store, self._context.epoch, python, earlier)

    def spawn(self, argv: Sequence[str], user: str = "root") -> Process:
        return self._container.spawn(argv, user=_engine_user(user), env=self._environment(user))

    def run(self, argv: Sequence[str]) -> Result:
        return self._container.run(argv, user="0", env=self._environment("root"))

    def take(self, needle: bytes = b"", prefixes: Sequence[str] = ()) -> tuple[Effect, bool]:
        """What changed since the last call, and whether a changed file holds the needle."""
        assert self._layers is not None
        changes = self._layers.take(self._secrets.needles, [needle] if needle else [], prefixes)
        blob, empty = self._layers.take_apt_lists()
        lists = AptLists(None if empty else blob, time.time()) if blob else None
        changed = provides.FOLDER in changes.touched
        provided = provides.files_in(self._container.get(provides.FOLDER)) if changed else None
        receipts = self.run(["/bin/sh", "-c", _HAND_OVER_RECEIPTS]).stdout if changes.layer else b""
        taken = list(taken_in(receipts.decode(errors="replace")))
        if self._pins.offline and any(file.kind == "apt" for file in taken):
            lists = _TO_BE_FETCHED
        return Effect(changes.layer, changes.touched, provided, lists, taken=taken), needle in changes.seen

    def close(self) -> None:
        try:
            if self._layers:
                with closing(self._layers), suppress(RolecastError):  # the engine does it too, only slower
                    self._layers.discard()
        finally:
            self._container.close()

    def _restore(self, lists: AptLists) -> bool:
        oldest = time.time() - _LISTS_LAST if self._pins.update is None else self._pins.since
        if lists.blob and lists.fetched > oldest and self._context.store.has(lists.blob):
            with suppress(DamagedBlobError):
                self._container.put("/", self._context.store.read(lists.blob))
                return True
        return False

    def _environment(self, user: str) -> dict[str, str]:
        # Given an empty HOME, the engine fills in the user's own.
        own = {"HOME": "", "USER": user, "LOGNAME": user, "ROLECAST_TMP": f"{WORK}/tmp/{user}"}
        return (
            host.environment(self._context.epoch)
            | own
            | ({} if user == "root" else {"PIP_NO_CACHE_DIR": "1"})
        )

    def _check(self, argv: Sequence[str], action: str) -> None:
        if (result := self.run(argv)).status:
            raise SurroundingsError(f"cannot {action}: {result.output}")


def _engine_user(user: str) -> str:
    """An image may have no passwd file."""
    return "0" if user == "root" else user
