"""Image names: filled in, made into valid tags, and checked."""

import re

from rolecast.errors import UsageError
from rolecast.oci.names import REPOSITORY
from rolecast.spec.templates import Templates

_JINJA = re.compile(r"\{%.*%\}|\{\{.*?\}\}", re.DOTALL)
#: Docker allows 128 characters; the content tag adds 13.
_MAX_TAG = 115


def reference(template: str, templates: Templates, where: str) -> str:
    """Variables in the tag may hold anything: what a tag cannot hold becomes a hyphen."""
    repository, tag = _split(template, _JINJA.sub(lambda match: "x" * len(match[0]), template))
    repository = templates.render(repository, where)
    if tag is None:
        repository, tag = _split(repository, repository)
        return joined(repository, tag or "", where)
    return joined(repository, templates.render(tag, where), where)


def joined(repository: str, tag: str, where: str) -> str:
    if len(repository) > 255 or not REPOSITORY.fullmatch(repository):
        hint = "a name has lower-case letters, digits and . _ - /, as in registry.example/team/dev:tag."
        raise UsageError(f'{where}: "{repository}" is not a valid image name', hint)
    tag = re.sub(r"[^A-Za-z0-9_.-]+", "-", tag).strip("-.") or "latest"
    if len(tag) > _MAX_TAG:
        raise UsageError(f'{where}: the tag "{tag}" is longer than {_MAX_TAG} characters')
    return f"{repository}:{tag}"


def content_reference(ref: str, digest: str) -> str:
    """A tag that only ever names this image."""
    return f"{ref}-{digest.removeprefix('sha256:')[:12]}"


def _split(text: str, outline: str) -> tuple[str, str | None]:
    colon = outline.rfind(":")
    return (text[:colon], text[colon + 1 :]) if colon > outline.rfind("/") else (text, None)
