"""`rolecast sbom`: the packages of an image, as CycloneDX."""

import argparse
import json

from rolecast import settings
from rolecast.cli import add_runtime_argument
from rolecast.cli.outcome import Outcome, show_warning
from rolecast.inventory.cyclonedx import bill_of_materials
from rolecast.inventory.filesystem import read_filesystem
from rolecast.inventory.installed import take_inventory
from rolecast.oci.store import Store
from rolecast.runtime.given_image import describe_image, runtime_for

EXAMPLE = "rolecast sbom dev:latest > dev.cdx.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", metavar="IMAGE", help="a reference, or a file as in oci-archive:FILE")
    add_runtime_argument(parser)


def run(args: argparse.Namespace) -> Outcome:
    runtime = runtime_for(args.runtime, args.image)
    image = describe_image(runtime, args.image)
    inventory = take_inventory(read_filesystem(runtime, Store(settings.cache_dir()), image, hashes=False))
    for warning in inventory.warnings:
        show_warning(f"{args.image}: {warning}")
    document = bill_of_materials(args.image, image, inventory)
    return Outcome(0, {"sbom": document}, json.dumps(document, indent=2))
