"""`rolecast diff`: what differs between two images."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

from rolecast import settings
from rolecast.cli import add_runtime_argument
from rolecast.cli.outcome import Outcome, show_warning, wrapped
from rolecast.cli.tables import printable
from rolecast.errors import RolecastError
from rolecast.inventory import compare
from rolecast.inventory.compare import Difference, FileDifference, LayerDifference, PackageDifference
from rolecast.inventory.filesystem import Listing, read_layers, visible_files
from rolecast.inventory.installed import take_inventory
from rolecast.inventory.usage import package_sizes
from rolecast.oci.compression import gzipped
from rolecast.oci.download import Download, download_json
from rolecast.oci.image import ImageInfo, shared_layers
from rolecast.oci.store import Blob, Store
from rolecast.runtime import Runtime
from rolecast.runtime.given_image import describe_image, history_of, runnable, runtime_for
from rolecast.text import in_units
from rolecast.verify import Options
from rolecast.verify.harness.executor import SCRATCH
from rolecast.verify.harness.image import ImageUnderTest

EXAMPLE = "rolecast diff dev:old dev:latest --files"

_SIGNS = {"added": "+", "removed": "-", "changed": "~", "moved": "~"}
#: A longer name or value, such as PATH's, does not widen its column.
_WIDEST = 44


@dataclass
class _ComparedImage:
    ref: str
    image: ImageInfo
    #: Each with its digest.
    layers: Sequence[tuple[str, Listing]] = ()
    files: Listing = field(default_factory=dict)
    packages: Mapping[str, str] = field(default_factory=dict)
    package_sizes: Counter[str] = field(default_factory=Counter)
    #: None if the image cannot be run.
    tools: Mapping[str, str] | None = None
    warnings: list[str] = field(default_factory=list)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="a reference, or a file as in oci-archive:FILE")
    parser.add_argument("b", metavar="B", help="the image to compare it with")
    parser.add_argument("--files", action="store_true", help="also name the files that differ")
    add_runtime_argument(parser)


def run(args: argparse.Namespace) -> Outcome:
    runtime = runtime_for(args.runtime, args.a, args.b)
    a, b = (_ComparedImage(ref, describe_image(runtime, ref)) for ref in (args.a, args.b))
    environment = compare.differences(compare.environment(a.image), compare.environment(b.image))
    config = compare.differences(compare.configuration(a.image), compare.configuration(b.image))
    same_layers = a.image.layers == b.image.layers
    same = same_layers and not environment and not config
    for side in () if same else (a, b):
        if not same_layers:
            _read_files(runtime, side, hashes=args.files)
        _ask_tools(runtime, side)
    warnings = [f"{side.ref}: {warning}" for side in (a, b) for warning in side.warnings]
    for warning in warnings:
        show_warning(warning)

    packages, download = compare.differences(a.packages, b.packages), _download(runtime, a.image, b.image)
    sections: dict[str, Sequence[Difference]] = {
        "packages": [compare.with_sizes(each, a.package_sizes, b.package_sizes) for each in packages],
        "tools": [] if a.tools is None or b.tools is None else compare.differences(a.tools, b.tools),
        "environment": environment,
        "config": config,
        "metadata": _metadata(runtime, a.image, b.image, same) if same or args.files else [],
    }
    files = compare.file_differences(a.files, b.files) if args.files else None
    known = {file.path for file in files or ()}
    layers = [*compare.layer_differences(a.layers, b.layers, known)] if args.files else None
    document = {
        "a": {"image": a.ref, "size": a.image.size, "layers": a.image.layers},
        "b": {"image": b.ref, "size": b.image.size, "layers": b.image.layers},
        **download_json(download),
        **{title: [*map(asdict, rows)] for title, rows in sections.items()},
        "files": None if files is None else [*map(asdict, files)],
        "layers": None if layers is None else [*map(asdict, layers)],
        "warnings": warnings,
    }
    if same and not sections["metadata"]:
        return Outcome(0, document, f"{a.ref} and {b.ref} are the same.")
    said = [] if same else ["", wrapped(f"A machine that has {a.ref} downloads {download}.", sys.stdout)]
    lines = [*_table(a, b, sections), *said, *_layer_lines(layers or ())]
    if same:
        return Outcome(0, document, "\n".join([*lines, "\nThe layers and the settings are the same."]))
    return Outcome(1, document, "\n".join([*lines, *([] if same_layers else _file_lines(files))]))


def _download(runtime: Runtime, a: ImageInfo, b: ImageInfo) -> Download:
    """Returns what a machine that has one image downloads for the other, gzipped as --push would send it."""
    store, wanted = Store(settings.cache_dir()), {*b.layers[shared_layers(a.layers, b.layers) :]}
    runtime.export_layers(store, b.id, wanted)
    sizes = (sum(map(len, gzipped(store.read(Blob(digest, 0))))) for digest in wanted)
    return Download.of(map(Blob, wanted, sizes), a.layers)


def _metadata(runtime: Runtime, a: ImageInfo, b: ImageInfo, same: bool) -> list[Difference]:
    """Returns the differences in metadata. If nothing at all explains two ids, they are the difference."""
    if a.id == b.id:
        return []
    found = compare.metadata_differences(*(replace(i, history=history_of(runtime, i)) for i in (a, b)))
    return found or ([Difference("Id", "changed", a.id, b.id)] if same else [])


def _read_files(runtime: Runtime, side: _ComparedImage, hashes: bool) -> None:
    layers = read_layers(runtime, Store(settings.cache_dir()), side.image, hashes=hashes)
    side.layers, side.files = [*zip(side.image.layers, layers, strict=True)], visible_files(layers)
    inventory = take_inventory(side.files)
    side.packages = compare.package_versions(inventory.packages)
    side.package_sizes = package_sizes(side.files, inventory.packages)
    side.warnings += inventory.warnings


def _ask_tools(runtime: Runtime, side: _ComparedImage) -> None:
    try:
        with (
            runnable(runtime, side.ref, side.image) as ref,
            runtime.start(ref, volumes={SCRATCH: ""}) as container,
        ):
            tools = ImageUnderTest(container, side.image, Options()).tools
    except RolecastError as error:
        side.warnings.append(f"tools are not compared, since its /bin/sh does not run here ({error.message})")
    else:
        side.tools = {n: (tool.version or "present") if tool.works else "broken" for n, tool in tools.items()}


def _table(
    a: _ComparedImage, b: _ComparedImage, sections: Mapping[str, Sequence[Difference]]
) -> Iterator[str]:
    growth = (b.image.size - a.image.size) / 1e6
    rows = [
        ["", a.ref, b.ref, ""],
        ["size", f"{a.image.size / 1e6:.1f} MB", f"{b.image.size / 1e6:.1f} MB ({growth:+.1f})", ""],
    ]
    for title, differences in sections.items():
        if differences:
            rows += [["", "", "", ""], [title, "", "", ""]]
        rows += [[f"{_SIGNS[d.change]} {d.name}", d.a or "", d.b or "", _size_of(d)] for d in differences]
    rows = [[*map(printable, row)] for row in rows]
    widths = [max((len(row[n]) for row in rows if len(row[n]) <= _WIDEST), default=0) for n in (0, 1)]
    widths.append(max((len(row[2]) for row in rows if row[3] and len(row[2]) <= _WIDEST), default=0))
    for name, before, after, size in rows:
        yield f"{name:{widths[0]}}  {before:{widths[1]}}  {after:{widths[2]}}  {size}".rstrip()


def _size_of(row: Difference) -> str:
    if not isinstance(row, PackageDifference):
        return ""
    growth = f" ({'+' if row.growth > 0 else '-'}{in_units(abs(row.growth))})"
    return f"{in_units(row.size):>8}{growth if row.growth and row.change == 'changed' else ''}"


def _layer_lines(layers: Sequence[LayerDifference]) -> Iterator[str]:
    if layers:
        yield "\nlayers"
    for layer in layers:
        places = ", ".join(f"{n} of {side}" for side, n in (("A", layer.a), ("B", layer.b)) if n)
        how = "moved, which changes the order" if layer.change == "moved" else layer.differs
        yield f"{_SIGNS[layer.change]} layer {places}{f'  ({how})' if how else ''}"
        yield from (f"    {line}" for line in _paths(layer.files))


def _file_lines(files: Sequence[FileDifference] | None) -> Iterator[str]:
    if files is None:
        yield "\nThe layers differ; --files names the files."
    elif not files:
        yield "\nThe files are the same, though the layers that hold them differ."
    else:
        yield "\nfiles"
        yield from _paths(files)


def _paths(files: Sequence[FileDifference]) -> Iterator[str]:
    for file in sorted(files, key=lambda file: file.differs == ("time",)):
        aspects = f"  ({', '.join(file.differs)})" if file.differs else ""
        yield f"{_SIGNS[file.change]} {printable(file.path)}{aspects}"
