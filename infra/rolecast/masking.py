"""Masks secrets in text: those whose values are known, and whatever looks like a credential."""

import base64
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote, unquote

HIDDEN = "***"
#: A secret with fewer bytes turns up in any layer by chance.
SHORTEST = 6
#: The same for one line of a longer secret.
_SHORTEST_LINE = 16
_WORDS = r"token(?!i[sz])|secret|passw(?:or)?d|passphrase|credential|(?:api|access|private|license)[_-]?key"
_NAME = re.compile(rf"{_WORDS}|(?:^|_)(?:auth|pass|pwd|pat|key)(?:_|$)", re.IGNORECASE)
_SHAPES = re.compile(
    "|".join(
        [
            r"(?P<url>://)(?:[^/\s:]{0,200}:[^/\s]{1,500}|[^/\s]{16,500})(?=@)",
            rf"(?P<option>(?:(?:{_WORDS})\w{{0,30}}|[_?&-](?:key|auth|sig|signature))=)(?:\"[^\"]*\"|'[^']*'|[^\s&]+)",
            r"(?P<scheme>\bBearer |Authorization[:=] ?Basic )[\w./+=-]{6,}",
            r"\b(?:gh[pousr]_|github_pat_|glpat-|hf_|xox[abprs]-|pypi-|AKIA|AIza)[\w-]{16,}",
        ]
    ),
    re.IGNORECASE,
)
#: Names such as password_file and apt_key, and values such as "no" or a path, which stand for no password.
_PUBLIC_NAME = re.compile(
    r"_(?:url|file|path|dir|id|type|bits|name|fingerprint|checksum|sha256)s?$"
    r"|(?:^|_)(?:gpg|pgp|apt|rpm|repo|repository|pub|public)_key",
    re.IGNORECASE,
)
_PUBLIC_VALUE = re.compile(
    r".{0,3}|true|false|none|(?:en|dis)abled|https?://\S+|[.~]*(?:/[\w .-]+)+/?|-+BEGIN PGP PUBLIC.*",
    re.IGNORECASE | re.DOTALL,
)


def is_secret(name: str, value: str) -> bool:
    """Returns whether a variable holds a secret, rather than a switch or the path of a file with one."""
    harmless = (
        len(value) < 6 or value.lower() in ("enabled", "disabled") or re.fullmatch(r"(/[\w.-]+)+", value)
    )
    return bool(_NAME.search(name)) and not harmless


def passwords_in(variables: Mapping[Any, Any]) -> list[str]:
    """Returns the values, at any depth, that are passwords or tokens by their names or by their look."""
    found, seen = [], set()
    pending: list[tuple[object, bool]] = [(variables, False)]
    while pending:
        value, is_named = pending.pop()
        if isinstance(value, str | int):
            text = str(value)
            found += [text] * (hide(text) != text or (is_named and not _PUBLIC_VALUE.fullmatch(text)))
        elif (id(value), is_named) not in seen:  # YAML's anchors can repeat a part, or make a circle
            seen.add((id(value), is_named))
            if isinstance(value, list):
                pending += [(item, is_named) for item in value]
            for name, item in value.items() if isinstance(value, Mapping) else ():
                is_meant = is_named or bool(_NAME.search(str(name)))
                pending.append((item, is_meant and not _PUBLIC_NAME.search(str(name))))
    return found


def mask(text: str, values: Iterable[str]) -> str:
    """Replaces each of these values in a text, also where it is spelt as in JSON."""
    for value in sorted(values, key=len, reverse=True):
        text = text.replace(value, HIDDEN).replace(json.dumps(value)[1:-1], HIDDEN)
    return text


def hide(text: str) -> str:
    """Replaces whatever looks like a password or a token."""
    return _SHAPES.sub(
        lambda found: (found["url"] or found["option"] or found["scheme"] or "") + HIDDEN, text
    )


def hide_logins(text: str) -> str:
    """Replaces the user and password in each address."""
    return re.sub(r"(?<=://)(?:[^/\s:]{0,200}:[^/\s]{1,500}|[^/\s]{16,500})(?=@)", HIDDEN, text)


