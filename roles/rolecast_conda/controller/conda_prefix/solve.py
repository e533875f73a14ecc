"""Turns match specs into the records of packages. Nothing but repodata is downloaded here."""

import re
from collections.abc import Callable
from contextlib import suppress

import rattler
from rattler import exceptions

from . import cache
from .host import Network
from .request import Request, RequestError, UnavailableError

#: An image runs on kernels other than the one it was built on, so the solver is told of a fixed, old one.
KERNEL = "4.18"
MOST_ALTERNATIVES = 12


async def records_for(
    request: Request, network: Network, constraints: list[str], locked: list[rattler.RepoDataRecord]
) -> list[rattler.RepoDataRecord]:
    """Solves the request around the locked records, keeping to the constraints if it allows them all."""
    specs = [_match_spec(text, request) for text in request.packages]
    try:
        solver = _Solver(request, network, locked)
        try:
            records = await solver.solve(specs, constraints)
        except exceptions.SolverError:
            if not constraints:
                raise
            records = await solver.solve(specs, [])
    except exceptions.SolverError as error:
        target = f"{request.subdir} with glibc {request.glibc}"
        asked = request.file or ", ".join(request.packages)
        advice = "" if request.file else await solver.alternatives(specs[0])
        advice = advice or f"Packages come only from {', '.join(request.channels)}."
        raise UnavailableError(f"cannot solve {asked} for {target}. {advice}\n{error}") from error
    except (exceptions.GatewayError, exceptions.InvalidChannelError) as error:
        raise RequestError(
            f"cannot read the conda channel {', '.join(request.channels)}: {error}\n"
            "Check the network, the proxy and CA bundle, and the mirror in .condarc or CONDA_CHANNEL_ALIAS."
        ) from error
    needed = _needed(records, request)
    return [r for r in records if r.name.normalized in needed and request.wants_package(r.name.normalized)]


def name_in(spec: str) -> str:
    return re.split(r"[\s=<>!~\[]", spec.strip().rpartition("::")[2])[0].lower()


def _needed(records: list[rattler.RepoDataRecord], request: Request) -> set[str]:
    """Returns the packages' names, less those that are there only for excluded dependencies."""
    depends = {record.name.normalized: set(map(name_in, record.depends)) for record in records}

    def reached(roots: set[str], follows: Callable[[str, str], bool]) -> set[str]:
        found = new = roots
        while new:
            new = {each for name in new for each in depends.get(name, ()) if follows(name, each)} - found
            found = found | new
        return found

    excluded = {e for name in depends for e in depends[name] if not request.wants_dependency(name, e)}
    spare = reached(excluded, lambda *_: True)
    return reached(depends.keys() - spare | set(map(name_in, request.packages)), request.wants_dependency)


class _Solver:
    def __init__(self, request: Request, network: Network, locked: list[rattler.RepoDataRecord]) -> None:
        self._locked = locked
        self._gateway = rattler.Gateway.from_config(network.config, cache.folder("repodata"), network.client)
        self._channels = [network.locate(channel) for channel in request.channels]
        if not request.packages:  # a lock alone is only checked, and needs no repodata
            self._channels = []
        self._platforms = [rattler.Subdir(request.subdir), rattler.Subdir("noarch")]
        self._virtual_packages = _virtual_packages(request)

    async def solve(
        self, specs: list[rattler.MatchSpec], constraints: list[str]
    ) -> list[rattler.RepoDataRecord]:
        return await rattler.solve(
            self._channels,
            [*specs, *(record.name.normalized for record in self._locked)],
            pinned_packages=self._locked,
            gateway=self._gateway,
            platforms=self._platforms,
            constraints=constraints,
            virtual_packages=self._virtual_packages,
        )

    async def alternatives(self, spec: rattler.MatchSpec) -> str:
        """Returns a sentence that lists the versions of a package that solve. A listed one may not."""
        name = name_in(str(spec))
        found = await self._gateway.query(self._channels, self._platforms, [name], recursive=False)
        versions = sorted({record.version for records in found for record in records})
        newest_of_each_series = {tuple(str(version).split(".")[:2]): version for version in versions}
        usable = []
        for version in list(newest_of_each_series.values())[-MOST_ALTERNATIVES:]:
            with suppress(exceptions.SolverError):
                await self.solve([rattler.MatchSpec(f"{name} =={version}")], [])
                usable.append(str(version))
        return f"Versions of {name} that can be installed: {', '.join(usable) or 'none'}."


def _match_spec(text: str, request: Request) -> rattler.MatchSpec:
    """Parses a spec. rattler would ask a channel that it names directly, past the host's mirror."""
    channel, _, rest = text.strip().rpartition("::")
    channel = channel.removesuffix(f"/{request.subdir}").removesuffix("/noarch")
    is_bare = bool(channel) and len(request.channels) == 1
    if (channel and not request.has_channel(channel)) or re.search(r"/|\b(channel|url) *=", rest):
        raise RequestError(
            f'"{text}" names another channel or a file, and packages come only from '
            f"{', '.join(request.channels)}. Give the name of a package that is there."
        )
    try:
        return rattler.MatchSpec(rest if is_bare else text)
    except exceptions.InvalidMatchSpecError as error:
        raise RequestError(f'"{text}" is not a conda match spec, such as python=3.12: {error}') from error


def _virtual_packages(request: Request) -> list[rattler.GenericVirtualPackage]:
    return [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString(build)
        )
        for name, version, build in (
            ("__unix", "0", "0"),
            ("__linux", KERNEL, "0"),
            ("__glibc", request.glibc, "0"),
            ("__archspec", "1", request.machine),
        )
    ]
