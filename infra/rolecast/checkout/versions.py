"""Reads versions: dotted numbers, and those in compilers' names."""

import re


def numbers(version: str) -> tuple[int, ...]:
    """Returns the numbers with which a version starts: (8, 0, 0) for 8.0.0rc1, and () for a word."""
    found = re.match(r"[0-9]{1,9}(\.[0-9]{1,9})*", version)
    return tuple(map(int, found[0].split("."))) if found else ()


def minor(version: str) -> str:
    """Returns a version's first two numbers, as in 12.9 for 12.9.1."""
    return ".".join(map(str, numbers(version)[:2]))


def clang_in(path: str) -> str:
    """Returns 18 for /usr/lib/llvm-18/bin/clang or clang++-18, and "" if the path names no such version."""
    found = re.search(r"(?:^|/)(?:clang(?:\+\+)?-(\d\d?)(?:\.\d+)*|llvm-?(\d\d?)/bin/clang(?:\+\+)?)$", path)
    return (found[1] or found[2]) if found else ""


def gcc_in(path: str) -> str:
    """Returns 12 for /usr/bin/gcc-12 or g++-12, and "" if the path names no such version."""
    found = re.fullmatch(r"(?:/usr/bin/)?(?:\w+-linux-gnu-)?g(?:cc|\+\+)-(\d\d?)", path)
    return found[1] if found else ""
