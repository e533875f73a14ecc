"""Installs packages into a folder on the controller, as they are to be in the target's prefix."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

import rattler
from rattler.exceptions import InstallerError

from . import cache
from .guard import Guard
from .host import Network
from .request import Request, RequestError


async def install(
    records: list[rattler.RepoDataRecord],
    folder: Path,
    request: Request,
    network: Network,
    refuse: Callable[[str], None],
) -> None:
    """Fills the folder. Its files are hard links into the cache, so they must never be edited."""
    packages = cache.folder("packages", request.subdir)
    unpacked = {r.name.normalized: packages / f"{r.name.normalized}-{r.version}-{r.build}" for r in records}
    try:
        await rattler.install(
            records,
            folder,
            alternative_target_prefix=request.prefix,
            platform=rattler.Subdir(request.subdir),
            cache_dir=packages,
            reporter=Guard(unpacked, request, refuse),  # type: ignore[abstract]  # it needs only one event
            client=network.client,
            config=network.config,
            execute_link_scripts=False,
            show_progress=False,
        )
    except InstallerError as error:
        raise RequestError(f"cannot install the conda packages of {request.prefix}: {error}") from error
    shutil.rmtree(folder / "__clobbers__", ignore_errors=True)
    (folder / "CACHEDIR.TAG").unlink(missing_ok=True)
    for path in (folder / "conda-meta").glob("*.json"):
        _rewrite_record(path, request)


def _rewrite_record(path: Path, request: Request) -> None:
    """Keeps what the package says of itself. rattler's record names the mirror and the cache."""
    installed = json.loads(path.read_bytes())
    record = json.loads(Path(installed["extracted_package_dir"], "info", "index.json").read_bytes())
    record |= {key: installed[key] for key in ("fn", "sha256", "subdir") if key in installed}
    record["files"] = sorted(filter(request.wants_path, installed["files"]))
    path.write_text(json.dumps(record, indent=1, sort_keys=True) + "\n")
