"""A base that is a spec, in a registry's cache and in the provenance."""

import json

import pytest

from rolecast.registry.attachments import attached
from rolecast.registry.repository import Repository


@pytest.mark.slow
def test_a_base_spec_is_shared_and_attested(project, front, tmp_path):
    base, project.base = project.base, None
    files = {
        "tools/rolecast.yaml": {"base": base, "roles": ["tool"], "unpinned": {"tool": "it has no releases"}},
        "tools/roles/tool/tasks/main.yml": [{"shell": "date +%N > /made"}],
    }
    project.write({"base": "./tools", "config": {"env": {"A": 1}}}, {"tool": [{"fail": {}}]}, files)
    name, repository = f"{front.host}/{project.name}", Repository(front.host, project.name)
    built = project.build("--image", f"{name}:dev", "--push", "--attest", "--cache-to", name, verify=True)
    assert built.image["unpinned"] == {"tools/rolecast.yaml: tool": "it has no releases"}

    provenance = repository.manifest(attached(repository, built.image["manifest"])["provenance"])[0]
    definition = json.loads(repository.read(provenance.layers[0].blob))["predicate"]["buildDefinition"]
    used = {each["name"]: each for each in definition["resolvedDependencies"]}
    assert list(used) == [base, "rolecast.yaml", "tools/rolecast.yaml", "tool"]
    assert used[base]["annotations"] == {"kind": "base"}
    of_base = project.outside("cd tools/roles/tool; sha256sum tasks/main.yml | sha256sum")[:64]
    assert used["tool"]["digest"] == {"dirHash": of_base}

    project.write({"base": "./tools", "config": {"env": {"A": 2}}})
    elsewhere = project.build("--cache-from", name, env={"ROLECAST_CACHE_DIR": str(tmp_path / "empty")})
    assert elsewhere.statuses == {"tool": "pulled"}
    assert project.inside("env -i bash -lc 'echo $A'") == "2\n"
