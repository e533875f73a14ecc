"""Unpacks images and starts native sandboxes on them."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from rolecast.errors import SurroundingsError
from rolecast.oci.image import ImageInfo
from rolecast.oci.store import Store
from rolecast.runtime.native import bubblewrap, emulation, requirements
from rolecast.runtime.native.bubblewrap import Bind
from rolecast.runtime.native.folders import Folders
from rolecast.runtime.native.helper_client import Helper, HelperError
from rolecast.runtime.native.sandbox import NativeSandbox

_UNPACKED_AT_ONCE = 4


def top_folder(cache: Path) -> Path:
    """Returns the native runtime's folder. Each user has one, since its files bear that user's ids."""
    return cache / f"native-v1-{os.geteuid()}"


class Launcher:
    def __init__(self, cache: Path, alternative: str = "", top: Path | None = None) -> None:
        """`alternative` is added to the hint when the machine lacks something."""
        self._cache, self._alternative, self._helper = cache, alternative, Helper()
        self.folders = Folders(top or top_folder(cache), self._helper)
        self._is_checked = False
        self._emulated = {emulation.own_platform()}
        self._lock = threading.Lock()

    def check(self) -> None:
        """Raises an error that says what the machine lacks, unless it can mount an overlay in the cache."""
        with self._lock, self._offering_alternative():
            if self._is_checked:
                return
            requirements.find_bubblewrap()
            self._helper.connect()
            try:
                self._helper.ask("mount an overlay", "try_overlay", folder=str(self.folders.new_scratch()))
            except HelperError as error:
                raise requirements.no_overlay(self._cache, error.reason) from error
            self._is_checked = True

    def try_sandbox(self) -> None:
        """Raises unless bubblewrap gets as far as looking for the shell of an empty image."""
        self.check()
        try:
            self.start(ImageInfo("", (), {}, emulation.own_platform(), 0), [], True, "0", {}, {}, ()).close()
        except SurroundingsError as error:
            if "execvp /bin/sh" not in error.message:
                raise

    def unpack(
        self,
        store: Store,
        digests: Sequence[str],
        cancelled: threading.Event | None = None,
        obtain: Callable[[], None] = lambda: None,
    ) -> list[Path]:
        """Returns the folders of these layers, highest first. `obtain` brings missing ones into the store."""
        self.check()
        cancelled, obtaining = cancelled or threading.Event(), threading.Lock()

        def obtain_alone() -> None:
            with obtaining:
                obtain()

        def folder_of(digest: str) -> Path:
            return self.folders.layer(store, digest, obtain_alone, cancelled)

        with ThreadPoolExecutor(_UNPACKED_AT_ONCE) as pool:
            try:  # an overlay takes a folder only once, and a layer's higher place is the one that counts
                return list(pool.map(folder_of, dict.fromkeys(reversed(digests))))
            except KeyboardInterrupt:
                cancelled.set()
                raise

    def start(
        self,
        image: ImageInfo,
        layers: Sequence[Path],
        offline: bool,
        user: str,
        tmpfs: Mapping[str, str],
        volumes: Mapping[str, str],
        devices: Sequence[str],
        of_host: Mapping[str, Bind] | None = None,
        outlives_us: bool = False,
    ) -> NativeSandbox:
        """Starts a sandbox. One that `outlives_us` is for `NativeSandbox.hand_over`."""
        self._emulate(image.platform)
        files = bubblewrap.network_files(offline)
        own = {path: f"volume-{n}" for n, (path, name) in enumerate(volumes.items()) if not name}
        sources = {path: str(self.folders.volume(name)) for path, name in volumes.items() if name}
        sources |= {path: f"own/{name}" for path, name in own.items()}
        sources |= {f"/etc/{name}": f"own/{name}" for name in files}
        binds = {path: Bind(source) for path, source in sources.items()} | dict(of_host or {})
        if outlives_us:  # a developer's programs, such as MPI, look their own host up
            files["hosts"] += f"\n127.0.1.1\t{bubblewrap.HOSTNAME}\n"
        folder = str(self.folders.new_scratch(self._helper.pid if outlives_us else None))
        call = self._helper.call(
            "run a sandbox",
            "supervise",
            folder=folder,
            layers=[*map(str, layers)],
            command=bubblewrap.command(offline, tmpfs, binds, devices),
            etc=files,
            volumes=[*own.values()],
            workdir=image.config.get("WorkingDir") or "/",
            offline=offline,
        )
        try:
            call.result()
        except BaseException as error:
            call.withdraw()
            call.close()
            if not isinstance(error, HelperError):
                raise
            if image.platform != emulation.own_platform() and "execvp" in error.reason:
                raise emulation.cannot_run(image.platform, error.reason) from error
            raise requirements.no_sandbox(error.reason) from error
        return NativeSandbox(self._helper, call, image, user, offline)

    def _emulate(self, platform: str) -> None:
        with self._lock:
            if platform not in self._emulated:
                emulation.register(self._helper, platform)
                self._emulated.add(platform)

    @contextmanager
    def _offering_alternative(self) -> Iterator[None]:
        try:
            yield
        except SurroundingsError as error:
            error.hint = "\n".join(filter(None, [error.hint, self._alternative]))
            raise
