"""Parses the files in which package managers note what they installed."""

import csv
import json
import re
from collections.abc import Callable
from dataclasses import replace
from email.parser import HeaderParser

from debian.deb822 import Deb822

from rolecast.inventory import rpm
from rolecast.inventory.package import Metadata, Package, Paths, qualifiers
from rolecast.text import decode

RPM_FOLDERS = ("/usr/lib/sysimage/rpm", "/usr/share/rpm", "/var/lib/rpm")
_PYTHON_METADATA = r"[^/]+\.(?:dist-info/METADATA|egg-info/PKG-INFO|egg-info)"
_FILES = re.compile(
    r"(?P<deb>/var/lib/dpkg/status(?:\.d/[^/]+(?<!\.md5sums))?)"  # distroless images use status.d
    r"|/var/lib/dpkg/(?:(?P<lines>info/[^/]+\.list)|(?P<md5sums>status\.d/[^/]+\.md5sums))"
    r"|.*\.(?:(?P<record>dist-info/RECORD)|(?P<egg>egg-info/installed-files\.txt))"
    r"|(?P<marks>/var/lib/apt/extended_states)"
    r"|(?P<copyright>/usr/share/doc/[^/]+/copyright)"
    rf"|(?:{'|'.join(RPM_FOLDERS)})/(?:(?P<sqlite>rpmdb\.sqlite)|(?P<log>rpmdb\.sqlite-wal)|(?P<berkeley>Packages))"
    r"|(?P<system>/(?:etc|usr/lib)/os-release)"
    r"|(?P<conda>.*/conda-meta/[^/]+-[^/]+-[^/]+\.json)"
    rf"|(?P<pypi>.*/{_PYTHON_METADATA})"
)


def parser_for(path: str) -> Callable[[bytes], Metadata] | None:
    """Returns the function that parses a file's content, or None if it is no package manager's."""
    match = _FILES.fullmatch(path)
    return _PARSERS[str(match.lastgroup)] if match else None


def location_of(path: str) -> str:
    """Returns the conda prefix or the folder of Python packages to which a metadata file belongs."""
    match = re.fullmatch(rf"(.*)/(?:conda-meta/[^/]+|{_PYTHON_METADATA})", path)
    return match[1] or "/" if match else ""


def _dpkg(data: bytes) -> Metadata:
    packages, damaged = [], False
    for fields in Deb822.iter_paragraphs(decode(data, "replace"), use_apt_pkg=False):
        if fields.get("Status", "installed").endswith(("not-installed", "config-files")):
            continue
        if not (fields.get("Package") and fields.get("Version")):
            damaged = True
            continue
        # Source is "glibc", or "glibc (2.41-12)" if the versions differ.
        name, _, version = (part.strip(" )") for part in fields.get("Source", "").partition("("))
        more = qualifiers(arch=fields.get("Architecture"), upstream=f"{name}@{version}" if version else name)
        source = (name or fields["Package"], version or fields["Version"])
        package = Package("deb", fields["Package"], fields["Version"], qualifiers=more, source=source)
        needs = re.findall(
            r"(?:^|,)\s*([\w.+-]+)", f"{fields.get('Pre-Depends', '')},{fields.get('Depends', '')}"
        )
        is_essential = fields.get("Essential") == "yes" or fields["Package"] == "apt"
        packages.append(replace(package, needs=tuple(needs), is_essential=is_essential))
    return Metadata(tuple(packages), damaged=damaged)


def _apt_marks(data: bytes) -> Metadata:
    marks = Deb822.iter_paragraphs(decode(data, "replace"), use_apt_pkg=False)
    return Metadata(
        automatic=frozenset(m.get("Package", "") for m in marks if m.get("Auto-Installed") == "1")
    )


