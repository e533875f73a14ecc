"""Reads a spec's `caches`: the folders that are kept from build to build, and out of the layers."""

import posixpath
import re

from rolecast.errors import UsageError
from rolecast.spec.target import Target
from rolecast.spec.templates import Templates

MAX_CACHES = 64
#: A cache hides what the image has in its place, and steps cannot do without these.
_SYSTEM_FOLDER = re.compile(
    r"/(home(/[^/]+)?|opt|root|run|tmp|usr(/(bin|include|lib\w*|local(/(s?bin|lib))?|sbin|share))?"
    r"|var(/(cache|lib|log|run|tmp))?"
    r"|(s?bin|dev|etc|lib(32|64)?|proc|run/secrets|sys|var/lib/(dpkg|rpm))(/.*)?)?"
)
_OF_APT = re.compile(r"/var/(cache|lib)/apt(/.*)?")


def cache_folders(target: Target, templates: Templates) -> list[str]:
    """Returns the folders in order, without those that lie in another."""
    if len(target.spec.caches) > MAX_CACHES:
        raise UsageError(f"{target.document.where(['caches'])}: more than {MAX_CACHES} caches")
    folders = set()
    for number, template in enumerate(target.spec.caches):
        text = templates.render(template, where := target.document.where(["caches", number]))
        if not text.startswith("/") or "\0" in text:
            raise UsageError(
                f'{where}: "{text}" is not an absolute folder', "write it as in /root/.cache/ccache."
            )
        if _OF_APT.fullmatch(folder := posixpath.normpath("/" + text.lstrip("/"))):
            raise UsageError(
                f"{where}: {folder} cannot be a cache", "leave it out: apt's downloads are kept anyway."
            )
        if _SYSTEM_FOLDER.fullmatch(folder):
            hint = "name a tool's own folder, such as /root/.cache/ccache."
            raise UsageError(f"{where}: {folder} cannot be a cache, since steps need what it holds", hint)
        folders.add(folder)
    return sorted(each for each in folders if not any(each.startswith(f"{other}/") for other in folders))
