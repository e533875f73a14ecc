"""Points the home folder and the tools' caches into a temporary folder. The user's settings still apply."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

#: The variables that name a folder which a tool writes to.
_CACHES = """
    TMPDIR XDG_CACHE_HOME XDG_STATE_HOME XDG_RUNTIME_DIR CCACHE_DIR CCACHE_TEMPDIR SCCACHE_DIR PIP_CACHE_DIR
    UV_CACHE_DIR CARGO_HOME GOCACHE GOTMPDIR TEST_TELEMETRY_DIR CONAN_HOME MPLCONFIGDIR NUMBA_CACHE_DIR
    CUDA_CACHE_PATH
"""
#: The entries of a home folder that hold only what tools wrote.
_CACHES_IN_HOME = (".cache", ".ccache", ".nv", ".triton", ".npm", ".keras")


def redirect_caches(env: Mapping[str, str], folder: str) -> dict[str, str]:
    """Fills `folder`, and returns the variables that send tools there.

    The new home has a link to each entry of the real one, so tools find their settings and installations.
    """
    home = Path(env.get("HOME") or os.path.expanduser("~"))
    new = {name: Path(folder, name.lower()) for name in ("HOME", *_CACHES.split())}
    for path in new.values():
        path.mkdir(mode=0o700)
    with suppress(OSError):
        _link(home, new["HOME"], set(os.listdir(home)).difference(_CACHES_IN_HOME))
    _link(Path(env.get("CARGO_HOME") or home / ".cargo"), new["CARGO_HOME"], ["config.toml", "config"])
    _link(Path(env.get("XDG_CACHE_HOME") or home / ".cache"), new["XDG_CACHE_HOME"], ["bazelisk"])
    config = Path(env.get("XDG_CONFIG_HOME") or home / ".config")
    for place in (Path(env.get("CCACHE_DIR") or home / ".ccache"), config / "ccache"):
        _link(place, new["CCACHE_DIR"], ["ccache.conf"])
    return {name: str(path) for name, path in new.items()} | {
        "PYTHONDONTWRITEBYTECODE": "1",
        "SCCACHE_SERVER_UDS": f"{folder}/sccache",  # not the user's server, which writes to the user's cache
        "RUSTUP_AUTO_INSTALL": "0",
    }


def _link(source: Path, target: Path, names: Iterable[str]) -> None:
    for name in names:
        if os.path.exists(source / name) and not os.path.lexists(target / name):
            (target / name).symlink_to(source.absolute() / name)
