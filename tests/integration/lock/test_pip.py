"""The lock holds what install_deps_pip takes with the lent uv. The index is a server on loopback."""

import shutil

import pytest

from loopback import publish_source, publish_wheel


@pytest.mark.slow
def test_wheels_and_sources_are_pinned_and_give_one_digest_offline(project, site, dev_image):
    project.base, project.env["PIP_INDEX_URL"] = dev_image, f"{site.url}/extra"
    publish_wheel(site, "alpha", "1")
    publish_source(site, "built")
    for name in ("direct", "own"):
        publish_wheel(site, name, "1", index="files")
    shutil.copytree(site.folder / "files/own", project.folder / "wheels")
    wanted = ["alpha", "built", "/wheels/own-1-py3-none-any.whl"]
    spec = {"roles": ["install_deps_pip"], "copy": [{"src": "wheels", "dest": "/wheels", "first": True}]}

    def lock(packages, *words):
        project.write(spec | {"vars": {"install_deps_pip": packages, "install_deps_pip_defaults": []}})
        done = project.call("lock", "--base", dev_image, *words)
        assert done.status == 0 and "cannot pin" not in done.said, done.said

    def rebuilt(*words):
        shutil.rmtree(project.env["ROLECAST_CACHE_DIR"])
        return project.build(*words).image["digest"]

    lock(wanted, "--vendor", "vendor")
    digest = project.build().image["digest"]
    publish_wheel(site, "alpha", "2")
    site.requests.clear()
    assert rebuilt("--offline", "vendor") == digest and not site.requests

    lock([*wanted, f"direct @ {site.url}/files/direct/direct-1-py3-none-any.whl"])
    assert project.build().image["digest"] == rebuilt("--locked")
    shown = project.inside("! command -v uv; python -c 'import direct, own'; pip freeze")
    assert "alpha==1" in shown
