"""The cache in a registry."""

import json
import re
from urllib.parse import urlsplit

import msgspec
import pytest

from memory_registry import gitlab, harbor, immutable, quay
from rolecast.cache import record_codec
from rolecast.cache.keys import Key
from rolecast.cache.records import Record
from rolecast.cache.registry import RegistryCache
from rolecast.cache.results import StepOutput
from rolecast.oci.store import Store
from rolecast.registry.transfer import BlobTransfer

KEY = Key("step", "a" * 64)


def cache_in(repository, folder, said=None, scope=""):
    say = [].append if said is None else said.append
    transfer = BlobTransfer(folder, print, say)
    return RegistryCache(repository, scope, transfer, say), transfer


def shared(repository, folder, record):
    cache_in(repository, folder)[0].add(record.name(KEY), record)


@pytest.mark.parametrize("rule", [harbor, gitlab, quay, immutable])
def test_records_travel_through_a_hosted_registry(front, repository, tmp_path, rule):
    front.tamper, said, scope = rule, [], "s" * record_codec.LONGEST_SCOPE
    layer = Store(tmp_path / "first").add([b"layer"])
    records = [Record({"var:a": "1"}, StepOutput(), 2.0), Record({}, StepOutput(layer), 1.0)]
    writers = [cache_in(repository, tmp_path / "first", said, scope)[0] for _ in range(2)]
    assert [list(writer.find("step", KEY.digest)) for writer in writers] == [[], []]
    for writer in writers:
        for record in records:
            writer.add(record.name(KEY), record)
    assert all(re.fullmatch(r"\w[\w.-]{,127}", tag) for tag in repository.tags())

    reader, transfer = cache_in(repository, tmp_path / "second", said, scope)
    assert [record.result.layer for record in reader.find("step", KEY.digest)] == [None, layer]
    transfer.fetch(layer)
    assert Store(tmp_path / "second").has(layer) and not said


def test_finding_a_record_among_many_asks_for_no_manifest(front, repository, tmp_path):
    for number in range(12):
        shared(repository, tmp_path, Record({"var:n": str(number)}, StepOutput(), float(number)))
    front.requests.clear()
    found = cache_in(repository, tmp_path)[0].find("step", KEY.digest)
    assert next(found).made == 11 and len(front.seen("/blobs/")) == 1
    assert [record.made for record in found] == list(range(10, -1, -1))
    assert not front.seen("/manifests/")


def test_records_of_many_runners_are_all_found_page_by_page(front, repository, tmp_path):
    for made, word in enumerate("abca", start=1):
        shared(repository, tmp_path, Record({"var:word": word}, StepOutput(), float(made)))
    tags = sorted(repository.tags())

    def one_per_page(request, answer):
        if "/tags/list" not in request.path:
            return answer()
        page = int(urlsplit(request.path).query or 0)
        link = {"Link": f'<list?{page + 1}>; rel="next"'} if page + 1 < len(tags) else {}
        return 200, link, json.dumps({"tags": [tags[page]]}).encode()

    front.tamper = one_per_page
    found = cache_in(repository, tmp_path)[0].find("step", KEY.digest)
    assert [(record.inputs["var:word"], record.made) for record in found] == [("a", 4), ("c", 3), ("b", 2)]


class Malformed(dict):
    """A step's result with these fields replaced."""

    blobs = ()

    def __init__(self, change):
        super().__init__(msgspec.to_builtins(StepOutput()) | change)


@pytest.mark.parametrize(
    "inputs, change",
    [
        ({}, {"touched": []}),
        ({}, {"state": "{"}),
        ({}, {"extra": 1}),
        ({}, {"apt_lists": {"blob": {"digest": "../x", "size": 1}, "fetched": 0}}),
        ({"var:a": 1}, {}),
        ({"plugin:7": "x"}, {}),
    ],
)
def test_a_malformed_record_is_ignored(repository, tmp_path, inputs, change):
    shared(repository, tmp_path, Record({"var:good": "1"}, StepOutput()))
    shared(repository, tmp_path, Record(inputs, Malformed(change)))
    found = cache_in(repository, tmp_path, said := [])[0].find("step", KEY.digest)
    assert [record.inputs for record in found] == [{"var:good": "1"}]
    assert "malformed" in said[0]
