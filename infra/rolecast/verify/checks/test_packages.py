"""dpkg's packages are complete. These checks name the package behind a symptom that others report."""

import re
from collections import defaultdict

from debian.deb822 import Packages, PkgRelation

from rolecast.verify.harness.executor import Run
from rolecast.verify.harness.fault import Fault, raise_all
from rolecast.verify.harness.fixtures import when
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.tools import satisfies, version_in

pytestmark = when(lambda image: image.once("dpkg", lambda: image.read("/var/lib/dpkg/status")))

#: The packages whose every program, library and header is looked for.
TOOLCHAIN = re.compile(
    r"(binutils|cpp|gcc|g\+\+|clang|llvm|lld|make|cmake|ninja|ccache|gdb|git$|linux-libc|python3(\.\d+|-dev|-venv|-pip-whl)"
    r"|lib.*|.*-dev$|perl|pkgconf|m4$|auto(conf|make)|python3-(pip|setuptools|wheel|minimal))"
)


def installed(image: ImageUnderTest) -> list[Packages]:
    def parse() -> list[Packages]:
        status = image.once("dpkg", lambda: image.read("/var/lib/dpkg/status")) or b""
        entries = Packages.iter_paragraphs(status.decode(errors="replace").splitlines(), use_apt_pkg=False)
        return [e for e in entries if not e.get("Status", "").endswith(("config-files", "not-installed"))]

    return image.once("dpkg packages", parse)


def _related(package: Packages, field: str) -> list[list["PkgRelation.ParsedRelation"]]:
    return PkgRelation.parse_relations(package[field]) if package.get(field) else []


def test_consistent(image: ImageUnderTest) -> None:
    """No package lacks a dependency or is half installed. apt would refuse to install anything."""
    packages = installed(image)
    names = {package["Package"] for package in packages}
    names |= {choice[0]["name"] for package in packages for choice in _related(package, "provides")}
    needed_by = defaultdict(list)
    for package in packages:
        for choices in _related(package, "pre-depends") + _related(package, "depends"):
            if not any(choice["name"] in names for choice in choices):
                needed_by[choices[0]["name"]].append(package["Package"])
    said = {
        name: (
            f"The package {name} is not installed, though {dependents[0]} depends on it.",
            "apt-get -f install",
        )
        for name, dependents in needed_by.items()
    }
    said |= {
        package["Package"]: (f"dpkg left the package {package['Package']} {state}.", "dpkg --configure -a")
        for package in packages
        if (state := package.get("Status", "installed").split()[-1]) != "installed"
    }
    raise_all(
        Fault(
            cause,
            f"Run `{command}`.",
            Run(f"dpkg --status {name}"),
            optional=True,
            subject=name,
            is_evidence=True,
        )
        for name, (cause, command) in said.items()
    )


@when(lambda image: any(package["Package"] == "python3-minimal" for package in installed(image)))
def test_system_python(image: ImageUnderTest) -> None:
    """/usr/bin/python3 is still the distribution's. Its scripts and compiled modules work with no other."""
    package = next(package for package in installed(image) if package["Package"] == "python3-minimal")
    wanted = ".".join(package["Version"].split(".")[:2])
    run = image.run("/usr/bin/python3 --version")
    if run.ok and not satisfies(found := version_in(run.output), wanted):
        raise Fault(
            f"/usr/bin/python3 was switched to Python {found}, but the system's scripts and modules, "
            f"such as apt_pkg and lsb_release, are for Python {wanted}.",
            f"Link /usr/bin/python3 to python{wanted} again, and put the other Python earlier on PATH.",
            run,
            optional=True,
        )


def test_files(image: ImageUnderTest) -> None:
    """No file of the toolchain's packages was deleted or overwritten, as by slimming or `make install`."""
    names = [package["Package"] for package in installed(image) if TOOLCHAIN.match(package["Package"])]
    lost = defaultdict(list)
    for name, path, how in image.probe("lost", *names, timeout_factor=2).rows:
        lost[name, how].append(path)
    raise_all(
        Fault(
            f"Files of the package {name} were {how}: "
            f"{', '.join(paths[:3])}{' and more' if paths[3:] else ''}.",
            f"Run `apt-get install --reinstall {name}`, and leave them as they are.",
            Run(f"dpkg --verify {name}", stdout="\n".join(f"{how} {path}" for path in paths)),
            optional=True,
            subject=name,
            is_evidence=True,
        )
        for (name, how), paths in lost.items()
    )
