"""`rolecast join`: puts the images of several platforms under one tag."""

import argparse

from rolecast.cli import build_options
from rolecast.cli.outcome import Outcome
from rolecast.errors import UsageError
from rolecast.publish.publisher import index_of, names_of
from rolecast.registry.repository import Repository
from rolecast.spec import Overrides, find_target, variants_of

EXAMPLE = "rolecast join dev --image registry.example/team/dev:17 --platform linux/amd64,linux/arm64"

add_arguments = build_options.add_naming_arguments


def run(args: argparse.Namespace) -> Outcome:
    if not (platforms := sorted(set(args.platform))):
        raise UsageError("join needs the platforms to join", "give --platform linux/amd64,linux/arm64.")
    overrides = Overrides(args.base, args.image, args.extra_vars, only=args.only)
    names = [
        name
        for variant in variants_of(find_target(args.target), overrides)
        for name in names_of(variant, "join")
    ]
    repositories = {name.repository: Repository(name.host, name.path) for name in names}
    # No tag moves unless every platform of every name is published.
    indexes = {name: index_of(repositories[name.repository], name.tag, platforms) for name in names}
    joined = []
    for name, index in indexes.items():
        repository, digest = repositories[name.repository], index.blob.digest
        if not (present := repository.manifest(name.tag)) or present[1].digest != digest:
            repository.put_manifest(name.tag, index)
        joined.append({"ref": f"{name.repository}:{name.tag}", "index": digest, "platforms": platforms})
    return Outcome(0, {"joined": joined}, "\n".join(f"{each['ref']}@{each['index']}" for each in joined))
