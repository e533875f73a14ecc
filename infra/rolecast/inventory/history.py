"""Names the step that made each layer of an image, whoever built it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rolecast.masking import hide_logins
from rolecast.oci.image import OF_STEP

#: The instructions of a Dockerfile that make no layer. WORKDIR makes one if its folder is new.
_SETTING = re.compile(
    r"(ARG|CMD|ENTRYPOINT|ENV|EXPOSE|HEALTHCHECK|LABEL|MAINTAINER|ONBUILD|SHELL|STOPSIGNAL|USER|VOLUME)\b"
)
#: What builders write before a command: the build arguments, which may be secrets, and the shell.
_SHELL = re.compile(r"^(?:RUN )?(?:\|\d+ (?:.*? (?=/bin/\w*sh )|(?:\w+=\S* )*))?(?:/bin/\w*sh -c )?")


def step_names(lines: Sequence[str], layers: int) -> list[str]:
    """Returns a name for each layer, given its line of the history: a step's name or an instruction."""
    lines = lines if len(lines) == layers else [""] * layers
    return [_instruction(line) or f"layer {number}" for number, line in enumerate(lines, 1)]


def lines_of_layers(history: Sequence[tuple[str, int]], sizes: Sequence[int]) -> list[str]:
    """Returns each layer's line in an engine's history, given the bytes in each line and in each layer.

    An engine does not say which lines made a layer, and one that only deletes files has no bytes.
    """
    lines = [number for number, (_, size) in enumerate(history) if size]
    layers = [number for number, size in enumerate(sizes) if size]
    if len(lines) != len(layers):
        return _likeliest(history, len(sizes))
    found: list[str] = []
    anchors = [(-1, -1), *zip(lines, layers, strict=True), (len(history), len(sizes))]
    for (last_line, last_layer), (line, layer) in pairwise(anchors):
        found += _likeliest(history[last_line + 1 : line], layer - last_layer - 1)
        found += [text for text, _ in history[line : line + 1]]
    return found


def _likeliest(history: Sequence[tuple[str, int]], count: int) -> list[str]:
    """Returns, in their order, the `count` lines that are most likely to have made a layer."""

    def rank(number: int) -> tuple[bool, ...]:
        text = _instruction(history[number][0])
        return not history[number][1], bool(_SETTING.match(text)), text.startswith("WORKDIR")

    chosen = sorted(sorted(range(len(history)), key=rank)[:count])
    return [history[number][0] for number in chosen] if len(chosen) == count else [""] * count


def _instruction(line: str) -> str:
    line = " ".join(line.replace(OF_STEP, "").removesuffix("# buildkit").split())
    command = _SHELL.sub("", line, count=1)
    if command.startswith("#(nop) "):
        return hide_logins(command.removeprefix("#(nop) "))
    return hide_logins(line if command == line else f"RUN {command}")
