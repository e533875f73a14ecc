"""Evaluates the selectors of an environment.yml, as in `- gdb  # [linux and not aarch64]`."""

import ast
import re

_ALWAYS = {"linux", "unix"}
_OF_MACHINE = {
    "x86_64": {"x86", "x86_64", "linux64"},
    "aarch64": {"aarch64", "linux_aarch64"},
    "ppc64le": {"ppc64le", "linux_ppc64le"},
}
#: To conda, arm64 is a Mac's processor.
_NEVER = {"osx", "osx64", "arm64", "win", "win32", "win64", "linux32", "armv6l", "armv7l", "s390x"}
_KNOWN = _ALWAYS.union(_NEVER, *_OF_MACHINE.values())


def apply(text: str, machine: str) -> str:
    """Returns the text with each line emptied whose selector does not hold."""
    lines = text.splitlines()
    for number, line in enumerate(lines):
        code, _, comment = line.rpartition("#")
        selector = re.fullmatch(r"\[([^\[\]]+)\]", comment.strip())
        if selector and code.strip()[:1] not in ("", "#") and not holds(selector[1], machine):
            lines[number] = ""
    return "\n".join(lines)


def holds(selector: str, machine: str) -> bool:
    """Returns whether a selector holds on Linux with this processor. An unknown one is a ValueError."""
    refusal = ValueError(
        f"the selector [{selector}] is not understood. "
        f"Join these with and, or and not: {', '.join(sorted(_KNOWN))}."
    )

    def value(node: ast.expr) -> bool:
        match node:
            case ast.Name(name) if name in _KNOWN:
                return name in _ALWAYS | _OF_MACHINE[machine]
            case ast.UnaryOp(ast.Not(), operand):
                return not value(operand)
            case ast.BoolOp(operator, operands):
                return (all if isinstance(operator, ast.And) else any)(list(map(value, operands)))
        raise refusal

    try:
        return value(ast.parse(selector.strip(), mode="eval").body)
    except (SyntaxError, MemoryError):
        raise refusal from None
