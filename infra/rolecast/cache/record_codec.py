"""The form of a record in a registry: an image whose configuration holds it, under a tag of its own.

No two runners write one tag, so none loses another's record, and tags may be immutable. The tag ends in the
configuration's digest, so reading a record takes no request for a manifest, which Docker Hub would count.
"""

import base64
import json
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import msgspec

from rolecast.cache.records import KEPT_PER_KEY, Record
from rolecast.cache.results import RESULT_TYPES, RecordName
from rolecast.oci.store import Blob
from rolecast.registry.errors import MalformedError
from rolecast.registry.manifests import data_configuration

#: What a tag's 128 characters leave for the name of a scope.
LONGEST_SCOPE = 40


class _StoredRecord(msgspec.Struct, forbid_unknown_fields=True):
    inputs: dict[Annotated[str, msgspec.Meta(pattern=r"^[^\0]*\Z")], str]
    result: dict[str, Any]
    made: Annotated[float, msgspec.Meta(ge=0, lt=1e10)]


class _Envelope(msgspec.Struct):
    key: str
    record: _StoredRecord
    compressed: dict[str, Blob] = {}


def encoded(name: RecordName, record: Record[Any], compressed: Mapping[str, Blob] | None = None) -> bytes:
    """Returns a record's configuration. `compressed` has its image's layers, by uncompressed digest."""
    layers = dict(compressed or {})
    envelope = {"key": name.key, "record": record.to_json(), "compressed": msgspec.to_builtins(layers)}
    return json.dumps(data_configuration(list(layers)) | envelope).encode()


def decoded(data: bytes, key: str, kind: str, what: str) -> Record[Any]:
    """Returns the record in a configuration, having checked its shape. `what` names it in errors."""
    try:
        envelope = msgspec.convert(json.loads(data), _Envelope)
        stored = envelope.record
        result = msgspec.convert(stored.result, RESULT_TYPES[kind])
        if any(blob.size <= 0 for blob in [*result.blobs, *envelope.compressed.values()]):
            raise ValueError("one of its layers has no size")
        if kind == "step" and stored.result.get("state"):
            msgspec.convert(json.loads(stored.result["state"]), list[list[Any]])
        for plugin in (name.removeprefix("plugin:") for name in stored.inputs if name.startswith("plugin:")):
            msgspec.json.decode(plugin, type=tuple[str, str, list[Any] | None])
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise MalformedError(f"{what} is malformed: {str(error)[:200]!r}") from None
    if envelope.key != key:
        raise MalformedError(f"{what} belongs to another key")
    return Record(stored.inputs, result, stored.made, "pulled")


def compressed_layers(data: bytes) -> dict[str, Blob]:
    """Returns the layers in a configuration that `decoded` has accepted, by uncompressed digest."""
    return msgspec.convert(json.loads(data), _Envelope).compressed


def tag_of(scope: str, name: RecordName, record: Record[Any], configuration: str = "") -> str:
    """Returns a record's tag. Without its configuration's digest, returns how that tag begins."""
    digest = base64.urlsafe_b64encode(bytes.fromhex(configuration.removeprefix("sha256:"))).decode()
    time = int(record.made * 1000)
    return f"{_start(scope)}v2-{name.key[:20]}-{time:011x}{name.inputs[:8]}{digest.rstrip('=')}"


def configuration_in(tag: str) -> str:
    """Returns the digest at the end of a record's tag."""
    return f"sha256:{base64.urlsafe_b64decode(tag[-43:] + '=').hex()}"


def tags_for(scope: str, key: str, tags: Iterable[str], inputs: str = "") -> list[str]:
    """Returns the tags of a key's records, the newest first, and one for each set of inputs."""
    start = re.escape(_start(scope))
    pattern = re.compile(rf"{start}v2-{key[:20]}-([0-9a-f]{{11}})([0-9a-f]{{8}})[\w-]{{43}}", re.ASCII)
    matches = filter(None, map(pattern.fullmatch, tags))
    found = [(match[1], match[2], match[0]) for match in matches if match[2].startswith(inputs[:8])]
    newest = {each[1]: each for each in sorted(found)}
    return [tag for _, _, tag in sorted(newest.values(), reverse=True)[:KEPT_PER_KEY]]


def _start(scope: str) -> str:
    return f"{scope}-" if scope else ""
