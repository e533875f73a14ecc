"""The locale, the time zone and certificates."""

import re

import pytest

from rolecast.explain.causes.families import install_advice
from rolecast.net.trust import SYSTEM_BUNDLES
from rolecast.verify.harness.fault import Fault
from rolecast.verify.harness.fixtures import when
from rolecast.verify.harness.image import ImageUnderTest


def locale_variables(image: ImageUnderTest) -> dict[str, str]:
    return {name: value for name, value in image.env.items() if re.fullmatch(r"LANG|LC_[A-Z]+", name)}


@when(lambda image: locale_variables(image) or image.has_role("configure_env"))
def test_locale(image: ImageUnderTest) -> None:
    """The locale is installed and is UTF-8. Otherwise std::locale("") throws, and Bazel complains."""
    settings = ", ".join(f"{name}={value}" for name, value in locale_variables(image).items()) or "no LANG"
    run = image.run("locale charmap")
    if run.status == 127:
        pytest.skip("There is no `locale` command to ask.")
    if "Cannot set" in run.stderr:
        cause = f"The environment ({settings}) names a locale that is not installed."
        fix = f"Use C.UTF-8, or install that locale. {install_advice('locales', image.system_family)}"
        fix += ", and then locale-gen." if image.system_family == "debian" else "."
        raise Fault(cause, fix, run, subject="locale")
    if run.stdout.strip() != "UTF-8":
        cause = f"The locale ({settings}) is not UTF-8, so tools stumble over names and text beyond ASCII."
        fix = "Set LANG=C.UTF-8, and unset LC_ALL."
        raise Fault(cause, fix, run, optional=not image.has_role("configure_env"), subject="locale")


@when(lambda image: "/" in image.env.get("TZ", "").partition(",")[0])
def test_time_zone(image: ImageUnderTest) -> None:
    """The zone in TZ is installed. An unknown zone silently means UTC."""
    run = image.run('zone=${TZ#:}; test -f "${TZDIR:-/usr/share/zoneinfo}/$zone" || test -f "$zone"')
    if not run.ok:
        cause = f"TZ is {image.env['TZ']}, and there is no such time zone."
        raise Fault(
            cause,
            f"{install_advice('tzdata', image.system_family)}, or correct TZ.",
            run,
            optional=True,
            subject="TZ",
        )


@when(lambda image: image.has("git") or image.has("pip") or image.has("bazel"))
def test_certificates(image: ImageUnderTest) -> None:
    """CA certificates are installed. `--no-install-recommends` leaves them out."""
    run = image.run(" || ".join(f"test -s {bundle}" for bundle in SYSTEM_BUNDLES))
    if not run.ok:
        cause = f"There are no CA certificates ({SYSTEM_BUNDLES[0]} is missing or empty), so HTTPS fails."
        update = "update-ca-trust" if image.system_family == "rhel" else "update-ca-certificates"
        fix = f"{install_advice('ca-certificates', image.system_family)}, or `{update}`."
        raise Fault(cause, fix, run, optional=True, subject="ca-certificates")
