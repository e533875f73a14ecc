"""A checkout, read once."""

from collections.abc import Callable
from pathlib import Path

from rolecast.checkout import bazel, cmake
from rolecast.checkout.bazelrc import Bazelrc
from rolecast.checkout.files import Files
from rolecast.checkout.python import PythonNeeds
from rolecast.checkout.versions import numbers

#: A checkout with one of these at its root is more than Python, and can be built without Bazel.
COMPILED_BUILDS = ("CMakeLists.txt", "meson.build", "configure.ac", "configure.in", "Cargo.toml", "go.mod")
#: Each shows that a folder is the root of a checkout.
_ROOT_FILES = (
    *COMPILED_BUILDS,
    *("configure", "Makefile", "package.json", "requirements.txt", "pixi.toml", "environment.yml"),
)


class Project:
    """What the files say that checks compare with an image. Raises a UsageError if one is malformed."""

    def __init__(self, root: Path) -> None:
        self.files = files = Files(root)
        self.bazel_version = bazel.wanted_version(files)
        self.workspace_file = bazel.workspace_file(files)
        self.registered_toolchain = bazel.registered_toolchain(files)
        Bazelrc(files)  # with no version it reads every conditional import, which the digest must cover
        self.cmake = cmake.read(files)
        self.python = PythonNeeds(files, self.cmake)
        if not files.found_any and (other := files.first(*_ROOT_FILES)):
            files.text(other)
        #: A hash of every file that a check reads of this checkout, with whichever image.
        self.digest = files.digest()

    def bazelrc_for(self, read_image: Callable[[str], bytes | None] | None, version: str = "") -> Bazelrc:
        """Returns the bazelrc files as Bazel reads them in an image. `version` defaults to the checkout's."""
        wanted = self.bazel_version.value.rpartition("/")[2] if self.bazel_version else ""
        return Bazelrc(self.files, version or (wanted if numbers(wanted) else ""), read_image)
