"""One trial: builds a spec without tagging it, and runs its `verify.run` on the checkout."""

import io
import tarfile
import tempfile
from contextlib import ExitStack
from pathlib import Path

from rolecast.build.builder import Builder
from rolecast.build.context import Build
from rolecast.build.finish import finish
from rolecast.build.layers import make_layers
from rolecast.build.matrix import run_variants
from rolecast.build.progress import ImageResult, Reporter
from rolecast.errors import SurroundingsError
from rolecast.fit.needs import Failure, read_failure
from rolecast.packages.apt.mirror import Mirror, debian_mirror
from rolecast.spec import find_target, variants_of
from rolecast.verify.project_run.commands import run_on_checkout


class Trials:
    """Runs trials of one spec file. Their images stay loaded until `images` closes, and so share layers."""

    def __init__(self, builder: Builder, spec: Path, images: ExitStack) -> None:
        self._builder, self._spec, self._images = builder, spec, images
        self._ref = ""
        self._failure: Failure | None = None
        #: The Debian packages in the last trial's image.
        self.installed: set[str] = set()

    def run(self, reporter: Reporter) -> Failure | None:
        """Returns how the commands fail, or None if they pass. Raises if the image cannot be built."""
        variants = variants_of(find_target(self._spec), self._builder.options.overrides)
        [result] = run_variants(self._build_and_run, self._builder, variants, reporter)
        if result.error:
            raise result.error
        return self._failure

    def mirror(self) -> Mirror:
        """Returns the host's Debian mirror, or else the one that the image's apt uses."""
        if mirror := debian_mirror():
            return mirror
        with self._builder.runtime.start(self._ref) as sandbox, tempfile.TemporaryDirectory() as folder:
            with tarfile.open(fileobj=io.BytesIO(b"".join(sandbox.get("/etc/apt") or ()))) as archive:
                archive.extractall(folder, filter(tarfile.TarInfo.isfile, archive), filter="data")
            if mirror := debian_mirror(Path(folder, "apt")):
                return mirror
        raise SurroundingsError(
            "there is no Debian mirror to look for packages in", "set ROLECAST_DEBIAN_MIRROR."
        )

    def _build_and_run(self, build: Build, _: ImageResult) -> None:
        builder, variant, progress = build.builder, build.variant, build.log.progress
        state = make_layers(build)
        image = finish(build, state)
        assert image and variant.checkout
        self.installed = {
            file.name for files in state.artifacts.values() for file in files if file.kind == "apt"
        }
        self._ref = self._images.enter_context(
            builder.runtime.loaded(build.cache.store, image, builder.cancelled)
        )
        progress.step_started("configure", "")
        failed = run_on_checkout(
            builder.runtime, self._ref, variant.checkout, variant.commands, builder.cancelled
        )
        self._failure = read_failure(failed.command, failed.output) if failed else None
