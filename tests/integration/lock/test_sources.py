"""A lock over all four kinds of source, served from loopback, whose files come, change and go."""

import hashlib
import shutil

import pytest

from loopback import deb_of, publish_conda, publish_wheel
from support import docker

VERSIONS = "ls -d /usr/bin/alpha-* /usr/bin/beta-* /opt/pip/*-info; cat /opt/conda/v /file"


class Sources:
    def __init__(self, site):
        self.site = site
        self.debs = {}
        for subdir in ("noarch", "linux-64", "linux-aarch64"):
            site.publish(f"conda/{subdir}/repodata.json", b'{"packages": {}}')

    def deb(self, name, version, extra=()):
        """A repository holds one version of a package."""
        control = (
            f"Package: {name}\nVersion: {version}\nArchitecture: all\nMaintainer: none\nDescription: x\n"
        )
        deb, file = deb_of(control, [f"usr/bin/{name}-{version}", *extra]), f"{name}_{version}_all.deb"
        for old in self.site.folder.glob(f"apt/{name}_*"):
            old.unlink()
        self.site.publish(f"apt/{file}", deb)
        sha256 = hashlib.sha256(deb).hexdigest()
        self.debs[name] = f"{control}Filename: ./{file}\nSize: {len(deb)}\nSHA256: {sha256}\n"
        self.site.publish("apt/Packages", "\n".join(self.debs.values()).encode())

    def release(self, version):
        self.deb("alpha", version)
        self.deb("beta", version)
        publish_wheel(self.site, "gamma", version)
        publish_conda(self.site.folder / "conda/noarch", "delta", version, {"v": f"delta-{version}\n"})
        self.site.publish(f"files/{version}/file", f"file-{version}".encode())


@pytest.fixture
def sources(site, project):
    sources = Sources(site)
    sources.release("1")
    pip = "python3 -m pip install --no-compile --target /opt/pip --index-url {{ site }}/extra gamma"
    conda = {"prefix": "/opt/conda", "packages": ["delta"], "channels": ["{{ site }}/conda"]}
    project.write(
        {
            "vars": {"site": site.url, "debs": ["alpha", "beta"]},
            "roles": [
                "fetch",
                {
                    "role": "rolecast_conda",
                    **{f"rolecast_conda_{key}": value for key, value in conda.items()},
                },
                "wheels",
                "debs",
            ],
        },
        {
            "fetch": [{"get_url": {"url": "{{ site }}/files/1/file", "dest": "/file"}}],
            "wheels": [
                {"unarchive": {"src": "pip.tar", "dest": "/dev/shm"}},
                {"shell": f"PYTHONPATH=/dev/shm {pip}"},
            ],
            "debs": [
                {"shell": "rm /etc/apt/sources.list.d/*"},
                {"shell": "echo deb [trusted=yes] {{ site }}/apt ./ > /etc/apt/sources.list"},
                {"apt": {"name": "{{ debs }}", "update_cache": True}},
            ],
        },
    )
    project.outside("""tar -cf pip.tar -C "$(python -c 'import pip; print(pip.__path__[0])')/.." pip""")
    return sources


def lock(project, *words, status=0):
    done = project.call("lock", "--base", project.base, *words)
    assert done.status == status, done.said
    return {(change["name"], change["old"], change["new"]) for change in done.document.get("changes", ())}


def versions(project):
    return [word.rpartition("/")[2].removesuffix(".dist-info") for word in project.inside(VERSIONS).split()]


