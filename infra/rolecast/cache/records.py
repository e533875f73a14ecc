"""Records on disk. A record holds the inputs that some work read, and its result."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Literal

import msgspec

from rolecast.atomic import read_checked, write_checked
from rolecast.cache.inputs import digest
from rolecast.cache.keys import Key, R
from rolecast.cache.results import RESULT_TYPES, RecordName

#: The version of a record's layout and meaning. It is the name of the folder that holds them.
FORMAT = "v1"
#: Enough for the variants of a large matrix, and for going back and forth between branches.
KEPT_PER_KEY = 64


@dataclass(frozen=True)
class Record(Generic[R]):
    #: Each input's name and fingerprint.
    inputs: Mapping[str, str]
    result: R
    made: float = field(default_factory=time.time)
    #: What its step reports: "built" if this command made it, and "pulled" if it came from a registry.
    status: Literal["built", "cached", "pulled"] = "cached"

    def name(self, key: Key[R]) -> RecordName:
        """Returns its name. Under two locks the same inputs take other files, and both results are kept."""
        artifacts = msgspec.to_builtins(getattr(self.result, "artifacts", None))
        return RecordName(key.kind, key.digest, digest([sorted(self.inputs.items()), artifacts]))

    def to_json(self) -> dict[str, Any]:
        return {"inputs": self.inputs, "result": msgspec.to_builtins(self.result), "made": self.made}


class Records:
    """The records in a cache folder. A damaged one counts as none."""

    def __init__(self, cache: Path) -> None:
        self._folder = cache / "records" / FORMAT

    def find(self, key: Key[R]) -> list[Record[R]]:
        """Returns a key's records, the newest first."""
        found = (_read(path, key.kind) for path in (self._folder / key.digest).glob("*.json"))
        return sorted(filter(None, found), key=lambda record: -record.made)

    def get(self, name: RecordName) -> Record[Any] | None:
        return _read(self._folder / name.key / f"{name.inputs}.json", name.kind)

    def add(self, key: Key[R], record: Record[R], kept: int = KEPT_PER_KEY) -> None:
        """Stores a record in place of one with the same inputs, and drops all but the `kept` newest."""
        folder = self._folder / key.digest
        target = folder / f"{record.name(key).inputs}.json"
        write_checked(target, record.to_json())
        with suppress(FileNotFoundError):  # another build may be dropping them too
            others = sorted(set(folder.glob("*.json")) - {target}, key=os.path.getmtime, reverse=True)
            for path in others[kept - 1 :]:
                path.unlink()


def _read(path: Path, kind: str) -> Record[Any] | None:
    with suppress(KeyError, TypeError, msgspec.ValidationError):
        stored = read_checked(path)
        return Record(stored["inputs"], msgspec.convert(stored["result"], RESULT_TYPES[kind]), stored["made"])
    return None
