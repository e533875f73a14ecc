"""What steps get from the host: its certificates, proxy and indexes. None of it reaches a layer."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from rolecast.net import trust
from rolecast.net.trust import BUNDLE_VARIABLES
from rolecast.packages.apt.mirror import debian_mirror
from rolecast.packages.manager import BUNDLE
from rolecast.packages.managers import MANAGERS
from rolecast.packages.pip import pip_settings

_PROXIES = [f"{scheme}_proxy" for scheme in ("http", "https", "ftp", "all", "no")]


def environment(epoch: int, user: str = "root") -> dict[str, str]:
    """Returns the variables that each of a user's commands gets during a step."""
    own = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0", "SOURCE_DATE_EPOCH": str(epoch)}
    of_managers = {
        name: value for each in MANAGERS.values() for name, value in each.environment(user).items()
    }
    return proxies() | dict.fromkeys(BUNDLE_VARIABLES, BUNDLE) | own | of_managers


def files(python: str | None) -> dict[str, bytes]:
    """Returns the certificates, and each package manager's settings, by their paths under WORK."""
    of_managers = {path: data for each in MANAGERS.values() for path, data in each.files(python).items()}
    return {"ca.pem": trust.merged(), **of_managers, **dict(_lent_libraries())}


def image_bundles(env: Mapping[str, str]) -> list[str]:
    """Returns the files in which an image with this environment may keep the certificates that it trusts."""
    return list(dict.fromkeys([*trust.SYSTEM_BUNDLES, *filter(None, map(env.get, BUNDLE_VARIABLES))]))


def addresses() -> list[str]:
    """Returns the addresses of the host's proxies, indexes, mirrors and channels, with their credentials."""
    mirror, prefixes = debian_mirror(), ("CONDA_", "MAMBA_", "UV_", "ROLECAST_")
    texts = [*pip_settings().values(), *((mirror.url, mirror.security_url) if mirror else ())]
    texts += [value for name, value in os.environ.items() if name.startswith(prefixes)]
    for path in (os.environ.get("CONDARC", "~/.condarc"), "~/.mambarc"):
        with suppress(OSError):
            texts.append(Path(os.path.expanduser(path)).read_text(errors="replace"))
    return [*proxies().values(), *re.findall(r"""\w+://[^\s"',]+|\S+:\S+@\S+""", " ".join(texts))]


def proxies() -> dict[str, str]:
    """Returns the proxy variables in both spellings: the environment's, or else those that Docker sets."""
    of_docker: dict[str, str] = {}
    config = Path(os.environ.get("DOCKER_CONFIG") or os.path.expanduser("~/.docker"), "config.json")
    with suppress(AttributeError, KeyError, OSError, RecursionError, TypeError, ValueError):
        by_engine = json.loads(config.read_bytes())["proxies"]
        settings = by_engine.get(os.environ.get("DOCKER_HOST")) or by_engine["default"]
        of_docker = {key.replace("Proxy", "_proxy"): str(value) for key, value in settings.items()}
    return {
        spelling: value
        for name in _PROXIES
        if (value := os.environ.get(name) or os.environ.get(name.upper()) or of_docker.get(name))
        for spelling in (name, name.upper())
    }


def _lent_libraries() -> Iterator[tuple[str, bytes]]:
    """Yields the files of `packaging`, which Ansible's pip module needs and a bare Python lacks."""
    import packaging

    for file in Path(packaging.__file__).parent.glob("*.py"):
        yield f"lent/packaging/{file.name}", file.read_bytes()
