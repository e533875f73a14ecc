"""Addresses as they may be shown or stored, and the credentials in them."""

import hashlib
import re

#: A password that was not percent-encoded may hold a slash. A port and an IPv6 address are no password.
_USER = re.compile(r"^([^/]*://)?((?:[^/:@\[]*:(?!\d*/)[^@]*@(?:[^/]*@)?|[^/]*@))")
#: Matches a part of a path or query that looks random, or is called a token or a password.
_TOKEN = re.compile(
    r"""(?x)(?!\d{8}T\d{6}Z$)  # a time in Debian's snapshot archive
    (?: .*(?=[A-Za-z]*\d|[a-z]+[A-Z]|[A-Z]+[a-z]+[A-Z])[A-Za-z0-9]{16}.*
      | .*[0-9a-f]{8}(?:-[0-9a-f]{4}){3}.*
      | (?=.{12}).*(?i:token|secret|passw).*
      | (?=.{20})(?:\D*\d){8}.* )"""
)


def without_secrets(url: str) -> str:
    """Drops the user, the password and the query. Works on malformed addresses too."""
    return re.split(r"[?#]", _USER.sub(r"\1", url), maxsplit=1)[0]


def login_in(url: str) -> str:
    """Returns USER or USER:PASSWORD as an address has it, or ""."""
    found = _USER.match(url)
    return found[2].removesuffix("@") if found else ""


def tokens_in(url: str) -> list[str]:
    """Returns what looks like a token in an address's user name, path and query."""
    rest = _USER.sub(r"\1", url).split("://")[-1].partition("/")[2]
    parts = [login_in(url).partition(":")[0], *re.split(r"[/?&=#]", rest)]
    of_conda = re.findall(r"(?:^|/)t/([^/]{6,})", rest)
    return [*dict.fromkeys([*of_conda, *filter(_TOKEN.fullmatch, parts)])]


def hashed(text: str) -> str:
    """Returns a short hash, which stands in a lock for a part of an address that it must not hold."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]
