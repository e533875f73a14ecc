#!/usr/bin/python
"""Deletes the documents, translations and unused programs of Debian packages that were just installed.

It takes them out of dpkg's lists too, so `dpkg --verify` passes, and reinstalling a package brings them back.
rolecast also imports this file to make its Debian base, where there is no Ansible.
"""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

SPARE = re.compile(
    r"/usr/share/(doc|info|man)/.+|/usr/share/locale/.+\.mo"
    r"|/usr/bin/[^/]*lto-dump[^/]*|/usr/(bin|lib/llvm-\d+/bin)/c-index-test[^/]*"
)
LICENCE = re.compile(r"/usr/share/doc/.*/.*(copyright|copying|licen[cs]e|notice|authors|patents).*", re.I)
#: find_package(LLVM) fails if one of these programs is missing, so a script takes its place.
REPLACED = re.compile(r"/usr/lib/llvm-\d+/bin/llvm-exegesis")
SCRIPT = (
    "#!/bin/sh\necho '{0} is left out of this image. Run: apt-get install --reinstall {1}' >&2\nexit 127\n"
)
#: Packages that are installed for their documents or translations.
WHOLE = re.compile(r".*-(doc|docs|man|l10n|locales)|manpages.*|language-pack-.*")
#: With one of these programs, the image has a use for the files in its folder.
READERS = {"/usr/share/man/": ("man-db", "mandoc"), "/usr/share/info/": ("info",)}


def slim(packages: Collection[str] | None = None, root: str = "") -> bool:
    """Slims these packages, or all. Returns whether any had something to spare."""
    info = Path(f"{root}/var/lib/dpkg/info")
    lists = {
        file: os.fsdecode(file.read_bytes()).split("\n")
        for file in info.glob("*.list")
        if (packages is None or file.stem in packages or name_of(file) in packages)
        and not WHOLE.fullmatch(name_of(file))
    }
    read = tuple(
        folder for folder, names in READERS.items() if any((info / f"{n}.list").exists() for n in names)
    )
    listed = {path for paths in lists.values() for path in paths}
    # The folders stay, since other packages' scripts put links in them.
    spare = {
        path
        for path in filter(SPARE.fullmatch, listed)
        if not (LICENCE.fullmatch(path) or path.startswith(read) or os.path.isdir(root + path))
    }
    alternatives = [f"/etc/alternatives/{link.name}" for link in Path(f"{root}/etc/alternatives").glob("*")]
    spare -= set(link_targets([*(listed - spare), *alternatives], root))
    return any([slim_package(file, paths, spare, root) for file, paths in lists.items()])  # noqa: C419


def name_of(file: Path) -> str:
    return file.stem.partition(":")[0]


def link_targets(paths: Iterable[str], root: str) -> Iterator[str]:
    """Yields every path that the symbolic links among these lead to or through."""
    for path in paths:
        for _ in range(8):
            if not os.path.islink(root + path):
                break
            folder = os.path.realpath(root + os.path.dirname(path))[len(root) :]
            path = os.path.normpath(os.path.join(folder, os.readlink(root + path)))
            yield path


def slim_package(file: Path, paths: list[str], spare: set[str], root: str) -> bool:
    """Deletes or replaces a package's spare files, and mends its list, which is `file`, and its checksums."""
    sums: dict[str, str | None] = {path: None for path in paths if path in spare}
    for path in filter(os.path.lexists, (root + path for path in sums)):
        os.unlink(path)
    for path in filter(REPLACED.fullmatch, paths):
        script = SCRIPT.format(os.path.basename(path), name_of(file)).encode()
        if os.path.isfile(root + path) and os.path.getsize(root + path) > len(script):
            Path(root + path).write_bytes(script)
            sums[path] = hashlib.md5(script).hexdigest()
    if sums:
        file.write_bytes(os.fsencode("\n".join(path for path in paths if path not in spare)))
    if sums and (checksums := file.with_suffix(".md5sums")).exists():
        rows = (line.partition("  ") for line in os.fsdecode(checksums.read_bytes()).split("\n") if line)
        now = ((sums.get(f"/{name}", old), name) for old, _, name in rows)
        checksums.write_bytes(os.fsencode("".join(f"{new}  {name}\n" for new, name in now if new)))
    return bool(sums)


def is_container() -> bool:
    """Returns False on a machine, where people read manuals and nobody downloads the disk."""
    return "container" in os.environ or any(map(os.path.exists, ("/.dockerenv", "/run/.containerenv")))


def main() -> None:
    from ansible.module_utils.basic import AnsibleModule

    module = AnsibleModule({"packages": {"type": "list", "elements": "str", "required": True}})
    module.exit_json(changed=is_container() and slim(module.params["packages"]))


if __name__ == "__main__":
    main()
