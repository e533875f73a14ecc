"""A spec's `verify.project` and `verify.configs`."""

import pytest

from checkouts import ML_PROJECT, write
from rolecast.errors import UsageError
from rolecast.publish.proof import VERIFIED, annotations_for
from rolecast.spec import Overrides, find_target, variants_of


def variants(folder, verify, more=""):
    write(folder, {"rolecast.yaml": f"base: a\nverify: {verify}\n{more}"})
    return variants_of(find_target(folder), Overrides())


def test_each_image_of_a_matrix_has_its_configs(tmp_path):
    found = variants(tmp_path, '{project: ., configs: "{{ c }}"}', 'matrix: {c: ["", cuda last]}')
    assert [(each.checkout, each.configs) for each in found] == [(tmp_path, ()), (tmp_path, ("cuda", "last"))]


@pytest.mark.parametrize(
    ("verify", "words"), [("{configs: [a]}", "needs verify.project"), ("{project: gone}", "no folder")]
)
def test_refusals(tmp_path, verify, words):
    with pytest.raises(UsageError, match=rf"rolecast\.yaml:2: .*{words}"):
        variants(tmp_path, verify)


def test_a_published_proof_is_for_these_files_and_configs_in_any_folder(tmp_path):
    def demands(name, configs, edits):
        folder = write(tmp_path / name, ML_PROJECT | edits)
        [variant] = variants(folder, f"{{project: ., configs: {configs}}}", "image: registry.example/a")
        return annotations_for(variant, strict=False)[VERIFIED]

    first = demands("a", "cuda", {})
    assert demands("b", "cuda", {"main.cc": ""}) == first
    assert demands("c", "cuda13", {}) != first
    assert demands("d", "cuda", {"configured.bazelrc": "build -c opt"}) != first
