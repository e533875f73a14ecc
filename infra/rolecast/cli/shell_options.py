"""What `shell` and `devcontainer` have in common: their options, and the way from a spec to an image."""

import argparse
import os
import re
from dataclasses import dataclass, replace

from rolecast import api
from rolecast.cache.inputs import digest
from rolecast.cli import build_options
from rolecast.cli.display import Display
from rolecast.errors import SurroundingsError, UsageError
from rolecast.runtime.docker.runtime import DockerRuntime
from rolecast.shell.git_settings import lend_git_settings
from rolecast.shell.host_login import HostLogin
from rolecast.shell.on_engine import OnEngine
from rolecast.shell.place import Place
from rolecast.shell.project import Project
from rolecast.shell.setup import Wishes, warn
from rolecast.spec import Overrides, Variant, find_target, matrix, variants_of
from rolecast.spec.run import DEVICE, RunSettings, run_settings
from rolecast.spec.templates import Templates


class ManyVariantsError(UsageError):
    """The call does not say which image of a matrix it means."""


@dataclass(frozen=True)
class Choice:
    """One image of a spec, before it is built."""

    variant: Variant
    run: RunSettings

    @property
    def key(self) -> str:
        """Stays the same when the image is rebuilt or renamed."""
        return digest([self.variant.target.name, repr(sorted(self.variant.values.items()))])[:8]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    build_options.add_arguments(parser)
    add = parser.add_argument
    add("--no-verify", action="store_true", help="tag and use the image without verifying it")
    add("--gpus", nargs="?", const="all", type=_gpus, metavar="WHICH", help="NVIDIA GPUs: all, or device=0,1")
    add("--device", action="append", default=[], metavar="PATH", help="a device; /dev/dri for Intel GPUs")


def choose(args: argparse.Namespace, word: str | os.PathLike[str] | None) -> Choice:
    """Reads the spec, and refuses a wrong call before anything is built."""
    target = find_target(word)
    first, *others = variants_of(target, Overrides(args.base, args.image, args.extra_vars, only=args.only))
    if others:
        differing = {
            key for other in others for key in first.values if other.values.get(key) != first.values[key]
        }
        choice = [f"--only {key}={matrix.spelled(first.values[key])}" for key in sorted(differing)]
        raise ManyVariantsError(
            f"{target.name} has {len(others) + 1} variants", f"choose one, as in {' '.join(choice)}."
        )
    return Choice(
        first, run_settings(target, Templates({**target.spec.vars, **first.values}, args.extra_vars))
    )


def build(args: argparse.Namespace, project: Project, choice: Choice) -> str:
    """Builds the image if needed, and returns its name."""
    with Display(args.quiet, only_if_busy=not args.quiet and not args.verbose) as display:
        [built] = api.build(args.target or project.spec, build_options.read(args), display)
    if built.error:
        raise built.error
    project.remember(built.refs[0], choice.key)
    return built.refs[0]


def open_engine(what: str) -> OnEngine:
    try:
        return OnEngine(DockerRuntime())
    except SurroundingsError as error:
        raise SurroundingsError(f"{what} needs an engine: {error.message}", error.hint) from error


def wishes(
    args: argparse.Namespace, place: Place, project: Project, run: RunSettings, login: HostLogin
) -> Wishes:
    """Returns what the spec and the options ask for. A device of the spec that is missing gets a warning."""

    def is_missing(device: str) -> bool:
        return device.startswith("/") and not place.remote and not os.path.exists(device.partition(":")[0])

    for device in args.device:
        if not DEVICE.fullmatch(device) or is_missing(device):
            raise UsageError(f'--device: there is no device "{device}"', "give its path, such as /dev/dri.")
    for device in filter(is_missing, run.devices):
        warn(f"going on without {device}, which this machine does not have")
    devices = [device for device in dict.fromkeys([*run.devices, *args.device]) if not is_missing(device)]
    if not place.remote:
        login = replace(login, mounts=[*login.mounts, lend_git_settings(project)])
    return Wishes(replace(run, devices=devices), args.gpus, getattr(args, "network", None), login)


def _gpus(text: str) -> str:
    if not re.fullmatch(r"all|\d+|device=[\w:,-]+", text):
        raise argparse.ArgumentTypeError(f'"{text}" is not all, a count or device=0,1')
    return text
