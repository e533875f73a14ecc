"""The image that a build starts from: made from the Debian mirror, or taken from the engine."""

import time
from collections.abc import Sequence
from dataclasses import asdict

from rolecast.cache.inputs import digest
from rolecast.cache.records import Record
from rolecast.engine import ImageInfo
from rolecast.errors import SurroundingsError, UsageError
from rolecast.oci.image import Image, Layer
from rolecast.oci.store import Blob
from rolecast.packages.lockfile import Taken
from rolecast.packages.mirror import Mirror, debian_mirror
from rolecast.packages.pins import VENDOR_AGAIN
from rolecast.provision.chain import Chain
from rolecast.provision.context import Context
from rolecast.provision.progress import StepResult
from rolecast.spec import Debian


def lay_base(context: Context, chain: Chain, base: Debian | str, pull: bool) -> None:
    """In a plan, a base that is not there leaves the chain without one."""
    if isinstance(base, str):
        _from_engine(context, chain, base, pull)
    elif mirror := debian_mirror():
        _from_mirror(context, chain, base.debian, mirror, pull)
    else:
        _from_engine(context, chain, f"debian:{base.debian}", pull)


def _from_engine(context: Context, chain: Chain, ref: str, pull: bool) -> None:
    engine = context.engine

    def fitting() -> ImageInfo | None:
        info = engine.inspect(ref)
        return info if info and context.chosen_platform in (None, info.platform) else None

    if image := _vendored(context, chain):
        _start_on(chain, ref, image)
        return
    if (pull and not chain.pins.offline) or not (info := fitting()):
        if chain.pins.offline:
            raise SurroundingsError(
                f"the build is offline, and neither the engine nor {chain.pins.offline} has {ref}",
                VENDOR_AGAIN,
            )
        if context.remote and (image := context.remote.base(ref, context.platform, context.epoch)):
            _start_on(chain, ref, image)
            return
        why = "--pull" if pull else f"the engine does not have {ref}"
        if context.planning:
            chain.report(StepResult("base", [], "stale", why))
            return
        chain.before_work()
        chain.progress.say(f"pulling {ref}")
        try:
            engine.pull(ref, context.chosen_platform)
        except SurroundingsError as error:
            if any(word in error.message for word in ("not found", "manifest unknown", "does not exist")):
                raise UsageError(
                    error.message, "check the base's name, and `docker login` for a private one."
                ) from error
            raise
        if not (info := fitting()):
            raise UsageError(f"{ref} has no image for {context.platform}", "choose another base or platform.")
    _start_on(chain, ref, Image.of(info, context.epoch))


def _vendored(context: Context, chain: Chain) -> Image | None:
    locked = [taken for taken in chain.pins.files("base") if taken.kind == "image"]
    if not (chain.pins.offline and locked):
        return None
    from rolecast.packages import vendored_base

    return vendored_base.read(chain.pins.offline, locked[0], context.store, context.epoch)


def _start_on(chain: Chain, ref: str, image: Image) -> None:
    """Engines name an image differently, so a lock holds the hash of its layers' digests."""
    taken = Taken("image", ref, "", digest(image.diff_ids), "layers")
    chain.start(image, chain.pins.accept("base", [taken], ()))


def _from_mirror(context: Context, chain: Chain, suite: str, mirror: Mirror, pull: bool) -> None:
    key, pins = ["base", suite, mirror.key, context.platform, context.epoch], chain.pins
    locked = pins.files("base") if pins.is_whole("base") else []
    afresh = not locked and (pull or pins.update == () or not pins.is_whole("base"))
    why = "--no-cache" if context.no_cache else "taken afresh" if afresh else "not built before"
    if locked and context.usable_records(key):
        why = "the lock has other packages"

    def reuse() -> bool:
        for record in context.usable_records(key) if afresh else context.all_records(key):
            layer = Layer(Blob(**record.result["blob"]), record.result["made_by"])
            taken = [Taken(**each) for each in record.result["taken"]]
            fits = not locked or {t.sha256 for t in taken} == {t.sha256 for t in locked}
            if fits and context.can_get(layer.blob) and (record.made >= context.started or not afresh):
                chain.records.append(context.keep(key, record))
                image = Image(context.platform, context.epoch, (layer,), record.result["config"])
                chain.start(image, locked or taken, record.result["suites"])
                chain.report(StepResult("base", [], record.status, layer=layer.blob.digest))
                return True
        return False

    if reuse():
        return
    if context.planning:
        chain.report(StepResult("base", [], "stale", why))
        return
    chain.before_work()
    with context.locked(key):
        if reuse():
            return
        chain.progress.step_started("base", why)
        started = time.monotonic()
        try:
            image, taken, suites = _bootstrap(context, chain, suite, mirror)
        except Exception:
            chain.report(StepResult("base", [], "failed", why, None, time.monotonic() - started))
            raise
        result = {"config": image.config, "suites": suites, "taken": [asdict(each) for each in taken]}
        chain.records.append(context.keep(key, Record({}, asdict(image.layers[0]) | result)))
    chain.start(image, taken, suites)
    chain.report(StepResult("base", [], "built", why, image.diff_ids[0], time.monotonic() - started))


def _bootstrap(
    context: Context, chain: Chain, suite: str, mirror: Mirror
) -> tuple[Image, Sequence[Taken], Sequence[str]]:
    from rolecast.packages.base import install
    from rolecast.packages.locked_base import choose

    def progress(text: str) -> None:
        (chain.progress.say if text.startswith("warning:") else chain.progress.task_started)(text)

    selection, taken = choose(mirror, suite, context.platform, chain.pins, progress)
    image = install(
        context.engine, context.store, mirror, selection, context.platform, context.epoch, progress
    )
    return image, taken, selection.suites
