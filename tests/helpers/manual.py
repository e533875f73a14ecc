"""The pages of the manual, and the examples in them."""

import re

from support import ROOT

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/**/*.md")),
    *sorted(ROOT.glob("roles/*/README.md")),
]


def blocks(language, pages=PAGES):
    found = (re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S) for page in pages)
    return [block for page in found for block in page]


def specs_in(pages):
    return [block for block in blocks("yaml", pages) if re.search(r"^base:", block, re.M)]