def test_a_lock_holds_moves_and_works_offline(project, sources, site, tmp_path):
    docker("tag", project.base, base := f"{project.name}:base")
    project.base, original = base, project.base
    assert "there is no rolecast.lock" in project.build("--locked", status=2).said
    digest = project.build().image["digest"]
    lock(project, "--vendor", "../vendor")
    text = (project.folder / "rolecast.lock").read_text()
    assert "127.0.0.1" not in text
    assert text.count("sha256") == 6  # the base, and five files

    sources.release("2")
    assert project.build("--locked", "--no-cache").image["digest"] == digest
    site.requests.clear()
    empty = {"ROLECAST_CACHE_DIR": str(tmp_path / "empty"), "TZ": "Asia/Tokyo"}
    docker("rmi", base)
    assert project.build("--offline", "../vendor", env=empty).image["digest"] == digest
    assert not site.requests
    docker("tag", original, base)

    assert lock(project, "--update", "beta") == {("beta", "1", "2")}
    assert project.build("--locked").reasons["debs"] == "it last ran with the network open"
    assert set(project.build("--locked").statuses.values()) == {"cached"}
    assert versions(project) == ["gamma-1", "alpha-1", "beta-2", "delta-1", "file-1"]

    text = (project.folder / "rolecast.lock").read_text()
    assert lock(project, "--check", status=1) == {
        ("alpha", "1", "2"),
        ("gamma", "1", "2"),
        ("delta", "1", "2"),
    }
    assert (project.folder / "rolecast.lock").read_text() == text


def test_what_differs_from_the_lock_is_refused_by_name(project, sources, site, tmp_path):
    project.write({"vars": {"site": site.url, "debs": ["alpha"]}, "roles": ["fetch", "debs"]})
    lock(project, "--vendor", "../vendor")

    more = ["-e", '{"debs": ["alpha", "beta"]}']
    assert "No package matching 'beta'" in project.build("--locked", *more, status=2).said
    assert 'did you mean "alpha"' in project.call("lock", "--update", "alhpa", "--base", project.base).said

    def refusal(*words):
        shutil.rmtree(tmp_path / "cache")
        return project.build(*words, status=4).said

    next(tmp_path.glob("vendor/v1/*/alpha*")).write_text("altered")
    assert "refused apt alpha 1: its sha256" in refusal("--offline", "../vendor")
    next(tmp_path.glob("vendor/v1/*/layer.tar")).write_text("altered")
    assert f"refused the base {project.base}" in refusal("--offline", "../vendor")
    sources.deb("alpha", "2")
    assert "the locked 1 is not at the mirror" in refusal()
    site.publish("files/1/file", b"altered")
    assert "refused url /files/1/file: its sha256" in refusal()


@pytest.mark.slow
def test_another_address_is_downloaded_and_a_mirror_is_accepted(project, site):
    for path, content in {"tool": b"one", "v2/tool": b"two", "mirror/tool": b"one"}.items():
        site.publish(path, content)
    project.write(
        {"vars": {"address": f"{site.url}/tool"}, "roles": ["base"]},
        {"base": [{"get_url": {"url": "{{ address }}", "dest": "/out"}}]},
    )
    lock(project)
    assert '"role base":' in (project.folder / "rolecast.lock").read_text()
    project.build("--locked", "-e", f"address={site.url}/mirror/tool")
    said = project.build("--locked", "-e", f"address={site.url}/v2/tool", status=2).said
    assert "/v2/tool is not in the lock" in said
    site.publish("tool", b"three")
    other_server = site.url.replace("127.0.0.1", "localhost")
    assert "outdated" in project.build("--locked", "-e", f"address={other_server}/tool", status=2).said

    project.build("--locked", "--no-cache")
    assert project.inside("cat /out") == "one"
    (project.folder / "rolecast.lock").unlink()
    assert project.build().reasons["base"] == "another lock chose its packages"
    assert project.inside("cat /out") == "three"


def test_packages_that_pass_the_hooks_by_are_named_and_refused(project, sources, site):
    install = f"""rm /etc/apt/sources.list.d/*
        echo deb [trusted=yes] {site.url}/apt ./ > /etc/apt/sources.list
        apt-get update; env -u APT_CONFIG apt-get install --yes alpha"""
    project.write({"roles": ["debs"]}, {"debs": [{"shell": install}]})
    assert "cannot pin what debs takes: alpha (by apt" in project.call("lock", "--base", project.base).said
    assert "unpinned: {debs: REASON}" in project.build("--locked", status=2).said
