"""Variants as the jobs of a CI system."""

import argparse
import json
import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass

import yaml

from rolecast.credentials import variables_among
from rolecast.errors import UsageError
from rolecast.spec import Variant
from rolecast.spec.matrix import combinations, selectors
from rolecast.spec.templates import extra_variables

_GITHUB_LIMIT = 256


@dataclass(frozen=True)
class CiJob:
    name: str
    command: str
    #: Such as "arm64", to choose a runner by. Empty without --platform.
    arch: str


def job_for(variant: Variant, args: argparse.Namespace, platform: str | None, per_platform: bool) -> CiJob:
    """Returns the job that builds a variant as it was planned, with every option that shapes the image."""
    _refuse_secrets(variant, args.extra_vars)
    grid = combinations(variant.target.spec.matrix, variant.target.document)
    options: Mapping[str, Sequence[str | None]] = {
        "--only": selectors(dict(variant.values), grid),
        "--platform": [platform],
        "--base": [args.base],
        "--image": args.image,
        "--extra-vars": args.extra_vars,
        "--tags": args.tags,
        "--skip-tags": args.skip_tags,
        "--vault-password-file": args.vault_password_file,
        "--cache-from": args.cache_from,
        "--cache-to": args.cache_to,
        "--compression": [args.compression],
    }
    switches = {
        "--pull": args.pull,
        "--no-cache": args.no_cache,
        "--locked": args.locked,
        "--strict": args.strict,
        "--per-platform": per_platform,
        "--push": True,
        "--attest": args.attest,
    }
    words = ["rolecast", "build", *filter(None, [args.target])]
    words += [f"{option}={value}" for option, values in options.items() for value in values if value]
    words += [switch for switch, is_on in switches.items() if is_on]
    return CiJob(variant.refs[0], shlex.join(words), (platform or "").partition("/")[2])


def _refuse_secrets(variant: Variant, extra_vars: Sequence[str]) -> None:
    """Raises if -e gives a secret, since a job's command is printed and kept in the CI system's logs."""
    declared = [os.environ.get(each.env or "") for each in variant.target.spec.secrets.values()]
    for word in (word for word in extra_vars if not word.startswith("@")):
        texts = {
            name: json.dumps(value, default=str).strip('"') for name, value in extra_variables([word]).items()
        }
        pairs = [*texts.items(), *re.findall(r'"([^"]+)": "([^"]*)"', " ".join(texts.values()))]
        for name, text in pairs:
            if variables_among({str(name): text}) or any(value and value in text for value in declared):
                hint = "pass it under the spec's `secrets`, or as -e @FILE with a file that each job has."
                raise UsageError(f"-e {name} looks like a secret, and the jobs' commands would show it", hint)


def _github(jobs: Sequence[CiJob]) -> str:
    """Returns a job's `strategy.matrix`, on one line as $GITHUB_OUTPUT wants it."""
    if len(jobs) > _GITHUB_LIMIT:
        raise UsageError(
            f"{len(jobs)} jobs are more than a GitHub matrix holds", "split the plan with --only."
        )
    return json.dumps({"include": [asdict(job) for job in jobs]})


def _gitlab(jobs: Sequence[CiJob]) -> str:
    """Returns jobs for a child pipeline. It always names the stages, since GitLab refuses an empty file."""
    pipeline: dict[str, object] = {"stages": ["build", "test", "deploy"]}
    for job in jobs:
        variables = {"variables": {"ARCH": job.arch}} if job.arch else {}
        # A name has at most 255 characters, and one that begins with a dot hides its job.
        pipeline[job.name[-255:].lstrip(".")] = {"stage": "build", **variables, "script": [job.command]}
    return yaml.safe_dump(pipeline, sort_keys=False, width=1 << 20).rstrip()


SYSTEMS: Mapping[str, Callable[[Sequence[CiJob]], str]] = {"github": _github, "gitlab": _gitlab}
