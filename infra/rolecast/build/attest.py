"""The documents that --attest attaches to an image: its SBOM, its provenance and its verification report."""

import functools
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rolecast import __version__
from rolecast.build.image_build import ImageBuild
from rolecast.cache.downloads import sha256_of
from rolecast.cache.inputs import ABSENT
from rolecast.cache.paths import PathNames
from rolecast.inventory.cyclonedx import bill_of_materials
from rolecast.inventory.filesystem import read_filesystem
from rolecast.inventory.installed import take_inventory
from rolecast.lock.sections import base_name, lock_path
from rolecast.oci.image import Image
from rolecast.provision.galaxy import Requirements
from rolecast.registry.attachments import Attachment
from rolecast.spec import Variant
from rolecast.spec.matrix import spelled

#: An input that shows that Ansible used a folder as a role.
_IN_ROLE = re.compile(r"file:(?:(.*roles>?/[^/]+)/(?:tasks|meta)/.+|(.+)/(?:tasks|meta)/main\.ya?ml)")


def attester(build: ImageBuild, image: Image, ref: str) -> Callable[[str, str], list[Attachment]]:
    """Returns a function from a repository's name and a manifest's digest to the documents to attach there.

    `ref` is the runtime's name for the verified image.
    """
    sbom = functools.cache(lambda: _sbom(build, ref))

    def attachments(repository: str, manifest: str) -> list[Attachment]:
        subject = {"name": repository, "digest": _digests(manifest)}
        documents = [
            ("sbom", "application/vnd.cyclonedx+json", sbom()),
            ("provenance", "application/vnd.in-toto+json", _provenance(build, image, subject)),
            ("verification", "application/vnd.rolecast.verification.v1+json", _report(build, subject)),
        ]
        return [Attachment(name, kind, json.dumps(each, indent=2).encode()) for name, kind, each in documents]

    return attachments


def _sbom(build: ImageBuild, ref: str) -> dict[str, Any]:
    info = (runtime := build.builder.runtime).require(ref)
    inventory = take_inventory(read_filesystem(runtime, build.cache.store, info, hashes=False))
    for warning in inventory.warnings:
        build.progress.say(f"warning: the SBOM is incomplete: {warning}")
    return bill_of_materials(build.variant.refs[0], info, inventory)


def _report(build: ImageBuild, subject: object) -> dict[str, Any]:
    report, variant = build.result.report, build.variant
    assert report and report.ok
    texts = ("cause", "fix", "command", "output", "waived")
    return {
        "version": 1,
        "subject": subject,
        "rolecast": __version__,
        "ok": report.ok,
        "strict": build.builder.options.strict,
        "expect": {tool: build.masked(version) for tool, version in variant.expect.items()},
        "waive": {check: build.masked(why) for check, why in variant.target.spec.verify.waive.items()},
        "unpinned": build.result.unpinned,
        "tools": report.tools,
        "checks": [
            asdict(c) | {text: build.masked(getattr(c, text)) for text in texts} for c in report.checks
        ],
    }


def _provenance(build: ImageBuild, image: Image, subject: object) -> dict[str, Any]:
    """Returns SLSA provenance as an in-toto statement. The values of -e may be secret, and are left out."""
    variant, options = build.variant, build.builder.options
    requirements = Requirements(build.cache, variant.target.project, build.pins)
    paths = PathNames(variant.target.project, requirements.folder)
    parameters = {
        "spec": variant.target.document.path.name,
        "variant": {key: build.masked(spelled(value)) for key, value in variant.values.items()},
        "platform": image.platform,
        "tags": list(options.tags),
        "skipTags": list(options.skip_tags),
        "hasExtraVars": bool(options.extra_vars),
        "locked": options.lock.exact,
        "unpinned": build.result.unpinned,
    }
    files = dict.fromkeys(_files(variant))
    dependencies = [
        *_bases(build, image),
        *(_dependency(kind, _shown(paths, path), sha256=sha256_of(path)) for kind, path in files),
        *(_dependency("role", role.name, dirHash=_folder_hash(role)) for role in _roles(build, paths)),
    ]
    return {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [subject],
        "predicateType": "https://slsa.dev/provenance/v1",
        "predicate": {
            "buildDefinition": {
                "buildType": "urn:rolecast:build:v1",
                "externalParameters": parameters,
                "internalParameters": {"sourceDateEpoch": image.epoch},
                "resolvedDependencies": dependencies,
            },
            "runDetails": {"builder": {"id": "urn:rolecast", "version": {"rolecast": __version__}}},
        },
    }


def _bases(build: ImageBuild, image: Image) -> Iterator[dict[str, Any]]:
    """Yields the base and the images that are copied from, by manifest if they came from a registry."""
    if not isinstance(build.variant.base, str):
        layer = next(step.layer for step in build.result.steps if step.name == "base")
        yield _dependency("base", base_name(build.variant), **_digests(str(layer)))
    for artifacts in build.state.artifacts.values():
        for each in (each for each in artifacts if each.kind == "image"):
            digests = _digests(each.version) if each.version else {"rolecastLayers": each.sha256}
            yield _dependency("base" if each.name == build.variant.base else "image", each.name, **digests)


def _files(variant: Variant) -> Iterator[tuple[str, Path]]:
    """Yields the spec, lock and playbooks of a variant, and of those that it copies from."""
    yield "spec", variant.target.document.path
    if (lock := lock_path(variant.target)).is_file():
        yield "lock", lock
    yield from (("playbook", run.playbook) for run in variant.runs if not run.is_inline)
    for copy in variant.copies:
        if isinstance(copy.origin, Variant):
            yield from _files(copy.origin)


def _roles(build: ImageBuild, paths: PathNames) -> list[Path]:
    """Returns the folder of each role that Ansible read, by the inputs in the build's records."""
    records = filter(None, map(build.cache.records.get, build.state.records))
    read = {name for record in records for name, found in record.inputs.items() if found != ABSENT}
    folders = {Path(paths.path(match[1] or match[2])) for name in read if (match := _IN_ROLE.fullmatch(name))}
    return sorted(filter(Path.is_dir, folders), key=lambda folder: (folder.name, folder))


def _folder_hash(folder: Path) -> str:
    """Returns in-toto's dirHash: the SHA-256 of what sha256sum prints for the sorted files."""
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = sorted(os.fsencode(file) for file in files if {".git", "__pycache__"}.isdisjoint(file.parts))
    lines = (b"%b  %b\n" % (sha256_of(folder / os.fsdecode(name)).encode(), name) for name in names)
    return hashlib.sha256(b"".join(lines)).hexdigest()


def _shown(paths: PathNames, path: Path) -> str:
    """Returns a file's path from the project. For a file outside it, only the name is published."""
    return str(path.relative_to(paths.project)) if path.is_relative_to(paths.project) else path.name


def _dependency(kind: str, name: str, **digests: str) -> dict[str, Any]:
    return {"name": name, "digest": digests, "annotations": {"kind": kind}}


def _digests(digest: str) -> dict[str, str]:
    return {"sha256": digest.removeprefix("sha256:")}
