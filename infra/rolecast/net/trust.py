"""The certificates that rolecast trusts, and lends to steps and shells.

They are the system's, and those in every file that one of `BUNDLE_VARIABLES` names.
"""

import os
import ssl
from collections.abc import Iterator
from pathlib import Path

BUNDLE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "GIT_SSL_CAINFO")
#: Where distributions keep the certificates that they trust.
SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)


def named_bundles() -> dict[str, list[str]]:
    """Returns each path that the environment names, with the variables that name it."""
    named: dict[str, list[str]] = {}
    for variable in filter(os.environ.get, BUNDLE_VARIABLES):
        named.setdefault(os.environ[variable], []).append(variable)
    return named


def bundles() -> list[str]:
    """Returns the files of trusted certificates, the named ones first. There is always one."""
    import certifi

    # The OpenSSL of uv's or conda's Python has no file, or one that lacks what the host has added.
    paths = [*named_bundles(), *SYSTEM_BUNDLES, ssl.get_default_verify_paths().openssl_cafile]
    return list(dict.fromkeys(map(os.path.realpath, filter(os.path.isfile, paths)))) or [certifi.where()]


def merged() -> bytes:
    """Returns all of `bundles` as one, for programs that read only one file."""
    return b"\n".join(Path(path).read_bytes() for path in bundles())


def load(context: ssl.SSLContext, path: str) -> str:
    """Adds a file or folder of certificates to a context. Returns what is wrong with it, or ""."""
    try:
        context.load_verify_locations(*((None, path) if os.path.isdir(path) else (path,)))
    except ssl.SSLError:
        return f"{path} holds no valid certificate"
    except OSError as error:
        return f"cannot read {path}: {error.strerror}"
    return ""


def problems() -> Iterator[str]:
    """Yields what is wrong with each named bundle that cannot be used."""
    return filter(None, (load(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), path) for path in named_bundles()))
