"""`rolecast init`: starts a spec from a shipped one, or from what a checkout asks for."""

import argparse
import json
import os
from pathlib import Path

from rolecast.cli.outcome import Outcome, show
from rolecast.errors import UsageError, suggest
from rolecast.spec.reader import read
from rolecast.spec.schema import json_schema
from rolecast.spec.target import shipped_images

EXAMPLE = "rolecast init cuda"
SPEC, SCHEMA = Path("rolecast.yaml"), Path("rolecast.schema.json")

#: Offered as comments, where the shipped spec does not have the key.
_NEXT_STEPS = {
    "vars": "{install_deps_packages: [libssl-dev], install_deps_pip: [numpy]}  # for the roles",
    "image": "my-dev:latest  # by default, this folder's name",
    "verify": "{expect: {python3: 3}}  # tools that must be there before the tag moves",
    "run": "{ports: [8888], shm_size: 2g}  # for `rolecast shell` and the devcontainer",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    names = ", ".join(shipped_images())
    what.add_argument(
        "name", nargs="?", metavar="NAME", help=f"the shipped image to start from: {names}; dev"
    )
    what.add_argument("--project", type=Path, metavar="DIR", help="write a spec that fits this checkout")
    what.add_argument("--schema", action="store_true", help="only print the JSON Schema of a spec")
    parser.add_argument(
        "--config", action="append", default=[], metavar="NAME", help="a Bazel config that its build uses"
    )
    parser.add_argument(
        "--try",
        action="store_true",
        dest="tries",
        help="build, run the checkout's configure step in a sandbox, add what is missing, and repeat",
    )


def run(args: argparse.Namespace) -> Outcome:
    if args.config and not args.project:
        raise UsageError("--config names a config of a checkout", "give --project too.")
    if args.tries and not args.project:
        raise UsageError("--try runs the configure step of a checkout", "give --project too.")
    schema = json_schema()
    schema_text = json.dumps(schema, indent=2)
    if args.schema:
        return Outcome(0, {"schema": schema}, schema_text)
    notes: list[str] = []
    if args.project:
        from rolecast.checkout.starter import draft_for

        draft = draft_for(args.project, args.config)
        files, notes = {SPEC: draft.as_yaml()}, draft.notes
    else:
        text = f"# yaml-language-server: $schema=./{SCHEMA}\n{_spec_from_shipped(args.name or 'dev')}"
        files = {SPEC: text} if os.path.lexists(SCHEMA) else {SCHEMA: schema_text + "\n", SPEC: text}
    is_drafted = args.tries and SPEC.is_file() and SPEC.read_bytes() == files[SPEC].encode()
    if not is_drafted:
        _create(files)
    for note in notes:
        show(f"note: {note}")
    tried = Outcome(0, {})
    if not args.tries:
        show("next: `rolecast build` makes the image, and `rolecast shell` enters it.")
    else:
        from rolecast.cli import init_try

        if not (tried := init_try.run(draft, SPEC)).status:
            show("next: `rolecast shell` enters the image.")
    document = {"files": [*map(str, files)], "notes": notes, **tried.document}
    return Outcome(tried.status, document, "\n".join(map(str, files)))


def _create(files: dict[Path, str]) -> None:
    for taken in filter(os.path.lexists, (SPEC, SPEC.with_suffix(".yml"))):
        raise UsageError(f"{taken} exists, and is left as it is", "to start afresh, move it away.")
    for path, content in files.items():
        with path.open("x", encoding="utf-8") as file:
            file.write(content)


def _spec_from_shipped(name: str) -> str:
    """Returns a shipped image's spec, with more keys as comments."""
    shipped = shipped_images()
    if name not in shipped:
        hint = suggest(name, shipped) or f"the shipped images are {', '.join(shipped)}."
        raise UsageError(f'no shipped image named "{name}"', hint)
    present = read(shipped[name]).data
    lines = [
        shipped[name].read_text(encoding="utf-8"),
        "# Roles of your own go in roles/, beside this file. More keys to start from:",
        *(f"# {key}: {example}" for key, example in _NEXT_STEPS.items() if key not in present),
    ]
    return "\n".join([*lines, ""])
