"""The stages of one image's build: base, steps, copies, finish, verify, export."""

import functools
from contextlib import ExitStack, nullcontext
from typing import TYPE_CHECKING

from rolecast import credentials
from rolecast.build.base.choice import base_of
from rolecast.build.base.python import make_python, reuse_python
from rolecast.build.copy.stage import add_copies, check_sources
from rolecast.build.failed import failed_ref, keep_failed, keep_failed_step
from rolecast.build.finish import finish
from rolecast.build.image_build import ImageBuild
from rolecast.build.steps.playbook import Playbook
from rolecast.errors import Cancelled, CheckError, RolecastError, StepError
from rolecast.lock.file import LockedImage
from rolecast.lock.pins import listed
from rolecast.lock.sections import add_to_lock, base_name, lock_path
from rolecast.oci.image import Image
from rolecast.provision.failures import RenameRefusedError
from rolecast.spec.reader import shown
from rolecast.spec.references import content_reference
from rolecast.verify import Options, verify

if TYPE_CHECKING:
    from rolecast.publish.publisher import Publisher


class CachedFolderError(Exception):
    """A step failed only because an earlier one came from the cache, so the build must run them all."""


def build_image(build: ImageBuild) -> None:
    """Builds an image, verifies it, and only then gives it its names."""
    publisher = _open_publisher(build)
    with publisher or nullcontext():
        build_layers(build)
        image = finish(build)
        _share_steps(build)
        held = _held_as(build, image)
        if publisher and not held and _republish(build, image, publisher):
            return
        ref = held or build.pool.load(image)
        build.result.size = _size(build, image, ref)
        if publisher and not held:
            publisher.upload_early(image)
        if build.builder.options.verify:
            _verify(build, image, ref)
        _export(build, image, ref, publisher)


def build_layers(build: ImageBuild) -> None:
    """Runs the stages that make layers. A lock needs no more, and nor does a spec that is copied from."""
    spec, env = build.variant.target.spec, build.variant.config.get("Env", {})
    credentials.refuse("config.env", credentials.variables_among(env), spec.verify.waive)
    playbooks = _open_playbooks(build)
    _lay_base(build)
    _run_steps(build, playbooks)
    add_copies(build, build_layers, may_write=True)
    _note_artifacts(build)


def _open_publisher(build: ImageBuild) -> "Publisher | None":
    """Returns the publisher for --push, so that a missing login shows before the build and not after it."""
    options, registries = build.builder.options, build.builder.registries
    if not options.push:
        return None
    from rolecast.publish.publisher import Publisher

    assert registries and options.verify
    publisher = Publisher(registries, build.variant, options.strict, options.attest, build.masked)
    publisher.check_access()
    build.after_step = lambda: publisher.upload_early(build.state.image)
    return publisher


def _open_playbooks(build: ImageBuild) -> list[Playbook]:
    """Returns the variant's playbooks, and has them checked before the first work is done."""
    playbooks = [Playbook(build, run) for run in build.variant.runs]

    @functools.cache
    def check() -> None:
        for playbook in playbooks:
            playbook.install_requirements()
            playbook.check()
        check_sources(build)

    build.before_work = check
    return playbooks


def _lay_base(build: ImageBuild) -> None:
    base = base_of(build)
    if not base.reuse():
        build.before_work()
        base.make()
    if build.variant.runs and not reuse_python(build):
        make_python(build)


def _run_steps(build: ImageBuild, playbooks: list[Playbook]) -> None:
    steps = build.result.steps
    try:
        for playbook in playbooks:
            playbook.run()
    except RolecastError as error:
        _share_steps(build)
        if isinstance(error, RenameRefusedError) and _may_be_cached_folder(build, error.path):
            raise CachedFolderError from error
        if isinstance(error, StepError) and steps and steps[-1].status == "failed":
            keep_failed_step(build, steps[-1].name, error)
        raise
    build.pool.dismiss()


def _may_be_cached_folder(build: ImageBuild, path: str) -> bool:
    """Returns whether what a task could not rename may be a folder of a step that this build did not run."""
    reused = [step for step in build.result.steps if step.status in ("cached", "pulled") and step.layer]
    if build.cache.no_cache or all(step.name == "base" for step in reused):
        return False
    return not path.startswith("/") or build.pool.has_folder(path)


