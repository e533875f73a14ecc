"""Sends requests to a registry: finds its scheme, logs in, follows redirects and reads its refusals."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import IO, Any, TypeVar
from urllib.parse import urljoin, urlsplit

import requests

from rolecast import masking
from rolecast.net import http
from rolecast.oci.names import HUB, is_loopback
from rolecast.registry.errors import DeniedError, RefusedError, RegistryError
from rolecast.registry.host_config import tls_for
from rolecast.registry.logins import Challenge, Login, logins_for

T = TypeVar("T")

_MOST_REDIRECTS = 10
_DENIED = (401, 403)


class RegistryClient:
    """Sends the requests for one repository, to which its token is bound. Several threads may use it."""

    def __init__(self, host: str, path: str = "", engine_info: Mapping[str, Any] | None = None) -> None:
        """`engine_info` is the answer to `docker info`, which names the engine's insecure registries."""
        self._host, self._path, self._engine_info = host, path, engine_info or {}
        self._tls = http.Tls()
        #: The address of the API, once the registry has answered.
        self._root = ""
        #: How the registry last asked for a login, if it has.
        self._challenge: Challenge | None = None
        #: The Authorization header in use, and the scopes that were asked for with it.
        self._access: tuple[str, frozenset[str]] = ("", frozenset())

    def retrying(self, action: str, attempt: Callable[[], T]) -> T:
        """Returns what `attempt` returns. `action` completes the sentence "cannot ..."."""
        return http.retrying(action, attempt, RegistryError, lambda: bool(self._root))

    def send(
        self,
        method: str,
        location: str,
        expected: Sequence[int],
        headers: Mapping[str, str] | None = None,
        body: IO[bytes] | None = None,
        also_reads: str = "",
    ) -> requests.Response:
        """Makes one attempt, inside `retrying`. The caller closes the response.

        `also_reads` is another repository that the request needs the right to read.
        """
        url = urljoin(self._find_root(), location)
        scopes = {f"repository:{self._path}:{'pull' if method in ('GET', 'HEAD') else 'pull,push'}"}
        scopes |= {f"repository:{also_reads}:pull"} if also_reads else set()
        authorization, granted = self._access
        # Some registries give no challenge for a token whose scope is too small, so we ask in advance.
        if not self._challenge or _merge_scopes(scopes | granted) == granted:
            response = self._follow(method, url, authorization, headers, body)
            if not self._wants_login(response):
                return self._checked(response, expected, Login(), authorization)
            response.close()
        outcome: requests.Response | DeniedError
        for login in logins_for(self._host, self._path):
            try:
                authorization = self._log_in(login, scopes | granted)
            except DeniedError as error:
                outcome = error
                continue
            outcome = self._follow(method, url, authorization, headers, body)
            if not self._wants_login(outcome):
                break
        if isinstance(outcome, DeniedError):
            raise outcome
        return self._checked(outcome, expected, login, authorization)

    def _find_root(self) -> str:
        if self._root:
            return self._root
        self._tls = tls_for(self._host, self._engine_info)
        secure = f"https://{f'registry-1.{HUB}' if self._host == HUB else self._host}/v2/"
        plain = secure.replace("https", "http", 1)
        roots = [plain, secure] if is_loopback(plain) else [secure] if self._tls.verify else [secure, plain]
        for root in roots:
            # A server that wants the other scheme hangs up, or answers 400.
            with (
                suppress(*() if root == roots[-1] else (requests.ConnectionError,)),
                self._request("GET", root, "") as response,
            ):
                if response.status_code != 400 or root == roots[-1]:
                    if response.status_code == 401 and "WWW-Authenticate" in response.headers:
                        # The scope in this challenge, if it has one, is a placeholder.
                        self._challenge = Challenge.parse(response.headers["WWW-Authenticate"]).unscoped()
                    self._root = root
                    break
        return self._root

    def _follow(
        self,
        method: str,
        url: str,
        authorization: str,
        headers: Mapping[str, str] | None,
        body: IO[bytes] | None,
    ) -> requests.Response:
        """Returns the answer at the end of any redirects. Only the registry itself is sent the login."""
        for _ in range(_MOST_REDIRECTS):
            if body:
                body.seek(0)
            sent = authorization if self._is_ours(url) else ""
            response = self._request(method, url, sent, headers=headers, data=body, allow_redirects=False)
            if not response.is_redirect:
                return response
            response.close()
            url = urljoin(url, response.headers["Location"])
        raise requests.TooManyRedirects

    def _wants_login(self, response: requests.Response) -> bool:
        """Returns whether another token or login might change the answer, and notes its challenge."""
        if response.status_code not in _DENIED or not self._is_ours(response.url):
            return False
        header = response.headers.get("WWW-Authenticate", "")
        if header or (response.status_code == 401 and not self._challenge):
            self._challenge = Challenge.parse(header)
        return self._challenge is not None

    def _log_in(self, login: Login, scopes: Collection[str]) -> str:
        """Returns the Authorization header for these scopes, and keeps it for later requests."""
        challenge = self._challenge
        assert challenge
        wanted = _merge_scopes([*scopes, *challenge.parameters.get("scope", "").split()])
        authorization = self._token(challenge, login, wanted) if challenge.scheme == "bearer" else login.basic
        self._access = authorization, wanted
        return authorization

    def _token(self, challenge: Challenge, login: Login, scopes: Collection[str]) -> str:
        realm, service = challenge.parameters.get("realm", ""), challenge.parameters.get("service")
        is_private = not self._tls.verify or (is_loopback(realm) and is_loopback(self._root))
        if not realm.startswith("https://") and not is_private:
            raise RegistryError("its token server does not use HTTPS")
        if login.identity_token:
            grant = {"grant_type": "refresh_token", "refresh_token": login.identity_token}
            form = {"client_id": "rolecast", "service": service, "scope": " ".join(sorted(scopes)), **grant}
            response = self._request("POST", realm, "", data=form, allow_redirects=False)
        else:
            query = {"service": service, "scope": sorted(scopes)}
            response = self._request("GET", realm, login.basic, params=query)
        with self._checked(response, [200], login, login.basic, "its token server"):
            try:
                answer = response.json()
                return "Bearer " + str.strip(answer.get("token") or answer["access_token"])
            except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
                raise RegistryError("its token server sent no token") from None

    def _request(self, method: str, url: str, authorization: str, **more: Any) -> requests.Response:
        def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
            """Sets the header. Without this function, requests would take a login from ~/.netrc."""
            request.headers.update({"Authorization": authorization} if authorization else {})
            return request

        proxies = dict.fromkeys(["http", "https", "all"], "") if is_loopback(url) else None
        return http.request(method, url, self._tls, auth=authorize, proxies=proxies, **more)

    def _checked(
        self,
        response: requests.Response,
        expected: Sequence[int],
        login: Login,
        authorization: str,
        server: str = "the registry",
    ) -> requests.Response:
        """Returns a response with an expected status, and raises the server's own reason for any other."""
        if (status := response.status_code) in expected:
            return response
        with response:
            if server == "the registry" and not self._is_ours(response.url):
                # A storage server's answer may quote the signed address, so it is not shown.
                http.raise_if_transient(response, reason := f"its storage server answered {status}")
                raise RegistryError(reason)
            secrets = [login.password, login.identity_token, authorization.partition(" ")[2]]
            said = masking.mask(_reason(response), [s for s in secrets if len(s) >= masking.SHORTEST])
        reason = f"{server} answered {status}" + (f": {said[:400]!r}" if said else "")
        http.raise_if_transient(response, reason)
        if status in _DENIED:
            raise DeniedError(reason, self._hint(response, login))
        raise RefusedError(reason)

    def _hint(self, denial: requests.Response, login: Login) -> str:
        """Returns what to do about a denial. Logging in helps only if there is no login, or a wrong one."""
        if not self._challenge:
            return ""
        if not login.source:
            return f"run `docker login {self._host}`."
        has_token = denial.request.headers.get("Authorization", "").startswith("Bearer")
        if denial.status_code == 401 and not has_token:
            return (
                f"the login in {login.source} was rejected: correct it, or run `docker login {self._host}`."
            )
        return f"check the repository's name and rules, and the rights of the login in {login.source}."

    def _is_ours(self, url: str) -> bool:
        return _origin(url) == _origin(self._root)


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.scheme, parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")


def _merge_scopes(scopes: Collection[str]) -> frozenset[str]:
    """Merges the scopes that name the same repository."""
    actions: dict[str, set[str]] = {}
    for resource, _, listed in (scope.rpartition(":") for scope in scopes):
        actions.setdefault(resource, set()).update(listed.split(","))
    return frozenset(f"{resource}:{','.join(sorted(each))}" for resource, each in actions.items())


def _reason(response: requests.Response) -> str:
    """Returns the reasons in a refusal: each error's message and detail, or else its plain text."""
    text = next(response.iter_content(1 << 16), b"").decode(errors="replace").strip()
    with suppress(AttributeError, KeyError, RecursionError, TypeError, ValueError):
        parts = [
            part if isinstance(part, str) else json.dumps(part)
            for error in json.loads(text)["errors"]
            for part in (error.get("message") or error.get("code"), error.get("detail"))
            if part
        ]
        return ": ".join(dict.fromkeys(parts))
    return "" if text.startswith("<") else text
