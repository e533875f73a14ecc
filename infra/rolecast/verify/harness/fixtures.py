"""The fixtures `host` and `image`, and the marks `each`, `when` and `needs`, for checks and users' tests."""

import functools
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from typing import TypeVar, cast

import pytest
from testinfra.host import Host

from rolecast.errors import SurroundingsError, UsageError
from rolecast.runtime import Sandbox, SandboxHost
from rolecast.verify.harness.backend import host_for
from rolecast.verify.harness.emulation import is_emulated
from rolecast.verify.harness.executor import SCRATCH
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.options import Options

#: A user's test may run a whole build in one command.
_HOST_TIMEOUT_FACTOR = 10
_FIXTURES = pytest.StashKey["Fixtures"]()

Check = TypeVar("Check", bound=Callable[..., None])


def each(argument: str, cases: Callable[[ImageUnderTest], Iterable[object]]) -> pytest.MarkDecorator:
    """Runs a check once for each value of `cases(image)`. A value is named by its `id`, or its text."""
    return pytest.mark.rolecast_each(argument, cases)


def when(applies: Callable[[ImageUnderTest], object]) -> pytest.MarkDecorator:
    """Runs a check only if `applies(image)` is true. Otherwise the report does not list it."""
    return pytest.mark.rolecast_when.with_args(applies)


def needs(*tools: str) -> pytest.MarkDecorator:
    """Runs a check only if all of these tools start."""
    return when(lambda image: image.has(*tools))


def image_only(check: Check) -> Check:
    """Leaves a check out on the machine itself: it needs another user, or judges how an image was made."""
    return cast(Check, when(lambda image: not image.is_host)(check))


@pytest.fixture(scope="session")
def image(pytestconfig: pytest.Config) -> ImageUnderTest:
    """Returns the image under test, in the container that the shipped checks share."""
    return pytestconfig.stash[_FIXTURES].image


@pytest.fixture(scope="session")
def host(pytestconfig: pytest.Config) -> Host:
    """Returns testinfra's host: a separate container with no network, entered as the image's user."""
    return pytestconfig.stash[_FIXTURES].start_host()


class Fixtures:
    """A pytest plugin for one image. Containers are started when they are first needed."""

    def __init__(self, runtime: SandboxHost, reference: str, options: Options) -> None:
        self.runtime = runtime
        self._info = self.runtime.require(reference)
        self._options = options
        self._containers = ExitStack()

    def close(self) -> None:
        self._containers.close()

    @functools.cached_property
    def image(self) -> ImageUnderTest:
        try:
            emulated = is_emulated(self._info.platform, self.runtime.platform)
            found = ImageUnderTest(self._start(volumes={SCRATCH: ""}), self._info, self._options, emulated)
            return self._containers.enter_context(closing(found))
        except SurroundingsError as error:
            if self._info.platform != self.runtime.platform:
                hint = f"it is for {self._info.platform}: verify it there, or install QEMU's binfmt handlers."
                raise SurroundingsError(f"the image does not start: {error.message}", hint) from error
            if "/bin/sh" in error.message:
                raise UsageError("the image has no /bin/sh", "the checks need a POSIX shell.") from error
            raise

    def start_host(self) -> Host:
        user = self._info.config.get("User") or "0:0"
        return host_for(self._start(), self._info.id, user, self._options.timeout * _HOST_TIMEOUT_FACTOR)

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[_FIXTURES] = self
        config.pluginmanager.register(sys.modules[__name__])
        config.addinivalue_line(
            "markers", "rolecast_each(argument, cases): see rolecast.verify.harness.fixtures"
        )
        config.addinivalue_line("markers", "rolecast_when(applies): see rolecast.verify.harness.fixtures")

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        applies = self.applies(metafunc.definition)
        for mark in metafunc.definition.iter_markers("rolecast_each"):
            argument, cases = mark.args
            found = list(cases(self.image)) if applies else []
            absent = [pytest.param(None, marks=when(lambda _: False))]
            metafunc.parametrize(argument, found or absent, ids=lambda case: str(getattr(case, "id", case)))

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = filter(self.applies, items)

    def applies(self, item: pytest.Item) -> bool:
        """Returns whether the image meets every `when` of a test. Its module's are asked first."""
        marks = (mark for node in item.listchain() for mark in node.own_markers)
        return all(mark.args[0](self.image) for mark in marks if mark.name == "rolecast_when")

    def _start(self, volumes: dict[str, str] | None = None) -> Sandbox:
        options = self._options
        container = self.runtime.start(
            self._info.id, volumes=volumes, devices=options.devices, gpus=options.gpus
        )
        return self._containers.enter_context(container)
