"""Tells from the name of a Bazel config or a CMake preset which machine it is for."""

import re

#: Words in the name of one for another system, or for builds that run elsewhere.
_ELSEWHERE = r"rbe|remote|cross\w*|win(dows)?\d*|msvc|mac(osx?)?|darwin|osx|ios|android|\w*bsd|elinux"
_ARCHITECTURES = {
    "amd64": r"x86|x64|amd64|k8",
    "arm64": r"aarch64|arm64",
    "arm": r"armhf|armv7\w*",
    "ppc64le": r"ppc(64(le)?)?",
    "riscv64": r"riscv(64)?",
    "s390x": r"s390x",
}


def is_for_elsewhere(name: str, architecture: str) -> bool:
    others = [words for other, words in _ARCHITECTURES.items() if other != architecture]
    return has_word(name, "|".join([_ELSEWHERE, *others]))


def names_architecture(name: str, architecture: str) -> bool:
    return has_word(name, _ARCHITECTURES.get(architecture, "$^"))


def has_word(name: str, pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in re.split(r"[\W_]+", name.lower()))
