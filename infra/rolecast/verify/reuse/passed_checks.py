"""Keeps each image's passed checks, and finds those that still hold for a later image."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rolecast import settings
from rolecast.cache import keys
from rolecast.cache.inputs import digest
from rolecast.cache.records import Record, Records
from rolecast.cache.results import Passes, Survey
from rolecast.oci.image import ImageInfo, shared_layers
from rolecast.verify.options import Options
from rolecast.verify.report import Check
from rolecast.verify.reuse.confirm import Candidate
from rolecast.verify.reuse.layer_diff import LayerDiff
from rolecast.verify.reuse.reports import verifier
from rolecast.verify.reuse.rule import classify

if TYPE_CHECKING:
    from rolecast.runtime import Runtime

#: No check's command is affected by these. The variables of Env are compared one by one, in the survey.
_IGNORED_SETTINGS = ("Env", "Labels", "Cmd", "Entrypoint", "ExposedPorts", "StopSignal", "Healthcheck")
#: The options that cannot turn a reusable pass into a failure. Every other option is in the key.
#: They choose checks, weigh findings, or feed checks that always run.
_IGNORED_OPTIONS = (
    "only",
    "waive",
    "strict",
    "tests",
    "project",
    "project_digest",
    "configs",
    "run",
    "max_size",
)
#: How many images' passes are kept for one base, and with how many of the nearest an image is compared.
_KEPT, _COMPARED = 32, 6


class PassStore:
    """The cached passes of the images that have the same lowest layer as `image`."""

    def __init__(self, runtime: "Runtime", image: ImageInfo, options: Options) -> None:
        self._image = image
        terms = sorted(item for item in options.to_json().items() if item[0] not in _IGNORED_OPTIONS)
        self._key = keys.passes([verifier(runtime, options), terms], image)
        self._records = Records(settings.cache_dir())
        self._diff = LayerDiff(runtime, settings.cache_dir(), image)
        config: dict[str, Any] = {k: v for k, v in image.config.items() if v and k not in _IGNORED_SETTINGS}
        self._config = digest(sorted(config.items()))

    def add(self, checks: Iterable[Check], survey: Survey) -> None:
        passed = [check.id for check in checks if check.status == "pass"]
        inputs = {"image": digest([self._image.layers, self._image.config])}
        self._records.add(
            self._key, Record(inputs, Passes(passed, self._image.layers, self._config, survey)), _KEPT
        )

    def candidates(self) -> list[Candidate]:
        """Returns the earlier images whose files allow some reuse, those that allow the most first."""
        earlier = [r.result for r in self._records.find(self._key) if r.result.config == self._config]
        most = max((shared_layers(passes.layers, self._image.layers) for passes in earlier), default=0)
        nearest = [passes for passes in earlier if shared_layers(passes.layers, self._image.layers) == most]
        found = []
        for passes in nearest[:_COMPARED]:
            changes = self._diff.since(passes.layers)
            if changes and (edit := classify(changes)) and (checks := edit.untouched(passes.checks)):
                found.append(Candidate(checks, passes.survey, edit))
                if edit.only_variables:
                    break
        return sorted(found, key=lambda candidate: -len(candidate.checks))
