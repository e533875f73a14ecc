"""What an image's last build did. It explains why a step is stale, and never decides whether it is."""

from collections.abc import Mapping, Sequence
from typing import Any

from rolecast.build.context import Build
from rolecast.build.state import step_name
from rolecast.cache import keys, reasons
from rolecast.cache.inputs import digest
from rolecast.cache.keys import Key, source_hash
from rolecast.cache.records import Record
from rolecast.cache.results import LastStep, StepOutput
from rolecast.oci.image import Image


class LastBuild:
    def __init__(self, build: Build) -> None:
        self._build = build

    def find(self, name: str) -> Record[LastStep] | None:
        """Returns what the next step read and ran on last time."""
        return next(iter(self._build.cache.records.find(self._key(name))), None)

    def remember(
        self,
        name: str,
        inputs: Mapping[str, str],
        below: Image,
        prefixes: Sequence[str] = (),
        rerun: str = "",
    ) -> None:
        last = LastStep(_layers(below), source_hash("steps"), self._settings(below, prefixes), rerun)
        self._build.cache.replace(self._key(name), Record(inputs, last))

    def why_stale(
        self,
        last: Record[LastStep] | None,
        candidates: Sequence[Record[StepOutput]],
        now: Mapping[str, str],
        below: Image,
        prefixes: Sequence[str] = (),
    ) -> str:
        """Returns why a step has to run. `candidates` are its records on these layers; none holds."""
        if not last and not any(record.status == "pulled" for record in candidates):
            return "not built before"
        if last and last.result.source_hash != source_hash("steps"):
            return "it was built by another release of rolecast"
        in_key = []
        if last:
            settings = self._settings(below, prefixes)
            in_key = [
                f"{name} changed" for name, then in last.result.settings.items() if settings[name] != then
            ]
            in_key += filter(None, [reasons.changed_layers(last.result.below, _layers(below))])
        earlier: list[Record[Any]] = [*filter(None, [last]), *([] if in_key else candidates)]
        own = reasons.nearest_change([record.inputs for record in earlier], now)
        changes = ", ".join(filter(None, [own, *in_key]))
        return changes or (last and last.result.rerun) or "its record is no longer in the cache"

    def _settings(self, below: Image, prefixes: Sequence[str]) -> dict[str, str]:
        """Returns a hash of each part of `keys.step` other than the layers."""
        parts = {
            "the platform": below.platform,
            "SOURCE_DATE_EPOCH": below.epoch,
            "the base's ENV": below.config.get("Env"),
            "the base's working folder": below.config.get("WorkingDir"),
            "the names of the secrets": sorted(self._build.secrets.values),
            "the list of caches": self._build.variant.caches,
            "its standalone folders": list(prefixes),
        }
        return {name: digest(value) for name, value in parts.items()}

    def _key(self, name: str) -> Key[LastStep]:
        variant, earlier = self._build.variant, sum(step.name == name for step in self._build.log.steps)
        return keys.last_step(str(variant.target.project), variant.refs[0], name, earlier)


def _layers(image: Image) -> list[tuple[str, str]]:
    carried = [(image.carried.digest, "/etc/hosts, /dev/shm or apt's downloads")] if image.carried else []
    return [*((layer.blob.digest, step_name(layer)) for layer in image.layers), *carried]
