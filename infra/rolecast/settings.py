"""Where things are, and the settings that come from the environment."""

import os
from pathlib import Path

import platformdirs

from rolecast.errors import UsageError

_PACKAGE = Path(__file__).resolve().parent

#: Holds roles/, playbooks/ and images/: the checkout in an editable install, else a folder of the wheel.
SHIPPED = _PACKAGE.parents[1] if _PACKAGE.parent.name == "infra" else _PACKAGE / "shipped"

DEFAULT_EPOCH = 946684800


def cache_dir() -> Path:
    return Path(os.environ.get("ROLECAST_CACHE_DIR") or platformdirs.user_cache_dir("rolecast")).resolve()


def ca_bundle() -> str:
    """The file of certificates that the environment names for our own requests, if it names one."""
    names = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
    return next(filter(None, map(os.environ.get, names)), "")


def epoch() -> int:
    """The time to which files in layers are clamped."""
    text = os.environ.get("SOURCE_DATE_EPOCH") or str(DEFAULT_EPOCH)
    if not (text.isascii() and text.isdigit() and len(text) <= 10):
        raise UsageError(f'SOURCE_DATE_EPOCH is "{text}"', "give whole seconds since 1970, or unset it.")
    return int(text)


def connection() -> str:
    """How Ansible reaches the container: "mitogen", or "plain" for one exec per command."""
    name = os.environ.get("ROLECAST_CONNECTION") or "mitogen"
    if name not in ("mitogen", "plain"):
        raise UsageError(f'ROLECAST_CONNECTION is "{name}"', 'give "mitogen" or "plain", or unset it.')
    return name
