"""Shows an image's names and sizes in a terminal."""

import sys

_EIGHTHS = " ▏▎▍▌▋▊▉"


def printable(text: str) -> str:
    """Returns an image's text, quoted if it has line breaks, terminal codes or bytes that are not UTF-8."""
    return text if text.isprintable() else repr(text)


def bar(share: float, width: int) -> str:
    """Returns a bar that fills this share of the width, in ASCII unless standard output takes UTF-8."""
    if (sys.stdout.encoding or "").lower() != "utf-8":
        return "#" * round(share * width)
    whole, rest = divmod(round(share * width * 8), 8)
    return ("█" * whole + _EIGHTHS[rest]).rstrip()


def shortened(text: str, width: int) -> str:
    """Returns the text cut to a width. A path loses its middle, since its end says most."""
    if len(text) <= width:
        return text
    end = (width - 3) * 2 // 3 if text.lstrip().startswith("/") else 0
    return f"{text[: width - 3 - end]}...{text[len(text) - end :]}"
