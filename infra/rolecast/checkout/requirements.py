"""Reads pip's requirements files."""

import os
import re
from dataclasses import dataclass, field

from packaging.requirements import InvalidRequirement, Requirement

from rolecast.checkout.files import MAX_DEPTH, Files, Found
from rolecast.errors import UsageError

_INCLUDE = re.compile(r"""(-[rc]|--requirement|--constraint)[ \t=]*["']?(?!\w+://)([^\s="'][^"']*)["']?""")
_LOCAL = re.compile(r"(-e|--editable|-f|--find-links)[\s=]*(?![\w+]+://)[^\s=]|[./~]|[^@:;]*/|.*\bfile:")


@dataclass
class RequirementsFile:
    """One file, with the files that its -r lines name."""

    name: str
    #: Its own name, and those of the files that it includes.
    names: set[str] = field(default_factory=set)
    #: The requirements by name or URL, without their options.
    packages: list[Found] = field(default_factory=list)
    #: Lines that name a folder or file of the checkout, such as `-e .`. An image's build does not have them.
    local: list[Found] = field(default_factory=list)
    #: Lines such as --extra-index-url, and -c.
    options: list[Found] = field(default_factory=list)
    has_hashes: bool = False


def read(files: Files, name: str) -> RequirementsFile:
    return _read(files, name, RequirementsFile(name))


def is_installable(text: str) -> bool:
    """Returns whether this is a requirement that pip can meet without the checkout."""
    try:
        url = Requirement(text).url
    except (InvalidRequirement, RecursionError):
        return re.match(r"(\w+\+)?(https?|ssh|git)://\S+$", text) is not None
    return not url or bool(re.match(r"(?!file:)[\w+]+://", url))


def _read(files: Files, name: str, result: RequirementsFile, depth: int = 0) -> RequirementsFile:
    result.names.add(name)
    for found in re.finditer(r"(?m)^(?:[^#\n]*\\\n)*.*", files.text(name) or ""):
        text = re.sub(r"(^|\s)#.*", "", found[0].replace("\\\n", "")).strip()
        if not text:
            continue
        line = Found(text, files.place(name, found.start()))
        if include := _INCLUDE.fullmatch(text):
            other = os.path.normpath(os.path.join(os.path.dirname(name), include[2]))
            if files.text(other) is None:
                raise UsageError(f"{line.place}: there is no {other}", "create it, or remove the line.")
            if include[1] in ("-c", "--constraint"):
                result.options.append(line)
            elif depth >= MAX_DEPTH:
                raise UsageError(f"{line.place}: the requirements files include one another too deeply")
            elif other not in result.names:
                _read(files, other, result, depth + 1)
        elif _LOCAL.match(text) and not re.match(r"--?(i|index|extra)", text):
            result.local.append(line)
        elif text.startswith("-") and not re.match(r"-e|--editable", text):
            result.options.append(line)
        else:
            result.has_hashes |= "--hash" in text
            bare = re.sub(r"^(-e|--editable)[\s=]*|\s--.*", "", text).rstrip()
            result.packages.append(Found(bare, line.place))
    return result
