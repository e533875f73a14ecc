"""One image's build from end to end: layers, finish, verify, export. And its plan, which changes nothing."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from rolecast.build.context import Build
from rolecast.build.failed import failed_ref, keep_failed
from rolecast.build.finish import finish
from rolecast.build.layers import make_layers
from rolecast.build.progress import ImageResult
from rolecast.build.secrets import is_private
from rolecast.build.stages import files_read, unpinned_steps
from rolecast.build.state import ImageState
from rolecast.cache.paths import PathNames
from rolecast.errors import Cancelled, CheckError, RolecastError
from rolecast.oci.image import Image
from rolecast.provision.galaxy import Requirements
from rolecast.spec.references import content_reference
from rolecast.verify import Options, Report, unpacked_size, verify

if TYPE_CHECKING:
    from rolecast.publish.publisher import Attest, Publisher


def build_image(build: Build, result: ImageResult) -> None:
    """Builds an image, verifies it, and only then gives it its names."""
    with ExitStack() as stack:
        if publisher := _publisher(build):
            stack.enter_context(closing(publisher)).check_access()  # a missing login shows before the build
        upload = publisher.upload_early if publisher else lambda _: None
        try:
            state = make_layers(build, upload)
            image = finish(build, state)
        except RolecastError:
            _share_steps(build)
            raise
        assert image is not None
        _share_steps(build)
        result.digest, result.unpinned = image.digest, unpinned_steps(build, state)
        ref = _existing_tag(build, image)
        if publisher and not ref and _is_already_published(build, image, publisher):
            build.pool.await_removals()
            result.manifest, result.download = publisher.push(image), publisher.download
            build.log.progress.say(publisher.unchanged)
            result.refs, result.published = _all_names(build, image), True
            return
        if not ref:
            ref = build.pool.load(image)
            upload(image)
        result.size = _size(build, image, ref)
        if build.builder.options.verify:
            result.report = _verify(build, ref)
            if not result.report.ok:
                refusal = CheckError(f"{build.variant.refs[0]} failed verification, and was not tagged")
                keep_failed(build, image, refusal, "it")
                raise refusal
        result.manifest = _export(build, state, image, ref, publisher, result.report)
        result.refs, result.published = _all_names(build, image), publisher is not None
        result.download = publisher.download if publisher else None
        _tag(build, ref, result.refs)


def plan_image(build: Build, result: ImageResult) -> None:
    """Reports each step as cached or stale. If none is stale, the result has the image's digest."""
    publisher = _publisher(build)
    if image := finish(build, state := make_layers(build)):
        result.digest, result.unpinned = image.digest, unpinned_steps(build, state)
        if publisher and publisher.is_published(image):
            result.published, result.manifest = True, publisher.manifest_digest(image)


def _publisher(build: Build) -> "Publisher | None":
    options, registries = build.builder.options, build.builder.registries
    if not (options.push and registries):
        return None
    from rolecast.publish.publisher import Publisher

    return Publisher(registries, build.variant, options.strict, options.attest, build.secrets.hide)


def _share_steps(build: Build) -> None:
    """Writes the steps to the caches of --cache-to. They serve others, whatever becomes of this image."""
    if build.builder.registries:
        build.builder.registries.share(build.log.records, lambda each: is_private(build.variant, each))


def _existing_tag(build: Build, image: Image) -> str | None:
    """Returns the runtime's name for the image, if its tag is this image already."""
    present = build.builder.runtime.inspect(build.variant.refs[0])
    return present.id if present and image.is_same(present) else None


def _is_already_published(build: Build, image: Image, publisher: "Publisher") -> bool:
    """Returns whether the image was verified and pushed before, so that its layers need not be downloaded."""
    return not (build.cache.no_cache or build.builder.options.output) and publisher.is_proved_elsewhere(image)


def _size(build: Build, image: Image, ref: str) -> int:
    """Returns the sum of the layers' sizes.

    For a base that only the runtime holds, its own figure spares an export. A limit needs the exact one.
    """
    if image.engine_layers:
        info = build.builder.runtime.require(ref)
        return unpacked_size(build.builder.runtime, info) if build.variant.max_size else info.size
    return sum(layer.blob.size for layer in image.layers)


def _verify(build: Build, ref: str) -> Report:
    builder, variant, progress = build.builder, build.variant, build.log.progress
    options = Options(
        variant.expect,
        variant.target.spec.verify.waive,
        variant.tests,
        builder.options.strict,
        project=variant.checkout,
        configs=variant.configs,
        run=variant.commands,
        max_size=variant.max_size,
    )
    progress.step_started("verify", "")
    report = verify(
        builder.runtime,
        ref,
        options,
        reuse=not build.cache.no_cache,
        incremental=not builder.options.push,
        progress=progress.checking,
        stop=builder.cancelled,
    )
    progress.verified(report)
    return report


def _export(
    build: Build,
    state: ImageState,
    image: Image,
    ref: str,
    publisher: "Publisher | None",
    report: Report | None,
) -> str | None:
    """Writes the outputs and pushes the image. Returns its manifest's digest, if it was pushed."""
    builder, outputs, manifest = build.builder, build.builder.options.output, None
    build.pool.await_removals()
    with ExitStack() as stack:
        if outputs:
            from rolecast.publish.output import staged_outputs

            builder.runtime.export_layers(store := build.cache.store, ref, image.diff_ids)
            refs, compression = build.variant.refs, builder.options.compression
            stack.enter_context(staged_outputs(outputs, image, refs, store, builder.cancelled, compression))
        if publisher and report:
            attest = _attester(build, state, image, ref, report) if builder.options.attest else None
            manifest = publisher.push(image, attest, report)
            build.log.progress.say(publisher.summary)
    for output in outputs:
        build.log.progress.say(f"wrote {output}")
    return manifest


def _attester(build: Build, state: ImageState, image: Image, ref: str, report: Report) -> "Attest":
    from rolecast.publish.attachments import BuildFacts, attester, sbom_of

    variant, options, project = build.variant, build.builder.options, build.variant.target.project
    sections = [state.artifacts, *(stage.section.steps for stage in state.stages)]
    facts = BuildFacts(
        variant=variant,
        image=image,
        report=report,
        strict=options.strict,
        parameters={
            "tags": list(options.tags),
            "skipTags": list(options.skip_tags),
            "hasExtraVars": bool(options.extra_vars),
            "locked": build.pins.exact,
        },
        unpinned=unpinned_steps(build, state),
        artifacts=[file for section in sections for files in section.values() for file in files],
        inputs=files_read(build, state),
        paths=PathNames(project, Requirements(build.cache, project, build.pins).folder),
        mask=build.secrets.hide,
    )
    runtime, warn = build.builder.runtime, build.log.progress.warn
    return attester(facts, lambda: sbom_of(runtime, build.cache.store, ref, variant.refs[0], warn))


def _tag(build: Build, ref: str, names: Sequence[str]) -> None:
    """Moves the runtime's tags. All that can still fail has come before."""
    if build.builder.cancelled.is_set():
        raise Cancelled
    build.builder.runtime.untag(failed_ref(build))
    build.builder.runtime.move_tags(ref, names[::-1])


def _all_names(build: Build, image: Image) -> list[str]:
    return [*build.variant.refs, *(content_reference(name, image.digest) for name in build.variant.refs)]
