"""The pytest plugin. Unless --rolecast-image is given, it adds that option and does nothing else."""

import pytest

from rolecast.verify.options import Options


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("rolecast").addoption(
        "--rolecast-image", metavar="IMAGE", help="make testinfra's `host` a container of this image"
    )


def pytest_configure(config: pytest.Config) -> None:
    if reference := config.getoption("rolecast_image"):
        from rolecast.errors import RolecastError
        from rolecast.runtime import open_runtime
        from rolecast.verify.harness.fixtures import Fixtures

        try:
            fixtures = Fixtures(open_runtime(), reference, Options())
        except RolecastError as error:
            raise pytest.UsageError(f"{error.message}; {error.hint}") from error
        config.add_cleanup(fixtures.close)
        config.pluginmanager.register(fixtures)
