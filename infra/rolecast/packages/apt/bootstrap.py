"""Makes the Debian base from a mirror's packages, with no registry, root or tool of the host."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rolecast import settings
from rolecast.cache import downloads
from rolecast.errors import SurroundingsError
from rolecast.net.urls import without_secrets
from rolecast.oci.image import Image
from rolecast.oci.store import Store
from rolecast.oci.tars import END, member, tar_of
from rolecast.packages.apt.catalog import Catalog
from rolecast.packages.apt.mirror import Mirror
from rolecast.packages.apt.resolve import Selection
from rolecast.packages.apt.seed import control_of, inflate, seed_layer
from rolecast.provides import DEFAULT_PATH
from rolecast.runtime import Runtime, Sandbox
from rolecast.runtime.layers import whole_filesystem

_SCRIPT = Path(__file__).parent / "data" / "bootstrap.sh"
SLIMMER = settings.SHIPPED / "roles/rolecast_apt/library/rolecast_apt_slim.py"
#: A volume, and so no part of the image.
_WORK = "/rolecast-bootstrap"
_CONFIG = {"Env": [f"PATH={DEFAULT_PATH}"], "Cmd": ["bash"]}

Progress = Callable[[str], None]


def install(
    runtime: Runtime,
    store: Store,
    mirror: Mirror,
    selection: Selection,
    platform: str,
    epoch: int,
    progress: Progress,
    slim: bool = True,
) -> Image:
    """Returns a base with exactly these packages. If they are all in the cache, the mirror is not asked."""
    packages = sorted(selection.packages, key=lambda package: package.name)
    progress(f"fetching {len(packages)} packages ({sum(package.size for package in packages) / 1e6:.0f} MB)")
    paths = downloads.fetch([package.download(mirror) for package in packages])
    debs = {package.name: path for package, path in zip(packages, paths, strict=True)}

    progress("unpacking the essential packages")
    first, empty = _first_round(debs), Image(platform, epoch, config=_CONFIG)
    texts = {
        "bootstrap.sh": _SCRIPT.read_bytes(),
        "debian.sources": apt_sources(mirror, selection.suites).encode(),
        **({"slim.py": SLIMMER.read_bytes()} if slim else {}),
    }
    with (
        tempfile.TemporaryDirectory(prefix="partial-", dir=settings.cache_dir()) as folder,
        ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool,
    ):
        # Each package is inflated once, here, so that neither the seed nor dpkg has to.
        plain = {n: pool.submit(inflate, debs[n], Path(folder, n)) for n in dict.fromkeys([*first, *debs])}
        scratch = Store(Path(folder))
        seed = empty.with_layer(scratch.add(seed_layer(plain[name].result() for name in first)), "seed")
        with runtime.loaded(scratch, seed) as ref, _start(runtime, ref, platform) as container:
            progress(f"installing {len(packages)} packages")
            container.put(_WORK, tar_of(texts))
            container.put(
                _WORK,
                _archive((f"{'first' if n in first else 'rest'}/{n}.deb", plain[n].result()) for n in debs),
            )
            _run_script(container, epoch)
            progress("writing the layer")
            layer = whole_filesystem(container, store, epoch)
    return empty.with_layer(layer, f"debian {selection.suites[0]}")


def apt_sources(mirror: Mirror, suites: tuple[str, ...]) -> str:
    """Returns the text of the image's debian.sources."""
    by_url: dict[str, list[str]] = {}
    for suite in suites:
        by_url.setdefault(without_secrets(mirror.url_of(suite)), []).append(suite)
    return "\n".join(
        f"Types: deb\nURIs: {url}\nSuites: {' '.join(names)}\nComponents: main\n"
        "Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg\n"
        + ("" if mirror.check_valid_until else "Check-Valid-Until: no\n")
        for url, names in by_url.items()
    )


def _first_round(debs: Mapping[str, Path]) -> list[str]:
    """Returns the packages that must be there before apt can install the rest."""
    catalog = Catalog()
    for path in debs.values():
        catalog.add(control_of(path))
    return list(catalog.closure([*catalog.having("\nEssential: yes"), "apt"]))


def _archive(files: Iterable[tuple[str, Path]]) -> Iterator[bytes]:
    for name, path in files:
        yield from member(name, path.stat().st_size, [path.read_bytes()])
    yield END


def _start(runtime: Runtime, ref: str, platform: str) -> Sandbox:
    container = None
    try:
        container = runtime.start(ref, volumes={_WORK: ""})
        if platform.startswith(runtime.platform) or container.run(["true"]).status == 0:
            return container
    except SurroundingsError:
        if platform.startswith(runtime.platform):
            raise
    if container:
        container.close()
    raise SurroundingsError(
        f"the engine, which runs on {runtime.platform}, cannot run programs for {platform}",
        "give its machine an emulator (qemu-user-static), or point DOCKER_HOST at a native engine.",
    )


def _run_script(container: Sandbox, epoch: int) -> None:
    result = container.run(["sh", "bootstrap.sh"], env={"SOURCE_DATE_EPOCH": str(epoch)}, workdir=_WORK)
    if result.status:
        last_lines = "\n".join(result.output.splitlines()[-25:])
        raise SurroundingsError(f"the packages of the Debian base could not be installed:\n{last_lines}")
