"""The images and containers that one build uses for its steps. All are removed when it closes."""

import threading
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace

from rolecast.build.builder import Builder
from rolecast.build.squash import squash
from rolecast.build.state import with_step
from rolecast.build.steps.caches import Caches
from rolecast.build.steps.container import StepContainer
from rolecast.cache.results import AptLists, StepOutput
from rolecast.errors import Cancelled, SurroundingsError
from rolecast.lock.pins import Pins
from rolecast.lock.step_pins import StepPins
from rolecast.masking import Secrets
from rolecast.oci.image import Image
from rolecast.runtime import Process

#: Layers go to the engine while the next step runs: after one above this size, and after so many small ones.
_WORTH_PRELOADING, _SMALL_LAYERS = 16 << 20, 6
#: Succeeds if no secret was read since it was last touched. It then reads each one, and fails if that does
#: not show, as on a mount that keeps no access times.
_SECRETS_UNREAD = """
import os, pathlib, time
time.sleep(0.02)
for path in pathlib.Path("/run/secrets").iterdir():
    before = path.stat()
    path.read_bytes()
    if not before.st_atime_ns <= before.st_mtime_ns < path.stat().st_atime_ns:
        raise SystemExit(1)
"""


class ContainerPool:
    """Starts a container only when a step needs one, and uses it for the next step too if it can."""

    def __init__(self, builder: Builder, secrets: Secrets, pins: Pins, caches: Caches) -> None:
        self._builder, self._secrets, self._pins, self._caches = builder, secrets, pins, caches
        self._name, self._step_pins = uuid.uuid4().hex, StepPins()
        self._images = ExitStack()
        self._loader = ThreadPoolExecutor(1)
        self._remover = ThreadPoolExecutor(2)
        self._removals: list[Future[None]] = []
        self._lock = threading.RLock()
        self._container: StepContainer | None = None
        #: What the container holds, or will hold once it is started.
        self._state: tuple[Image, AptLists | None, str] | None = None
        #: Whether it has no network.
        self._closed = pins.offline is not None
        self._generation = self._small_layers = 0
        self._warming: threading.Thread | None = None

    def __enter__(self) -> "ContainerPool":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind in (KeyboardInterrupt, Cancelled):
            self._builder.cancelled.set()
        self.stop()
        self._loader.shutdown(cancel_futures=True)
        self._remover.shutdown()
        try:
            if kind is None:  # another error says more than one that it caused
                self.await_removals()
        finally:
            with suppress(SurroundingsError):  # the tag may have moved, and the next build sweeps them
                self._images.close()

    def await_removals(self) -> None:
        """Returns once every container that was stopped is gone, and raises if one is not."""
        for removal in self._removals:
            removal.result()

    def load(self, image: Image) -> str:
        """Hands an image to the runtime, and returns a reference that holds while the pool is open."""
        return self._load_later(image, ahead=False).result()

    def start(self, image: Image, lists: AptLists | None, python: str | None) -> StepContainer:
        """Starts a container in place of the present one."""
        with self._lock:
            self._retire()
            self._container = StepContainer(
                self._builder, self._for_work(image), self.load, self._secrets, self._caches, self._closed
            )
            self._container.prepare(python, lists)
            self._container.write_pins(self._step_pins)
            return self._container

    def warm_up(self, image: Image, lists: AptLists | None, python: str) -> None:
        """Starts a container in the background, for a step that is expected to run on this image."""
        self.expect_step(image, lists, python, StepPins(closed=self._pins.exact))
        self._in_background(self._started)

    def adopt(self, container: StepContainer, image: Image, python: str) -> None:
        """Makes a container that `start` gave, and in which nothing has changed, ready for steps."""
        if self._pins.exact:  # they need another network
            return self.stop()

        def finish() -> None:
            container.put_host_settings(python)
            container.watch(python)

        self._state = (image, None, python)
        return self._in_background(finish)

    def expect_step(self, image: Image, lists: AptLists | None, python: str, pins: StepPins) -> str:
        """Sets what the next step runs on. Returns a label that changes whenever the container does."""
        self._await_warm_up()
        with self._lock:
            if (self._state, self._closed) != ((image, lists, python), pins.closed):
                self._retire()
                self._closed = pins.closed
                self._state, self._generation = (image, lists, python), self._generation + 1
            self._step_pins = pins
            if self._container:
                self._container.write_pins(pins)
                if self._secrets.values:  # see _SECRETS_UNREAD
                    self._container.run(["/bin/sh", "-c", "touch /run/secrets/*"])
            return str(self._generation)

    def spawn(self, argv: Sequence[str], user: str) -> Process:
        return self._started().spawn(argv, user)

    def _started(self) -> StepContainer:
        with self._lock:
            assert self._state is not None
            if self._container is None:
                try:
                    self.start(*self._state).watch(self._state[2])
                except BaseException:
                    self._retire()
                    raise
            assert self._container is not None
            return self._container

    def finish_step(
        self, name: str, project: bytes, prefixes: Sequence[str], read_a_secret: bool = True
    ) -> tuple[StepOutput, bool]:
        """Returns what the step changed, and whether its files name the path `project`."""
        self._await_warm_up()
        if self._container is None or self._state is None:
            return StepOutput(), False
        image, lists, python = self._state
        output, found = self._container.take(self._for_work(image), project, prefixes, read_a_secret)
        image = with_step(image, name, output)
        self._state = (image, output.apt_lists or lists, python)
        is_large = output.whole and output.whole.size > _WORTH_PRELOADING
        self._small_layers = 0 if is_large else self._small_layers + len(output.layers)
        if output.layers and self._small_layers % _SMALL_LAYERS == 0 and not prefixes:
            self._load_later(self._for_work(image), ahead=True)
        return output, found

    def secret_was_read(self) -> bool:
        """Says whether the running step may have read one of the spec's secrets."""
        if not self._secrets.values or self._container is None or self._state is None:
            return False
        return self._container.run([self._state[2], "-I", "-S", "-c", _SECRETS_UNREAD]).status != 0

    def has_folder(self, path: str) -> bool:
        """Returns whether the running step sees a folder of the image, and not of a mount, at this path."""
        script = '[ -d "$1" ] && [ "$(stat -c %m "$1")" = / ]'
        return bool(self._container and not self._container.run(["/bin/sh", "-c", script, "sh", path]).status)

    def unfinished_image(self, name: str) -> Image:
        """Returns the image with what the running step has changed so far. Raises if that holds a secret."""
        self.finish_step(name, b"", ())
        assert self._state is not None
        return self._state[0]

    def stop(self) -> None:
        """Removes the container, since no further step will come."""
        self._await_warm_up()
        with self._lock:
            self._retire()
            self._state = None

    def _in_background(self, prepare: Callable[[], object]) -> None:
        def attempt() -> None:
            try:
                prepare()
            except (Exception, Cancelled):  # a step that needs a container meets the same fault
                self._retire()

        self._warming = threading.Thread(target=attempt)
        self._warming.start()

    def _await_warm_up(self) -> None:
        if self._warming:
            self._warming.join()

    def _retire(self) -> None:
        self._caches.release()
        if self._container:
            self._removals.append(self._remover.submit(self._container.close))
        self._container = None

    def _load_later(self, image: Image, ahead: bool) -> Future[str]:
        def load() -> str:
            builder, fitting = self._builder, squash(self._builder, image, []) or image
            if builder.registries:
                builder.registries.fetch(fitting)
            loaded = builder.runtime.preloaded if ahead else builder.runtime.loaded
            return self._images.enter_context(loaded(builder.cache.store, fitting, builder.cancelled))

        return self._loader.submit(load)

    def _for_work(self, image: Image) -> Image:
        """Returns the image as this pool's own, and without volumes, whose content would reach no layer.

        Docker removes an image with its last tag, and with it a tag that another build has only just added.
        """
        kept = {key: image.config[key] for key in ("Env", "WorkingDir") if key in image.config}
        return replace(image, config={**kept, "Labels": {"rolecast.pool": self._name}})