def _copyright(data: bytes) -> Metadata:
    """Returns the licences in the header and the Files paragraphs of a machine-readable copyright file."""
    header, *paragraphs = re.split(r"\n\s*\n", re.sub(r"(?m)^#.*\n", "", decode(data, "replace")).strip())
    if not re.search(r"(?im)^Format(-Specification)?:\s*http", header):
        return Metadata()
    wanted = "\n".join([header, *(each for each in paragraphs if re.search(r"(?im)^Files:", each))])
    names = (name.strip() for name in re.findall(r"(?im)^License:[ \t]*(\S.*)", wanted))
    return Metadata(licenses=tuple(dict.fromkeys(names)))


def _python(data: bytes) -> Metadata:
    headers = HeaderParser().parsestr(decode(data, "replace"))
    fields = {key.lower(): value.strip() for key, value in headers.items()}
    if not (fields.get("name") and fields.get("version")):
        return Metadata(damaged=True)
    needs = (_pip_name(each) for each in headers.get_all("Requires-Dist", ()) if "extra ==" not in each)
    terms = fields.get("license-expression") or fields.get("license", "")
    is_name = terms and "\n" not in terms and terms != "UNKNOWN"  # the older field may hold a whole licence
    package = Package("pypi", _pip_name(fields["name"]), fields["version"], needs=tuple(needs))
    return Metadata((replace(package, licenses=(terms,) if is_name else ()),))


def _pip_name(requirement: str) -> str:
    """Returns the normalised name with which a requirement begins."""
    return re.sub(r"[-_.]+", "-", re.split(r"[\s(;<=>!~@\[]", requirement.strip())[0]).lower()


def _lines(data: bytes) -> list[str]:
    """Returns the lines of a list of files, decoded as the names in a layer are."""
    return re.split(r"\r?\n", data.decode(errors="surrogateescape").removeprefix("\ufeff"))


def _record(data: bytes) -> Metadata:
    try:
        return Metadata(files=Paths(row[0] for row in csv.reader(_lines(data)) if row))
    except csv.Error:  # its files then count as those of no package
        return Metadata()


def _conda(data: bytes) -> Metadata:
    try:
        document = json.loads(decode(data, "replace"))
        fields = {key: value for key, value in document.items() if isinstance(value, str) and value}
        name, version = fields["name"], fields["version"]
        files = Paths(map(str, document.get("files") or ()))
        needs = tuple(str(each).partition(" ")[0] for each in document.get("depends") or ())
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        return Metadata(damaged=True)
    # The channel may be a whole address, with a mirror's name and a token.
    address = fields.get("channel", "").partition("?")[0].rstrip("/")
    address = re.sub(r"^\w+://[^/]*(/t/[^/]+)?|/(noarch|linux-\w+)$|/label/.*", "", address)
    more = qualifiers(
        build=fields.get("build"), channel=address.rpartition("/")[2], subdir=fields.get("subdir")
    )
    sha256 = fields["sha256"] if re.fullmatch(r"[0-9a-f]{64}", fields.get("sha256", "")) else ""
    licenses = (fields["license"],) if "license" in fields else ()
    package = Package("conda", name, version, "", more, licenses, sha256, files=files, needs=needs)
    return Metadata((package,), tuple(path for path in files if parser_for(f"/{path}") is _python))


def _os_release(data: bytes) -> Metadata:
    return Metadata(
        system={
            name: value.strip("\"' \r")
            for name, value in re.findall(r"(?m)^(\w+)=(.*)", decode(data, "replace"))
        }
    )


_PARSERS: dict[str, Callable[[bytes], Metadata]] = {
    "deb": _dpkg,
    "lines": lambda data: Metadata(files=Paths(_lines(data))),
    "md5sums": lambda data: Metadata(files=Paths(line.partition("  ")[2] for line in _lines(data))),
    "record": _record,
    "marks": _apt_marks,
    "egg": lambda data: Metadata(files=Paths(_lines(data))),
    "copyright": _copyright,
    "sqlite": rpm.read_sqlite,
    "log": lambda data: Metadata(damaged=bool(data)),  # rpm empties it when it ends
    "berkeley": rpm.read_berkeley,
    "system": _os_release,
    "conda": _conda,
    "pypi": _python,
}
