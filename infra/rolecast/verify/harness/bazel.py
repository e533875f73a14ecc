"""Runs Bazel with no network."""

import re

import pytest

from rolecast.verify.harness.emulation import skip_if_emulated
from rolecast.verify.harness.executor import ROOT, SAMPLES, Run, RunContext
from rolecast.verify.harness.failures import diagnose
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.image_faults import skip_if_confined

#: A short build spends most of its time warming up the JVM's optimizing compiler.
_STARTUP = "--batch --host_jvm_args=-XX:TieredStopAtLevel=1 --host_jvm_args=-XX:+UseSerialGC"
#: These follow the image's own bazelrc, which may name a cache or a service elsewhere.
_LOCAL = "--remote_cache= --remote_executor= --bes_backend= --experimental_repository_disable_download"
_STAND_INS = f"{SAMPLES}/bazel-stand-ins"
_LABEL = r"'?@+(?:rules_cc|rules_java\w*)//[^\s']*'?"
#: What Bazel says when a stand-in lacks a package, a target, a file or a symbol.
_STAND_IN_LACKS = re.compile(
    rf"(?:no such (?:package|target)|Unable to find package for) {_LABEL}"
    rf"|{_LABEL}(?:: no such file| does not contain symbol| does not have one| is invalid because)"
)


def major_version(image: ImageUnderTest) -> int:
    return int(image.tools["bazel"].version.partition(".")[0] or 7)


def run_bazel(
    image: ImageUnderTest, workspace: str, command: str, context: RunContext = ROOT, *, prints: str = ""
) -> Run:
    """Runs a command such as "build //:target" in a workspace, and raises a Fault if it fails."""
    skip_if_emulated(image, "Bazel's Java virtual machine")
    verb, _, rest = command.partition(" ")
    script = f"bazel {_STARTUP} {verb} {_LOCAL} {_offline(major_version(image))} {rest}"
    if image.is_host:
        # The user's bazelrc may name folders, which are not ours to fill.
        local = f"--output_user_root={image.folder()} --host_jvm_args=-XX:-UsePerfData {verb} --disk_cache="
        script = script.replace(f" {verb} ", f" {local} ", 1)
    elif not context.is_root and not image.has_role("bazel"):
        # Bazel as released needs both. Only the role promises to do without.
        script = f"USER=${{USER:-dev}} HOME={image.folder()} {script}"
    run = image.run(script, context, folder=workspace, timeout_factor=5)
    if run.ok and prints in run.stdout + run.stderr:
        return run
    if wanted := re.search(r"Failed to download repo\S* @*(\S+): download is disabled", run.output):
        pytest.skip(f"Bazel {image.tools['bazel'].version} cannot do this without downloading {wanted[1]}.")
    if _STAND_IN_LACKS.search(run.output):
        pytest.skip(
            f"Bazel {image.tools['bazel'].version} needs more of its rule sets than the stand-ins have."
        )
    skip_if_confined(image, run)
    raise diagnose(image, run)


def _offline(major: int) -> str:
    """Returns options that replace the rule sets which Bazel would download with minimal stand-ins."""
    if major >= 8:
        # Without bazel_tools' own dependencies there is nothing to fetch, and no rule for C++ either.
        modules = f"--registry=file://{_STAND_INS} --override_repository=bazel_tools={_STAND_INS}/bazel_tools"
        return f"{modules} --incompatible_autoload_externally= --host_platform=@bazel_tools//:host"
    java = "rules_java_builtin" if major >= 7 else "rules_java"
    stand_ins = {"rules_cc": "rules_cc", java: "rules_java"}
    overrides = [f"--override_repository={name}={_STAND_INS}/{folder}" for name, folder in stand_ins.items()]
    return " ".join(["--noenable_bzlmod", *overrides] if major >= 6 else overrides)
