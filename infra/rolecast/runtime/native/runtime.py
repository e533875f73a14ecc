"""Implements `Runtime` with no daemon. An engine, if one answers, only lends images and receives tags."""

import os
import tarfile
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from rolecast import settings
from rolecast.errors import SurroundingsError, UsageError
from rolecast.oci.image import Image, ImageInfo
from rolecast.oci.store import DamagedBlobError, Store
from rolecast.runtime.docker.client import Engine
from rolecast.runtime.docker.identity import address
from rolecast.runtime.docker.runtime import DockerRuntime
from rolecast.runtime.native import emulation
from rolecast.runtime.native.bubblewrap import Bind
from rolecast.runtime.native.images import Entry, Images, is_id
from rolecast.runtime.native.launcher import Launcher, top_folder

if TYPE_CHECKING:
    from rolecast.runtime.native.sandbox import NativeSandbox

T = TypeVar("T")


class NativeRuntime:
    name = "native"

    def __init__(self, no_engine: SurroundingsError | None = None) -> None:
        """`no_engine` is the reason why `auto` did not choose an engine."""
        cache = settings.cache_dir()
        self.platform, self.no_engine = emulation.own_platform(), no_engine
        self.store, self.images = Store(cache), Images(top_folder(cache))
        self.launcher = Launcher(cache, "or else start Docker, or set DOCKER_HOST." if no_engine else "")

    @cached_property
    def engine(self) -> DockerRuntime | None:
        with suppress(SurroundingsError):
            return None if self.no_engine else DockerRuntime()
        return None

    @property
    def has_engine(self) -> bool:
        return self.engine is not None

    @cached_property
    def info(self) -> Mapping[str, Any]:
        machine = os.uname()
        return {
            "ID": machine.nodename,
            "ServerVersion": "none (the native runtime)",
            "KernelVersion": machine.release,
            "Architecture": machine.machine,
            "Driver": "overlay",
            "NCPU": len(os.sched_getaffinity(0)),
        }

    def inspect(self, ref: str) -> ImageInfo | None:
        found = self._find(ref)
        return found.info if isinstance(found, Entry) else found

    def require(self, ref: str) -> ImageInfo:
        if info := self.inspect(ref) if ref else None:
            return info
        if self.engine:
            self._refuse_doubt(ref)
            raise UsageError(
                f'neither the engine nor the cache has an image "{ref}"', "build or pull it first."
            )
        hint = "build it, name a file as in oci-archive:FILE, or start Docker."
        raise UsageError(f'no engine answers, and the cache has no image "{ref}"', hint)

    def pull(self, ref: str, platform: str | None = None) -> None:
        from rolecast.registry.pull import pull

        self._refuse_doubt(ref)
        try:
            info = pull(self.store, ref, platform or self.platform)
        except SurroundingsError as error:
            if self.no_engine:
                error.message += "\n(no engine answers, so its images were not searched)"
            raise
        self.images.put(info.id, Entry(info))
        self._put(Entry(info), [ref], self._engine_id)

    def tag(self, image: str, ref: str) -> None:
        self.move_tags(image, [ref])

    def move_tags(self, image: str, refs: Sequence[str]) -> None:
        """Sets the tags here, and those of an image that rolecast built in the engine too."""
        if not (found := self._find(image)):
            raise DamagedBlobError(image)
        with ExitStack() as undo:
            for ref in refs:
                before = self.images.get(ref)
                undo.callback(
                    partial(self.images.put, ref, before) if before else partial(self.images.remove, ref)
                )
            if not isinstance(found, Entry):  # the engine alone has it
                for ref in refs:
                    self.images.remove(ref)
                assert self.engine
                self.engine.move_tags(found.id, refs)
            elif found.built and self.engine:
                with self._in_engine(self.engine, found.built, refs) as held:
                    self._put(found, refs, lambda _: held)
                    self.engine.move_tags(held, refs)
            else:
                self._put(found, refs, self._engine_id)
            undo.pop_all()

    def untag(self, ref: str) -> None:
        self.images.remove(ref)
        if self.engine:
            self.engine.untag(ref)

    @contextmanager
    def loaded(self, store: Store, image: Image, cancelled: threading.Event | None = None) -> Iterator[str]:
        self.export_layers(store, image.origin, image.engine_layers)
        image = replace(image.in_store(store), carried=None)
        self.launcher.unpack(store, image.diff_ids, cancelled)
        self.images.put(image.digest, Entry(image.describe(), image))
        yield image.digest

    @contextmanager
    def preloaded(
        self, store: Store, image: Image, cancelled: threading.Event | None = None
    ) -> Iterator[str]:
        with (
            self.loaded(store, image, cancelled) as ref,
            self.engine.loaded(store, image, cancelled) if self.engine else nullcontext(),
        ):
            yield ref

    def export_layers(self, store: Store, ref: str, wanted: Collection[str]) -> None:
        if missing := [digest for digest in wanted if not store.find(digest)]:
            if not (self.engine and self.engine.inspect(ref)):
                raise DamagedBlobError(missing[0])
            self.engine.export_layers(store, ref, missing)

    def read_layers(self, store: Store, image: ImageInfo, read: Callable[[tarfile.TarFile], T]) -> list[T]:
        from rolecast.oci.streams import read_stored_layers

        if self.engine and self.engine.inspect(image.id):
            return self.engine.read_layers(store, image, read)
        with _reporting_damage():
            return read_stored_layers(store, image.layers, read)

    def start(
        self,
        image: str,
        *,
        network: str = "none",
        user: str = "0:0",
        tmpfs: Mapping[str, str] | None = None,
        volumes: Mapping[str, str] | None = None,
        devices: Sequence[str] = (),
        gpus: bool = False,
        binds: Mapping[str, Bind] | None = None,
        outlives_us: bool = False,
    ) -> "NativeSandbox":
        if gpus:
            raise UsageError("NVIDIA's GPUs need an engine", "use --runtime docker, or leave out --gpus.")
        info = self.require(image)
        with _reporting_damage():
            obtain = partial(self.export_layers, self.store, info.id, info.layers)
            layers = self.launcher.unpack(self.store, info.layers, obtain=obtain)
        return self.launcher.start(
            info, layers, network != "host", user, tmpfs or {}, volumes or {}, devices, binds, outlives_us
        )

    def sweep(self) -> None:
        for folder in self.launcher.folders.abandoned():
            self.launcher.folders.remove(folder)
        if self.engine:
            self.engine.sweep()

    def _find(self, ref: str) -> Entry | ImageInfo | None:
        """Returns our own entry, or else what the engine says. Of two tags the newer counts, or neither."""
        if is_id(ref):
            return self.images.get(ref) or (self.engine.inspect(ref) if self.engine else None)
        theirs, own = self.engine.inspect(ref) if self.engine else None, self.images.get(ref)
        if not own or not all(map(self.store.find, own.info.layers)):
            return theirs
        if not self.images.get(own.info.id):
            return theirs
        superseded = is_superseded(own, theirs, self.engine) if self.engine and theirs else False
        return None if superseded is None else theirs if superseded else own

    def _refuse_doubt(self, ref: str) -> None:
        if ref and self.engine and self.engine.inspect(ref) and not self._find(ref):
            raise UsageError(
                f"the engine and the cache each have a {ref}, and the engine cannot say which is newer",
                f"build it again, or drop one with `docker rmi {ref}` or `rolecast prune --native-images`.",
            )

    def _put(self, entry: Entry, refs: Sequence[str], engine_id: Callable[[str], str]) -> None:
        where = address() if self.engine else ""
        for ref in refs:
            self.images.put(ref, replace(entry, engine_id=engine_id(ref), tagged=time.time(), engine=where))

    def _engine_id(self, ref: str) -> str:
        """Returns what a tag names in the engine, or what it last did if none answers."""
        if not self.engine:
            return before.engine_id if (before := self.images.get(ref)) else ""
        return info.id if (info := self.engine.inspect(ref)) else ""

    @contextmanager
    def _in_engine(self, engine: DockerRuntime, image: Image, refs: Sequence[str]) -> Iterator[str]:
        """Yields the engine's id of the image, which is loaded unless one of the tags names it already."""
        if held := next((info for info in map(engine.inspect, refs) if info and image.is_same(info)), None):
            yield held.id
            return
        with ExitStack() as stack:
            yield engine.require(stack.enter_context(engine.loaded(self.store, image))).id
            with suppress(
                SurroundingsError
            ):  # the tags have moved, and the next build sweeps the scratch name
                stack.close()


def is_superseded(own: Entry, theirs: ImageInfo, engine: Engine) -> bool | None:
    """Returns whether the engine's image got the tag after our own did, or None if nothing tells.

    If this engine answered when ours was set, any change since is newer. Otherwise the times decide.
    """
    if theirs.id == own.engine_id or Image.of(theirs, 0) == Image.of(own.info, 0):
        return False
    return own.engine == address() or engine.was_tagged_since(theirs.id, own.tagged)


@contextmanager
def _reporting_damage() -> Iterator[None]:
    """For work that a build's own retry does not cover."""
    try:
        yield
    except DamagedBlobError as error:
        message = f"the layer {str(error)[:19]} in the cache was damaged, or is gone"
        raise SurroundingsError(message, "build or pull the image again.") from error
