"""The HTTP session and the retry policy that all of rolecast's own requests use."""

import functools
import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass
from http.cookiejar import DefaultCookiePolicy
from typing import Any, TypeVar

import requests
import requests.adapters
import truststore
import urllib3

from rolecast import __version__
from rolecast.errors import SurroundingsError
from rolecast.net import trust

T = TypeVar("T")

#: Seconds to wait before each further attempt.
PAUSES: tuple[float, ...] = (0.5, 1, 2, 4, 8)
#: Seconds of silence after which an attempt fails. A server may hash an upload for minutes before it answers.
STALL, UPLOAD_STALL = 20.0, 600.0
_LONGEST_PAUSE = 60


class TransientError(Exception):
    """A failure that is worth another attempt."""

    def __init__(self, reason: str, pause: float = 0) -> None:
        super().__init__(reason)
        self.pause = pause


@dataclass(frozen=True)
class Tls:
    """One server's own TLS settings."""

    #: Files of certificates to trust besides the usual ones.
    authorities: tuple[str, ...] = ()
    #: The files of a client certificate and its key.
    client: tuple[str, str] | None = None
    verify: bool = True


def request(method: str, url: str, tls: Tls | None = None, **more: Any) -> requests.Response:
    """Makes one attempt, with the arguments of `requests.request`. The caller closes a GET's response."""
    timeout = UPLOAD_STALL if method == "PUT" else STALL
    more["verify"] = tls or Tls()  # requests hands this to the adapter as it is
    return _session().request(method, url, stream=method == "GET", timeout=timeout, **more)


def raise_if_transient(response: requests.Response, reason: str) -> None:
    if response.status_code in (408, 429) or response.status_code >= 500:
        asked = response.headers.get("Retry-After", "")
        raise TransientError(reason, int(asked) if asked.isdecimal() else 0)


def retrying(
    action: str,
    attempt: Callable[[], T],
    kind: type[SurroundingsError] = SurroundingsError,
    has_answered: Callable[[], bool] = lambda: True,
) -> T:
    """Returns what `attempt` returns, calling it again after each transient failure.

    Errors begin "cannot ACTION", and those of the network have the type `kind`.
    A server that never answered gets only two attempts.
    """
    failures = 0
    while True:
        try:
            try:
                return attempt()
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                raise _translated(error, kind) from None
        except TransientError as error:
            if failures >= (len(PAUSES) if has_answered() else 1):
                hint = "check the address, the network and the proxy variables."
                raise kind(f"cannot {action}: {error} ({failures + 1} attempts)", hint) from None
            time.sleep(min(max(PAUSES[failures], error.pause), _LONGEST_PAUSE))
            failures += 1
        except SurroundingsError as error:
            raise type(error)(f"cannot {action}: {error.message}", error.hint) from None


def _translated(error: Exception, kind: type[SurroundingsError]) -> Exception:
    """Returns our own error for a library's, whose message quotes addresses that may hold secrets."""
    causes: list[BaseException] = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    if untrusted := [cause for cause in causes if isinstance(cause, ssl.SSLCertVerificationError)]:
        return kind(
            "; ".join([f"its certificate is not trusted ({untrusted[0].verify_message})", *trust.problems()]),
            "point SSL_CERT_FILE at a bundle that holds the authority which signed it.",
        )
    if isinstance(error, requests.TooManyRedirects):
        return kind("the server redirects without end")
    if isinstance(error, ValueError):
        return kind("its address, or the proxy's, is not a valid http or https one")
    if any(isinstance(cause, TimeoutError) for cause in causes):
        return TransientError("no answer in time")
    reason = getattr(causes[-1], "strerror", None) or "the transfer was cut short"
    return TransientError(f"proxy: {reason}" if isinstance(error, requests.exceptions.ProxyError) else reason)


@functools.cache
def _session() -> requests.Session:
    """Returns the session. It keeps no cookies: Harbor refuses a write that carries its own."""
    session = requests.Session()
    session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))
    session.headers.update({"User-Agent": f"rolecast/{__version__}", "Accept-Encoding": "identity"})
    session.mount("http://", requests.adapters.HTTPAdapter(pool_maxsize=32))
    session.mount("https://", _TlsAdapter(pool_maxsize=32))
    return session


class _TlsAdapter(requests.adapters.HTTPAdapter):
    """Connects with our certificates in place of those that requests would choose."""

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, pool = super().build_connection_pool_key_attributes(request, verify.verify)
        return host, {**pool, "ssl_context": _context(verify, *trust.named_bundles(), *trust.bundles())}

    def cert_verify(self, conn: Any, url: Any, verify: Any, cert: Any) -> None:
        """Does nothing, since the SSL context already holds the certificates."""


@functools.cache
def _context(tls: Tls, *bundles: str) -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # it also knows macOS's keychain
    for path in dict.fromkeys(bundles):
        trust.load(context, path)  # one that is broken is named if a server then cannot be trusted
    for problem in filter(None, (trust.load(context, path) for path in tls.authorities)):
        raise SurroundingsError(problem, "put a certificate in PEM format there, or remove the file.")
    if tls.client:
        try:
            context.load_cert_chain(*tls.client, password="")
        except OSError:
            hint = "it and its key must be readable, in PEM format, and without a passphrase."
            raise SurroundingsError(f"cannot use the client certificate {tls.client[0]}", hint) from None
    if not tls.verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    return context
