"""The pytest plugin. Unless --rolecast-image or --rolecast-host is given, it only adds these options."""

import os

import pytest

from rolecast.verify.options import Options


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("rolecast").addoption
    add("--rolecast-image", metavar="IMAGE", help="make testinfra's `host` a container of this image")
    add("--rolecast-host", action="store_true", help="make it this machine, as `rolecast verify --host` does")


def pytest_configure(config: pytest.Config) -> None:
    reference, on_host = config.getoption("rolecast_image"), config.getoption("rolecast_host")
    if reference and on_host:
        raise pytest.UsageError("give either --rolecast-image or --rolecast-host")
    if reference or on_host:
        from rolecast.errors import RolecastError
        from rolecast.runtime import open_runtime
        from rolecast.runtime.host.runtime import HOST, HostRuntime
        from rolecast.verify.harness.fixtures import Fixtures

        try:
            runtime = HostRuntime(os.environ) if on_host else open_runtime()
            fixtures = Fixtures(runtime, reference or HOST, Options())
        except RolecastError as error:
            raise pytest.UsageError(f"{error.message}; {error.hint}") from error
        config.add_cleanup(fixtures.close)
        config.pluginmanager.register(fixtures)
