"""The annotations in which a pushed manifest says what its image was verified against."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress

import msgspec

from rolecast import __version__
from rolecast.cache.inputs import digest
from rolecast.cache.paths import PathNames
from rolecast.oci.store import digest_of
from rolecast.registry.manifests import Manifest
from rolecast.spec import Variant
from rolecast.verify import Options, Report, checks_digest
from rolecast.verify.reuse.reads import hash_file

#: A hash of the checks and of what the spec asked of them, and whether --strict was given.
VERIFIED, _STRICT = "rolecast.verified.v1", "rolecast.strict"
#: The same for people to read, as JSON. Release 0.1 did not write it.
_TERMS = "rolecast.terms.v1"
#: The helpers and data that the spec's tests read, each with its hash, as JSON.
_READ = "rolecast.read.v1"
#: The digest of the checkout on which the spec's commands ran.
_CHECKOUT = "rolecast.checkout.v1"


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
    #: The commands that succeeded on that checkout.
    run: tuple[str, ...] = ()
    max_size: int | None = None


def annotations_for(variant: Variant, strict: bool, mask: Callable[[str], str] = str) -> dict[str, str]:
    """Returns the annotations for a variant that has passed. `mask` takes secrets out of the spec's text."""
    waive = variant.target.spec.verify.waive
    options = Options(tests=variant.tests, project=variant.checkout, run=variant.commands)
    tests = [(path.name, digest_of(path.read_bytes())) for path in options.test_files()]
    expected, waived = ({k: mask(str(v)) for k, v in each.items()} for each in (variant.expect, waive))
    project = options.project_digest()
    terms = Terms(
        __version__,
        checks_digest(),
        expected,
        waived,
        tests,
        project or None,
        variant.configs,
        tuple(map(mask, variant.commands)),
        variant.max_size,
    )
    demands = [sorted(variant.expect.items()), sorted(waive), tests, [project, variant.configs]]
    demands += [[variant.commands, variant.max_size]]
    return {
        VERIFIED: digest([checks_digest(), *demands]),
        _STRICT: json.dumps(strict),
        _TERMS: msgspec.json.encode(terms, order="sorted").decode(),
    } | ({_CHECKOUT: options.checkout_digest()} if variant.commands else {})


def annotations_of_files(variant: Variant, report: Report | None) -> dict[str, str]:
    """Returns the annotations for what the tests and the commands read, which hold in another checkout too.

    The checkout may have changed since the build began, if only by the lock that it wrote.
    """
    paths, read = PathNames(variant.target.project), report.files_read if report else {}
    tests = (
        {_READ: json.dumps({paths.name(path): read[path] for path in sorted(read)})} if variant.tests else {}
    )
    return tests | ({_CHECKOUT: report.checkout_digest} if report and variant.commands else {})


def satisfies(manifest: Manifest, wanted: Mapping[str, str], variant: Variant) -> bool:
    """Returns whether a manifest's image passed the verification that these annotations stand for."""
    found, paths = manifest.annotations or {}, PathNames(variant.target.project)
    if found.get(VERIFIED) != wanted[VERIFIED] or (wanted[_STRICT] == "true" and not was_strict(manifest)):
        return False
    if found.get(_CHECKOUT) != wanted.get(_CHECKOUT):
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
