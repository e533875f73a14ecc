"""The annotations in which a pushed manifest says what its image was verified against."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from rolecast import __version__
from rolecast.cache.inputs import digest
from rolecast.cache.paths import PathNames
from rolecast.oci.store import digest_of
from rolecast.registry.manifests import Manifest
from rolecast.spec import Variant
from rolecast.verify import Options, checks_digest
from rolecast.verify.reuse.reads import hash_file

#: A hash of the checks and of what the spec asked of them, and whether --strict was given.
VERIFIED, _STRICT = "rolecast.verified.v1", "rolecast.strict"
#: The same for people to read, as JSON. Release 0.1 did not write it.
_TERMS = "rolecast.terms.v1"
#: The helpers and data that the spec's tests read, each with its hash, as JSON.
_READ = "rolecast.read.v1"


class Terms(msgspec.Struct, frozen=True):
    """What an image was verified against."""

    rolecast: str
    #: See `checks_digest`.
    checks: str
    expect: dict[str, str]
    waive: dict[str, str]
    #: The name and digest of each file of the spec's own tests.
    tests: list[tuple[str, str]]
    #: A hash of the checkout that the image had to fit, if there was one, and the Bazel configs.
    project: str | None = None
    configs: tuple[str, ...] = ()


def annotations_for(variant: Variant, strict: bool, mask: Callable[[str], str] = str) -> dict[str, str]:
    """Returns the annotations for a variant that has passed. `mask` takes secrets out of the spec's text."""
    waive = variant.target.spec.verify.waive
    tests = [(path.name, digest_of(path.read_bytes())) for test in variant.tests for path in _files(test)]
    expected, waived = ({k: mask(str(v)) for k, v in each.items()} for each in (variant.expect, waive))
    project = Options(project=variant.checkout).project_digest()
    terms = Terms(__version__, checks_digest(), expected, waived, tests, project or None, variant.configs)
    demands = [sorted(variant.expect.items()), sorted(waive), tests, [project, variant.configs]]
    return {
        VERIFIED: digest([checks_digest(), *demands]),
        _STRICT: json.dumps(strict),
        _TERMS: msgspec.json.encode(terms, order="sorted").decode(),
    }


def annotation_of_files(variant: Variant, read: Mapping[str, str | None]) -> dict[str, str]:
    """Returns the annotation for what the tests read, under names that hold in another checkout."""
    paths = PathNames(variant.target.project)
    return (
        {_READ: json.dumps({paths.name(path): read[path] for path in sorted(read)})} if variant.tests else {}
    )


def satisfies(manifest: Manifest, wanted: Mapping[str, str], variant: Variant) -> bool:
    """Returns whether a manifest's image passed the verification that these annotations stand for."""
    found, paths = manifest.annotations or {}, PathNames(variant.target.project)
    if found.get(VERIFIED) != wanted[VERIFIED] or (wanted[_STRICT] == "true" and not was_strict(manifest)):
        return False
    try:
        read = msgspec.json.decode(found.get(_READ, "{}"), type=dict[str, str | None])
    except msgspec.DecodeError:
        return False
    return all(hash_file(paths.path(name)) == then for name, then in read.items())


def was_verified(manifest: Manifest) -> bool:
    return VERIFIED in (manifest.annotations or {})


def was_strict(manifest: Manifest) -> bool:
    return (manifest.annotations or {}).get(_STRICT) == "true"


def terms_of(manifest: Manifest) -> Terms | None:
    with suppress(msgspec.DecodeError, ValueError):
        return msgspec.json.decode((manifest.annotations or {}).get(_TERMS, ""), type=Terms)
    return None


def _files(test: Path) -> Iterator[Path]:
    if test.is_file():
        yield from filter(Path.is_file, [test, test.with_name("conftest.py")])
    for folder, folders, names in os.walk(test):
        folders[:] = sorted(name for name in folders if name != "__pycache__" and not name.startswith("."))
        yield from filter(Path.is_file, (Path(folder, name) for name in sorted(names)))