def _note_artifacts(build: ImageBuild) -> None:
    """Gives the result its section of a lock, and adds to the spec's lock what is new to it."""
    state, builder, variant = build.state, build.builder, build.variant
    build.result.locked = taken = LockedImage(base_name(variant), state.suites, state.artifacts)
    build.pins.refuse_outdated(state.artifacts, finished=True)
    for step, reason in build.pins.unpinned.items():
        if step in state.unpinned:
            build.result.unpinned[step] = build.masked(reason)
            build.progress.say(f"{step} is unpinned: {build.masked(reason)}")
    if not builder.rewrites_lock and (added := add_to_lock(variant, builder.platform, taken)):
        build.progress.say(f"added to {shown(lock_path(variant.target))}: {listed([c.new for c in added])}")
    if build.pins.locked or builder.rewrites_lock:
        warn_of_unpinned(build)


def warn_of_unpinned(build: ImageBuild) -> None:
    for step, unpinned in build.state.unpinned.items():
        if unpinned and step not in build.pins.unpinned:
            what = f"the lock cannot pin what {step} takes: {listed(unpinned)}"
            build.progress.say(f"warning: {what}. --locked refuses that, unless `unpinned` names the step")


def _share_steps(build: ImageBuild) -> None:
    """Writes the steps to the caches of --cache-to. They serve others, whatever becomes of this image."""
    if build.builder.registries:
        build.builder.registries.share(build.state.records)


def _held_as(build: ImageBuild, image: Image) -> str | None:
    """Returns the runtime's name for the image, if its tag is this image already."""
    present = build.builder.runtime.inspect(build.variant.refs[0])
    return present.id if present and image.is_same(present) else None


def _size(build: ImageBuild, image: Image, ref: str) -> int:
    """Returns the sum of the layers' sizes. For a base that only the runtime holds, the runtime is asked."""
    if image.engine_layers:
        return build.builder.runtime.require(ref).size
    return sum(layer.blob.size for layer in image.layers)


def _republish(build: ImageBuild, image: Image, publisher: "Publisher") -> bool:
    """Pushes the names of an image that was verified and pushed before, if that spares downloading it."""
    if build.cache.no_cache or build.builder.options.output or not publisher.spares_download(image):
        return False
    build.pool.await_removals()
    build.result.manifest = publisher.push(image)
    build.progress.say(publisher.unchanged)
    build.result.refs, build.result.published = _all_names(build, image), True
    return True


def _verify(build: ImageBuild, image: Image, ref: str) -> None:
    builder, variant = build.builder, build.variant
    options = Options(
        variant.expect,
        variant.target.spec.verify.waive,
        variant.tests,
        builder.options.strict,
        project=variant.checkout,
        configs=variant.configs,
    )
    build.progress.step_started("verify", "")
    build.result.report = report = verify(
        builder.runtime,
        ref,
        options,
        reuse=not build.cache.no_cache,
        incremental=not builder.options.push,
        progress=build.progress.checking,
        stop=builder.cancelled,
    )
    build.progress.verified(report)
    if not report.ok:
        refusal = CheckError(f"{variant.refs[0]} failed verification, and was not tagged")
        keep_failed(build, image, refusal, "it")
        raise refusal


def _export(build: ImageBuild, image: Image, ref: str, publisher: "Publisher | None") -> None:
    """Pushes and tags the image. All that can still fail comes before the first tag moves."""
    runtime, result = build.builder.runtime, build.result
    build.pool.await_removals()
    with ExitStack() as outputs:
        if build.builder.options.output:
            from rolecast.publish.output import staged_outputs

            runtime.export_layers(build.cache.store, ref, image.diff_ids)
            outputs.enter_context(
                staged_outputs(
                    build.builder.options.output,
                    image,
                    build.variant.refs,
                    build.cache.store,
                    build.builder.cancelled,
                )
            )
        if publisher:
            assert result.report
            attest = None
            result.manifest = publisher.push(image, attest, result.report.files_read)
            build.progress.say("published")
    result.refs, result.published = _all_names(build, image), publisher is not None
    if build.builder.cancelled.is_set():
        raise Cancelled
    runtime.untag(failed_ref(build))
    runtime.move_tags(ref, result.refs[::-1])


def _all_names(build: ImageBuild, image: Image) -> list[str]:
    return [*build.variant.refs, *(content_reference(name, image.digest) for name in build.variant.refs)]
