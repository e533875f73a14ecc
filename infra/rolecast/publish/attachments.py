"""The documents that --attest attaches to an image: its SBOM, its provenance and its verification report."""

import functools
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rolecast import __version__
from rolecast.cache.downloads import sha256_of
from rolecast.cache.paths import PathNames
from rolecast.inventory.cyclonedx import bill_of_materials
from rolecast.inventory.filesystem import read_filesystem
from rolecast.inventory.installed import take_inventory
from rolecast.lock.sections import base_name, lock_path
from rolecast.net.artifacts import Artifact
from rolecast.oci.image import Image
from rolecast.oci.store import Store
from rolecast.registry.attachments import Attachment
from rolecast.runtime import Runtime
from rolecast.spec import Variant
from rolecast.spec.matrix import spelled
from rolecast.verify import Report

#: An input that shows that Ansible used a folder as a role.
_IN_ROLE = re.compile(r"\w+:(?:(.*roles>?/[^/]+)/(?:tasks|meta)/.+|(.+)/(?:tasks|meta)/main\.ya?ml)")


@dataclass(frozen=True)
class BuildFacts:
    """What the documents say of a verified image's build."""

    variant: Variant
    image: Image
    report: Report
    strict: bool
    #: The command's options that shape the image. The values of -e may be secret, and are left out.
    parameters: Mapping[str, object]
    #: The steps that kept the network, each with the reason.
    unpinned: Mapping[str, str]
    artifacts: list[Artifact]
    #: The names of the inputs that Ansible read, and what turns them into paths.
    inputs: set[str]
    paths: PathNames
    #: Takes the secrets out of a text.
    mask: Callable[[str], str]


def attester(facts: BuildFacts, sbom: Callable[[], object]) -> Callable[[str, str], list[Attachment]]:
    """Returns a function from a repository's name and a manifest's digest to the documents to attach."""
    sbom = functools.cache(sbom)

    def attachments(repository: str, manifest: str) -> list[Attachment]:
        subject = {"name": repository, "digest": _digests(manifest)}
        documents = [
            ("sbom", "application/vnd.cyclonedx+json", sbom()),
            ("provenance", "application/vnd.in-toto+json", _provenance(facts, subject)),
            ("verification", "application/vnd.rolecast.verification.v1+json", _report(facts, subject)),
        ]
        return [Attachment(name, kind, json.dumps(each, indent=2).encode()) for name, kind, each in documents]

    return attachments


def sbom_of(
    runtime: Runtime, store: Store, ref: str, name: str, warn: Callable[[str], None]
) -> dict[str, Any]:
    info = runtime.require(ref)
    inventory = take_inventory(read_filesystem(runtime, store, info, hashes=False))
    for warning in inventory.warnings:
        warn(f"the SBOM is incomplete: {warning}")
    return bill_of_materials(name, info, inventory)


def _report(facts: BuildFacts, subject: object) -> dict[str, Any]:
    report, variant, mask = facts.report, facts.variant, facts.mask
    texts = ("cause", "fix", "command", "output", "waived")
    return {
        "version": 1,
        "subject": subject,
        "rolecast": __version__,
        "ok": report.ok,
        "strict": facts.strict,
        "expect": {tool: mask(version) for tool, version in variant.expect.items()},
        "waive": {check: mask(why) for check, why in variant.target.spec.verify.waive.items()},
        "unpinned": facts.unpinned,
        "tools": report.tools,
        "checks": [asdict(c) | {text: mask(getattr(c, text)) for text in texts} for c in report.checks],
    }


def _provenance(facts: BuildFacts, subject: object) -> dict[str, Any]:
    """Returns SLSA provenance as an in-toto statement."""
    variant, paths = facts.variant, facts.paths
    parameters = {
        "spec": variant.target.document.path.name,
        "variant": {key: facts.mask(spelled(value)) for key, value in variant.values.items()},
        "platform": facts.image.platform,
        **facts.parameters,
        "unpinned": facts.unpinned,
    }
    files = dict.fromkeys(_files(variant))
    dependencies = [
        *_bases(facts),
        *(_dependency(kind, _shown(paths, path), sha256=sha256_of(path)) for kind, path in files),
        *(_dependency("role", role.name, dirHash=_folder_hash(role)) for role in _roles(facts.inputs, paths)),
    ]
    return {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [subject],
        "predicateType": "https://slsa.dev/provenance/v1",
        "predicate": {
            "buildDefinition": {
                "buildType": "urn:rolecast:build:v1",
                "externalParameters": parameters,
                "internalParameters": {"sourceDateEpoch": facts.image.epoch},
                "resolvedDependencies": dependencies,
            },
            "runDetails": {"builder": {"id": "urn:rolecast", "version": {"rolecast": __version__}}},
        },
    }


def _bases(facts: BuildFacts) -> Iterator[dict[str, Any]]:
    """Yields the base and the images that are copied from, by manifest if they came from a registry."""
    lowest = facts.variant.lowest
    if not isinstance(lowest.base, str):
        yield _dependency("base", base_name(lowest), **_digests(facts.image.diff_ids[0]))
    for each in dict.fromkeys(each for each in facts.artifacts if each.kind == "image"):
        digests = _digests(each.version) if each.version else {"rolecastLayers": each.sha256}
        yield _dependency("base" if each.name == lowest.base else "image", each.name, **digests)


def _files(variant: Variant) -> Iterator[tuple[str, Path]]:
    """Yields the spec, lock and playbooks of a variant and of its stages."""
    for each in [variant, *variant.stages]:
        yield "spec", each.target.document.path
        if (lock := lock_path(each.target)).is_file():
            yield "lock", lock
        yield from (("playbook", run.playbook) for run in each.runs if not run.is_inline)


def _roles(read: set[str], paths: PathNames) -> list[Path]:
    """Returns the folder of each role that Ansible read."""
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