def hide_secrets(document: dict[str, Any], variables: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """Hides the values of secret variables, and whatever looks like a credential, in every text."""
    values = {value for name, value in variables if is_secret(name, value)}

    def visit(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: child if key in ("id", "status") else visit(child) for key, child in node.items()}
        if isinstance(node, list):
            return [visit(child) for child in node]
        return hide(mask(node, values)) if isinstance(node, str) else node

    return dict(visit(document))


class Secrets:
    """A build's secrets, and the forms in which they must never be stored or shown."""

    def __init__(
        self,
        values: Mapping[str, bytes],
        logins: Sequence[str] = (),
        tokens: Sequence[str] = (),
        vault: Sequence[bytes] = (),
        given: Sequence[str] = (),
    ) -> None:
        """`logins` and `tokens` are those in the host's addresses, and `vault` has the vault's passwords.

        `given` are the values of -e with names such as db_password. A role may write those into the
        image, but no log or record may show them.
        """
        self.values = values
        #: Each form that gives a secret away, with words that name the secret. Every layer is searched.
        self.needles = {
            form: f'the secret "{name}"' for name, value in values.items() for form in _forms(value)
        }
        of_host = {form for token in tokens for form in _forms(token.encode())}
        self._passwords = [value.encode(errors="replace") for value in given]
        for login in {spelt.encode() for each in logins for spelt in (each, unquote(each))}:
            # A password may be a common word, so files are searched for it together with its user.
            is_long = len(password := login.partition(b":")[2]) >= SHORTEST
            of_host |= {login + b"@", *(_forms(login) - {login} if is_long else ())} if password else set()
            self._passwords += [password] * is_long
        self.needles |= dict.fromkeys(of_host, "the password or token of the host's proxy, index or mirror")
        #: Secrets that ordinary files could hold by chance. They are sought as whole words, in the text of
        #: the steps that read one.
        self.words = {
            value.strip(): f'the secret "{name}"'
            for name, value in values.items()
            if 0 < len(value.strip()) < SHORTEST
        } | dict.fromkeys(filter(None, map(bytes.strip, vault)), "the vault's password")

    def named_in(self, data: bytes) -> str:
        """Returns the words that name a secret which the data holds, or ""."""
        found = [name for form, name in self.needles.items() if form in data]
        for word, name in self.words.items():
            is_text = len(word) >= _SHORTEST_LINE or b"\0" not in data
            if is_text and word in data and re.search(rb"(?<![^\W_])%b(?![^\W_])" % re.escape(word), data):
                found.append(name)
        return "".join(found[:1])

    def hide(self, text: str) -> str:
        """Returns text to publish: without these secrets, or anything that looks like a credential."""
        return hide(self.mask(text))

    def found_in(self, text: str) -> bool:
        return self.mask(text) != text

    def mask(self, text: str) -> str:
        lines = [line.strip() for value in self.values.values() for line in value.splitlines()]
        forms = {
            *self.needles,
            *self._passwords,
            *self.words,
            *(line for line in lines if len(line) >= _SHORTEST_LINE),
        }
        return mask(text, (form.decode(errors="replace") for form in forms))


def _forms(value: bytes) -> set[bytes]:
    """Returns a secret as it is, in base64, and as a URL, a JSON string or apt's file names spell it."""
    bare = value.strip()
    if len(bare) < SHORTEST:
        return set()
    forms = {bare, quote(bare, safe="").encode(), json.dumps(bare.decode(errors="replace"))[1:-1].encode()}
    escaped = re.sub(rb'[\\|{}\[\]<>"^~_=!@#$%&*]', lambda match: b"%%%02x" % match[0][0], bare)
    forms.add(escaped.replace(b"/", b"_"))
    for offset in range(3):  # base64 spells a text in three ways, depending on what precedes it
        whole_groups = bare[offset:][: (len(bare) - offset) // 3 * 3]
        if len(whole_groups) >= SHORTEST:
            forms.add(base64.b64encode(whole_groups))
    return forms
