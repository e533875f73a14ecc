"""`rolecast size`: where an image's bytes are."""

import argparse
import shutil
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from rolecast import settings
from rolecast.cli import add_runtime_argument
from rolecast.cli.outcome import Outcome, show_warning
from rolecast.cli.tables import bar, printable, shortened
from rolecast.inventory.filesystem import read_layers
from rolecast.inventory.history import lines_of_layers, step_names
from rolecast.inventory.size import Advice, Item, SizeReport, size_report
from rolecast.inventory.waste import Layers
from rolecast.oci.store import Store
from rolecast.runtime.given_image import describe_image, engine_history, runtime_for
from rolecast.text import in_units

EXAMPLE = "rolecast size dev:latest"

#: The most rows of packages and of waste. Folders and advice get twice as many.
_ROWS = 10
_NARROWEST, _WIDEST = 40, 160


class _Others(Item):
    """The sum of the items that have no row. It gets no bar, which would dwarf theirs."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", metavar="IMAGE", help="a reference, or a file as in oci-archive:FILE")
    add_runtime_argument(parser)


def run(args: argparse.Namespace) -> Outcome:
    runtime = runtime_for(args.runtime, args.image)
    image = describe_image(runtime, args.image)
    layers = Layers(read_layers(runtime, Store(settings.cache_dir()), image, hashes=True))
    lines = image.made_by or lines_of_layers(engine_history(runtime, image) or (), layers.sizes)
    report = size_report(layers, image.layers, step_names(lines, len(image.layers)))
    for warning in report.warnings:
        show_warning(f"{args.image}: {warning}")
    width = min(max(shutil.get_terminal_size((100, 0)).columns, _NARROWEST), _WIDEST)
    text = "\n".join(_lines(args.image, report, width))
    return Outcome(0, {"image": args.image, **asdict(report)}, text)


def _lines(ref: str, report: SizeReport, width: int) -> Iterator[str]:
    share = f" ({report.wasted / report.size:.1%})" if report.wasted else ""
    wasted = in_units(report.wasted) if report.wasted else "nothing"
    yield f"{ref}: {in_units(report.size)} unpacked, {wasted} wasted{share}"
    packages = [Item(f"{each.ecosystem}/{each.name}", each.size) for each in report.packages if each.size]
    packages = _first(packages, _ROWS) + [Item("in no package", report.unpackaged)] * bool(packages)
    sections = {"steps": report.steps, "packages": packages, "folders": _tree(report.folders, report.size)}
    longest = max((len(printable(row.name)) for rows in sections.values() for row in rows), default=0)
    names = min(longest, width // 2)
    for title, rows in sections.items():
        yield from ["", title] if rows else []
        lengths = [0 if isinstance(row, _Others) else row.size for row in rows]
        largest = max([1, *lengths])
        for row, length in zip(rows, lengths, strict=True):
            name, filled = shortened(printable(row.name), names), bar(length / largest, width - names - 15)
            yield f"  {name:{names}}  {in_units(row.size):>8}  {filled}".rstrip()
    # Every image wastes a little, as each install replaces dpkg's database.
    notable = sum(each.size * 1000 >= report.size for each in report.waste)
    yield from _hinted("wasted", _first(report.waste, min(notable, _ROWS)) if notable else (), width)
    yield from _hinted("large, and how to drop it", _first(report.advice, 2 * _ROWS), width)


def _first(items: Sequence[Item], count: int) -> list[Item]:
    """Returns the first items, and one that adds up the others."""
    if len(items) <= count + 1:
        return [*items]
    return [*items[:count], _Others(f"{len(items) - count} more", sum(item.size for item in items[count:]))]


def _tree(folders: Sequence[Item], size: int) -> list[Item]:
    """Returns the largest folders, each indented under its parent. One that a subfolder fills gives way."""
    sizes = {folder.name: folder.size for folder in folders}
    filled = {
        parent
        for path, total in sizes.items()
        if (parent := path.rpartition("/")[0]) and total >= 0.9 * sizes[parent]
    }
    shown = [path for path in sizes if path not in filled and sizes[path] * 100 >= size][: 2 * _ROWS]
    below: dict[str, list[str]] = defaultdict(list)
    for path in shown:
        below[max((each for each in shown if path.startswith(each + "/")), key=len, default="")].append(path)

    def rows(parent: str, indent: str) -> Iterator[Item]:
        for path in below[parent]:
            yield Item(indent + printable(path), sizes[path])
            yield from rows(path, indent + "  ")

    return [*rows("", "")]


def _hinted(title: str, items: Sequence[Item], width: int) -> Iterator[str]:
    """Yields a section in which the items that have the same hint stand together above it."""
    yield from ["", title] if items else []
    by_hint: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        by_hint[item.hint if isinstance(item, Advice) else ""].append(item)
    for hint, group in by_hint.items():
        for item in group:
            yield f"  {in_units(item.size):>8}  {shortened(printable(item.name), width - 12)}"
        lines = textwrap.wrap(printable(hint), width - 14, break_on_hyphens=False)
        yield from (" " * 14 + line for line in lines)
