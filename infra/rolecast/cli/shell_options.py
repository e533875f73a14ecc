"""What `shell` and `devcontainer` have in common: their options, and the way from a spec to a session."""

import argparse
import os
import re
import sys
from dataclasses import replace
from pathlib import Path

from rolecast import api
from rolecast.cli import build_options
from rolecast.cli.display import Display
from rolecast.errors import SurroundingsError, UsageError
from rolecast.runtime.docker.client import Engine
from rolecast.runtime.docker.identity import Identity, identify
from rolecast.shell.account import calling_user
from rolecast.shell.setup import ShellSetup
from rolecast.shell.user_image import user_image
from rolecast.spec import Overrides, find_target, matrix, variants_of
from rolecast.spec.run import DEVICE, RunSettings, run_settings
from rolecast.spec.templates import Templates


def add_arguments(parser: argparse.ArgumentParser) -> None:
    build_options.add_arguments(parser)
    add = parser.add_argument
    add("--no-verify", action="store_true", help="tag and use the image without verifying it")
    add("--gpus", nargs="?", const="all", type=_gpus, metavar="WHICH", help="NVIDIA GPUs: all, or device=0,1")
    add("--device", action="append", default=[], metavar="PATH", help="a device; /dev/dri for Intel GPUs")


def read_settings(args: argparse.Namespace) -> RunSettings:
    """Returns the spec's `run` settings, and refuses a wrong call before anything is built."""
    target = find_target(args.target)
    first, *others = variants_of(target, Overrides(args.base, (), args.extra_vars, only=args.only))
    if others:
        differing = {
            key for other in others for key in first.values if other.values.get(key) != first.values[key]
        }
        choice = [f"--only {key}={matrix.spelled(first.values[key])}" for key in sorted(differing)]
        raise UsageError(
            f"{target.name} has {len(others) + 1} variants", f"choose one, as in {' '.join(choice)}."
        )
    return run_settings(target, Templates({**target.spec.vars, **first.values}, args.extra_vars))


def open_session(args: argparse.Namespace, settings: RunSettings) -> ShellSetup:
    """Builds the image if needed, and returns what a container of it is to get."""
    try:
        engine = Engine()
    except SurroundingsError as error:
        message = f"entering an image needs an engine, even if the native runtime builds it: {error.message}"
        raise SurroundingsError(message, error.hint) from error
    identity = identify(engine)
    if identity.remote:
        _warn(f"the engine at {identity.address} mounts the folders of its own machine")
    settings = replace(settings, devices=_devices(args, settings, identity))
    with Display(args.quiet, only_if_busy=not args.quiet and not args.verbose) as display:
        [built] = api.build(args.target, build_options.read(args), display)
    if built.error:
        raise built.error
    volumes = [mount.target for mount in settings.mounts if isinstance(mount.source, str)]
    image = user_image(engine, built.refs[0], calling_user(identity.rootless), settings.env, volumes)
    return ShellSetup(identity, image, settings, Path.cwd(), args.gpus)


def _devices(args: argparse.Namespace, settings: RunSettings, engine: Identity) -> list[str]:
    """Returns the devices to pass on. One of the spec that this machine lacks only gets a warning."""

    def is_missing(device: str) -> bool:
        return device.startswith("/") and not engine.remote and not os.path.exists(device.partition(":")[0])

    for device in args.device:
        if not DEVICE.fullmatch(device) or is_missing(device):
            raise UsageError(f'--device: there is no device "{device}"', "give its path, such as /dev/dri.")
    for device in filter(is_missing, settings.devices):
        _warn(f"going on without {device}, which this machine does not have")
    return [device for device in dict.fromkeys([*settings.devices, *args.device]) if not is_missing(device)]


def _gpus(text: str) -> str:
    if not re.fullmatch(r"all|\d+|device=[\w:,-]+", text):
        raise argparse.ArgumentTypeError(f'"{text}" is not all, a count or device=0,1')
    return text


def _warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)
