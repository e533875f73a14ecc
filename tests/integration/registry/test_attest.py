"""`build --push --attest`, and what other tools make of it."""

import hashlib
import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from manual import PAGES, blocks
from memory_registry import gitlab, harbor
from rolecast.registry.attachments import attached
from rolecast.registry.repository import Repository
from support import rolecast

ROLES = {"outer": [{"include_role": {"name": "inner"}}], "inner": [{"shell": "date +%N > /made"}]}
SECRET = "not-for-the-public"


def push(project, image, *words):
    verify = {"expect": {"python3": 3}, "waive": {"environment": f"see {SECRET}"}}
    project.write({"roles": ["outer"], "secrets": {"key": {"env": "KEY"}}, "verify": verify}, ROLES)
    words = ["--image", image, "--push", "--attest", "-e", "password=given-with-e", *words]
    return project.build(*words, verify=True, env={"KEY": SECRET})


def test_the_three_attachments(project, front):
    front.tamper = lambda request, answer: harbor(request, lambda: gitlab(request, answer))
    image, repository = f"{front.host}/{project.name}:dev", Repository(front.host, project.name)
    built = push(project, image)
    manifest, blob = repository.manifest("dev")
    assert built.image["manifest"] == blob.digest and "warning: " not in built.said

    found = {name: repository.manifest(each)[0] for name, each in attached(repository, blob.digest).items()}
    texts = {name: repository.read(each.layers[0].blob).decode() for name, each in found.items()}
    everything = "".join([*texts.values(), manifest.encoded().decode()])
    assert not any(word in everything for word in (SECRET, "given-with-e", str(project.folder)))
    assert json.loads(texts["sbom"]) == json.loads(rolecast("sbom", image).stdout)
    report = json.loads(texts["verification"])
    assert report["waive"] == {"environment": "see ***"}
    assert [each["id"] for each in report["checks"]] == [each["id"] for each in built.image["checks"]]

    statement = json.loads(texts["provenance"])
    assert statement["subject"] == [{"name": str(repository), "digest": {"sha256": blob.digest[7:]}}]
    used = {
        each["name"]: each["digest"]
        for each in statement["predicate"]["buildDefinition"]["resolvedDependencies"]
    }
    assert list(used) == [project.base, "rolecast.yaml", "inner", "outer"]
    spec = (project.folder / "rolecast.yaml").read_bytes()
    assert used["rolecast.yaml"] == {"sha256": hashlib.sha256(spec).hexdigest()}
    assert used["inner"] == {
        "dirHash": project.outside("cd roles/inner; sha256sum tasks/main.yml | sha256sum")[:64]
    }

    published = project.call("verify", image, "--check", built.image["checks"][0]["id"]).document["published"]
    assert (published["manifest"], published["terms"]["expect"]) == (blob.digest, {"python3": "3"})


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    """The folder of the real cosign, skopeo, Trivy and Grype. ROLECAST_TEST_TOOLS names one that has them."""
    if given := os.environ.get("ROLECAST_TEST_TOOLS"):
        return Path(given)
    prefix = tmp_path_factory.mktemp("tools") / "prefix"
    install = [
        "micromamba",
        "create",
        "--yes",
        "--prefix",
        prefix,
        "--override-channels",
        "-c",
        "conda-forge",
    ]
    subprocess.run([*install, "cosign", "skopeo", "trivy", "grype"], check=True, capture_output=True)
    return prefix / "bin"


EMPTY_DATABASE = """
CREATE TABLE `db_metadata`
  (`build_timestamp` datetime, `model` integer, `revision` integer, `addition` integer);
INSERT INTO db_metadata VALUES ('2026-01-01 00:00:00+00:00', 6, 1, 4);
"""
#: A made-up one, for every version of Debian 13's source package glibc.
ADVISORY = """
INSERT INTO blobs VALUES (1, '{"id": "TEST-1"}'),
  (2, '{"ranges": [{"version": {"type": "dpkg", "constraint": "< 99"}}]}');
INSERT INTO providers (id) VALUES ('debian');
INSERT INTO vulnerability_handles (id, name, status, provider_id, blob_id)
  VALUES (1, 'TEST-1', 'active', 'debian', 1);
INSERT INTO operating_systems (id, name, release_id, major_version, minor_version, label_version, channel)
  VALUES (1, 'debian', 'debian', '13', '', '', '');
INSERT INTO packages (id, ecosystem, name) VALUES (1, 'deb', 'glibc');
INSERT INTO affected_package_handles (vulnerability_id, operating_system_id, package_id, blob_id)
  VALUES (1, 1, 1, 2);
"""


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


@pytest.mark.slow
def test_the_manuals_recipes_with_the_real_tools(project, server, tools, tmp_path):
    repository = f"{server}/{project.name}"
    (project.folder / "built.json").write_text(json.dumps(push(project, f"{repository}:dev").document))
    project.env |= {"PATH": f"{tools}:{project.env['PATH']}", "HOME": str(tmp_path), "COSIGN_PASSWORD": ""}
    [fetch, sign] = blocks("bash", [page for page in PAGES if page.name == "publishing.md"])
    script = f"cosign generate-key-pair\n{sign}{fetch}".replace("registry.example/team/dev", repository)
    project.outside(script.replace("skopeo copy", "skopeo --insecure-policy copy --src-tls-verify=false"))
    assert "slsa.dev" in (project.folder / "provenance.json").read_text()
    assert json.loads((project.folder / "verification.json").read_text())["ok"]

    offline = "--skip-db-update --skip-version-check --disable-telemetry --offline-scan"
    scan = project.outside(f"trivy sbom {offline} --scanners license --list-all-pkgs --format json sbom.json")
    packages = [each for result in json.loads(scan)["Results"] for each in result.get("Packages", ())]
    assert [each["SrcName"] for each in packages if each["Name"] == "libc6"] == ["glibc"]

    project.env |= {"GRYPE_CHECK_FOR_APP_UPDATE": "false", "GRYPE_DB_CACHE_DIR": str(tmp_path / "grype")}
    switches = ("AUTO_UPDATE", "VALIDATE_AGE", "VALIDATE_BY_HASH_ON_START")
    project.env |= {f"GRYPE_DB_{name}": "false" for name in switches}
    run_sql(project.folder / "vulnerability.db", EMPTY_DATABASE)
    project.outside("grype db import vulnerability.db")  # it adds its other tables
    run_sql(tmp_path / "grype/6/vulnerability.db", ADVISORY)
    matches = json.loads(project.outside("grype sbom:sbom.json --output json"))["matches"]
    assert "libc6" in [match["artifact"]["name"] for match in matches]
