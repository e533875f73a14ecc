"""What `diff` says a machine downloads, and the sizes of its packages."""

import pytest

from image_files import noise, printed, write_image
from rolecast.cli import diff as command

K = 100_000


@pytest.fixture
def diff(layer, cache, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(command, "_ask_tools", lambda *_: None)  # it would start a sandbox

    def run(a, b, *words, status=1):
        refs = (write_image(tmp_path / name, [*map(layer, each)]) for name, each in (("a", a), ("b", b)))
        return printed(capsys, "diff", *refs, *words, status=status)

    return run


@pytest.mark.parametrize(
    ("layers", "classic", "reusing_blobs"),
    [([1, 2, 3], 0, 0), ([1, 2], 0, 0), ([1, 2, 3, 4, 4], 4, 4), ([1, 4, 3], 7, 4), ([2, 1, 3], 6, 0)],
)
def test_the_download_with_each_kind_of_store(diff, layers, classic, reusing_blobs):
    a, b = ([{"file": noise(n * K), "zeros": bytes(K)} for n in each] for each in ([1, 2, 3], layers))
    result = diff(a, b, "--json", status=int(a != b))
    assert result["download"] == pytest.approx(classic * K, rel=0.02)
    assert result["download_reusing_blobs"] == pytest.approx(reusing_blobs * K, rel=0.02)
    assert ("reuses blobs" in diff(a, b, status=int(a != b))) == (reusing_blobs < classic)


def test_each_changed_package_has_its_size(diff):
    def pip(name, version, size):
        info = f"site/{name}-{version}.dist-info"
        texts = {f"{info}/METADATA": f"Name: {name}\nVersion: {version}\n", f"{info}/RECORD": f"{name}.so,,"}
        return texts | {f"site/{name}.so": bytes(size)}

    a, b = [pip("gone", 1, K) | pip("newer", 1, 5 * K)], [pip("added", 1, 2 * K) | pip("newer", 2, 4 * K)]
    assert [(each["name"], each["size"], each["growth"]) for each in diff(a, b, "--json")["packages"]] == [
        ("pypi/added", 2 * K, 2 * K),
        ("pypi/gone", K, -K),
        ("pypi/newer", 4 * K, -K),
    ]
    assert "~ pypi/newer 1 2 400 kB (-100 kB)" in " ".join(diff(a, b).split())
