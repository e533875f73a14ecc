"""Blobs and layers, to and from a registry that fails now and then."""

import gzip
import io
import os
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rolecast.errors import Cancelled
from rolecast.oci.compression import compressed, gzipped
from rolecast.oci.names import Name
from rolecast.oci.store import Blob, DamagedBlobError, Store, digest_of
from rolecast.registry.errors import RegistryError
from rolecast.registry.transfer import BlobTransfer

DATA = random.Random(0).randbytes(3 << 20)


def test_transient_failures_are_tried_again(front, repository, pauses):
    failures = [(503, {}, b""), (429, {"Retry-After": "7"}, b""), (404, {}, b"")]
    front.tamper = lambda request, answer: (
        failures.pop(0) if request.command == "PUT" and failures else answer()
    )
    assert repository.read(repository.write(DATA)) == DATA
    assert pauses == [0.5, 7, 2]

    front.tamper = lambda request, answer: (502, {}, b"")
    with pytest.raises(RegistryError, match=r"answered 502 \(6 attempts\)"):
        repository.tags()


@pytest.mark.parametrize("ranges", [True, False])
def test_a_broken_download_goes_on(front, repository, ranges):
    blob, asked = repository.write(DATA), []

    def cut_once(request, answer):
        asked.append(request.headers["Range"])
        if not ranges:
            del request.headers["Range"]
        status, headers, body = answer()
        return status, headers, body[: 2 << 20] if len(asked) == 1 else body

    front.tamper = cut_once
    repository.download(blob, file := io.BytesIO())
    assert file.getvalue() == DATA
    assert asked == [None, f"bytes={2 << 20}-"]


@pytest.mark.parametrize(
    "content", [gzip.compress(b"another layer"), gzip.compress(bytes(9 << 20)), b"no gzip"], ids=len
)
def test_a_layer_with_other_content_is_not_kept(repository, tmp_path, content):
    layer, transfer = Blob(digest_of(b"layer"), 5), BlobTransfer(tmp_path, print, print)
    transfer.add_source(layer, (repository.write(content), repository))
    with pytest.raises(DamagedBlobError):
        transfer.fetch(layer)
    assert not transfer.sources(layer) and not list(Store(tmp_path).folder.iterdir())


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.binary(max_size=200), max_size=30))
def test_compression_keeps_the_content(chunks):
    assert gzip.decompress(b"".join(gzipped(chunks))) == b"".join(chunks)


@pytest.mark.parametrize("compression", ["gzip", "zstd"])
def test_the_compressed_bytes_do_not_depend_on_the_cores(monkeypatch, compression):
    chunks, digests = [DATA[n << 16 :][: 1 << 19].hex().encode() for n in range(20)], set()
    for cores in (1, 2, 64):
        monkeypatch.setattr(os, "cpu_count", lambda cores=cores: cores)
        digests.add(digest_of(b"".join(compressed(chunks, compression))))
    assert len(digests) == 1


@pytest.mark.parametrize(
    "text, parts",
    [
        ("debian", ("docker.io", "library/debian", "")),
        ("index.docker.io/team/dev:1", ("docker.io", "team/dev", "1")),
        ("team/dev:5000", ("docker.io", "team/dev", "5000")),
        ("localhost/dev", ("localhost", "dev", "")),
        ("host:5000/a/b:c", ("host:5000", "a/b", "c")),
        ("[::1]:5000/dev", ("[::1]:5000", "dev", "")),
    ],
)
def test_names(text, parts):
    assert Name.parse(text) == Name(*parts)


def test_an_interruption_ends_a_transfer(repository, tmp_path):
    layer, transfer = (
        Blob(digest_of(DATA), len(DATA)),
        BlobTransfer(tmp_path, lambda _: transfer.stop.set(), print),
    )
    transfer.add_source(layer, (repository.write(gzip.compress(DATA, 1)), repository))
    with pytest.raises(Cancelled):
        transfer.fetch(layer)
    assert not Store(tmp_path).has(layer)
