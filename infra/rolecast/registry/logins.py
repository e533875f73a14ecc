"""The logins that Docker, Podman and GitLab's runner keep, and the challenge with which a registry asks."""

import base64
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rolecast.errors import SurroundingsError
from rolecast.oci.names import HUB
from rolecast.registry.host_config import docker_folder, parse_settings, read_settings, user_folder

#: The name under which Docker keeps the login to Docker Hub.
_HUB_SERVER = f"https://index.{HUB}/v1/"


@dataclass(frozen=True, repr=False)
class Login:
    user: str = ""
    password: str = ""
    #: Replaces the user and the password at a token server that speaks OAuth 2.
    identity_token: str = ""
    #: The file or variable that holds it. Empty for the anonymous login.
    source: str = field(default="", compare=False)

    @property
    def basic(self) -> str:
        """The value of an Authorization header, or "" without a password."""
        pair = f"{self.user}:{self.password}"
        return f"Basic {base64.b64encode(pair.encode()).decode()}" if self.password else ""


def logins_for(host: str, path: str = "") -> Iterator[Login]:
    """Yields each login for a repository in the order to try them, or else the anonymous one."""
    seen = {Login()}
    for source, settings in _sources():
        try:
            login = _from_helper(settings, host) or _from_entries(settings, f"{host}/{path}/")
        except (AttributeError, TypeError, ValueError):
            hint = 'write it as {"auths": {"HOST": {"auth": "USER:PASSWORD in base64"}}}.'
            raise SurroundingsError(f"the login for {host} in {source} is malformed", hint) from None
        if login not in seen:
            seen.add(login)
            yield replace(login, source=source)
    if len(seen) == 1:
        yield Login()


def _sources() -> Iterator[tuple[str, Mapping[str, Any]]]:
    if chosen := os.environ.get("REGISTRY_AUTH_FILE"):
        yield chosen, read_settings(Path(chosen))
    yield str(docker := docker_folder() / "config.json"), read_settings(docker)
    if text := os.environ.get("DOCKER_AUTH_CONFIG"):
        yield "DOCKER_AUTH_CONFIG", parse_settings(os.fsencode(text), "DOCKER_AUTH_CONFIG")
    running = os.environ.get("XDG_RUNTIME_DIR")
    first = Path(running, "containers") if running else Path(f"/run/containers/{os.getuid()}")
    for folder in (first, user_folder() / "containers"):
        yield str(folder / "auth.json"), read_settings(folder / "auth.json")
    yield "~/.dockercfg", {"auths": read_settings(Path(os.path.expanduser("~/.dockercfg")))}


def _from_helper(settings: Mapping[str, Any], host: str) -> Login | None:
    helpers = {_normal(name): helper for name, helper in (settings.get("credHelpers") or {}).items()}
    if not (helper := helpers.get(f"{host}/") or settings.get("credsStore")):
        return None
    import docker.credentials

    try:
        found = docker.credentials.Store(helper).get(_HUB_SERVER if host == HUB else host)
    except docker.credentials.CredentialsNotFound:
        return None
    except (docker.credentials.StoreError, KeyError, ValueError) as error:
        raise SurroundingsError(
            f"cannot get the login for {host} from docker-credential-{helper}: {error}",
            "check that this credential helper is on PATH, and works.",
        ) from error
    if found["Username"] == "<token>":
        return Login(identity_token=found["Secret"])
    return Login(found["Username"], found["Secret"])


def _from_entries(settings: Mapping[str, Any], repository: str) -> Login:
    """Returns the login under the longest name that fits. Podman's names may include a namespace."""
    entries = {_normal(name): entry for name, entry in (settings.get("auths") or {}).items() if entry}
    if not (fitting := [name for name in entries if repository.startswith(name)]):
        return Login()
    entry = {key.lower(): value for key, value in entries[max(fitting, key=len)].items()}
    user, password = entry.get("username", ""), entry.get("password", "")
    if entry.get("auth"):
        user, password = base64.b64decode(entry["auth"]).decode().split(":", 1)
    return Login(user, password.rstrip("\r\n"), entry.get("identitytoken") or "")


def _normal(name: str) -> str:
    """Returns the name of a login as "HOST/" or "HOST/NAMESPACE/". The path of a URL is no namespace."""
    name = re.sub(r"^https?://([^/]*).*", r"\1", name).rstrip("/") + "/"
    return re.sub(rf"^(index|registry-1)\.(?={re.escape(HUB)}/)", "", name)


@dataclass(frozen=True)
class Challenge:
    scheme: str
    parameters: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, header: str) -> "Challenge":
        """Parses a WWW-Authenticate header. If it has several challenges, Bearer is taken."""
        if not (bearer := re.search(r"(?:^|,)\s*bearer\s+(.*)", header, re.IGNORECASE)):
            return cls(header.partition(" ")[0].lower())
        pairs = re.findall(r'(\w+)\s*=\s*(?:"([^"]*)"|([^\s,]*))', bearer[1])
        return cls("bearer", {key.lower(): quoted or bare for key, quoted, bare in reversed(pairs)})

    def unscoped(self) -> "Challenge":
        return replace(self, parameters=self.parameters | {"scope": ""})
