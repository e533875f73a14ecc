"""Adds each of these layers to an image: from its record, or else by writing it."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from rolecast import credentials, provides
from rolecast.build.context import Build
from rolecast.build.copy.layer import NewLayer
from rolecast.build.copy.sources import Item, image_items, project_items
from rolecast.build.last_build import LastBuild
from rolecast.build.secrets import vault_files
from rolecast.build.state import ImageState
from rolecast.build.steps.handler import refuse_credentials
from rolecast.cache import keys
from rolecast.cache.inputs import ABSENT, InputHasher, digest
from rolecast.cache.paths import PathNames
from rolecast.cache.records import Record
from rolecast.cache.results import StepOutput
from rolecast.oci.files import ImageFile
from rolecast.oci.image import Image, Layer
from rolecast.oci.tree import File, FileTree
from rolecast.spec import CopyEntry, Variant
from rolecast.spec.reader import shown

#: Returns the name and fingerprint of everything that a layer is made from.
Inputs = Callable[[], Mapping[str, str]]
#: Returns the paths of the text files that are all that a layer reads or writes in an image.
Paths = Callable[[FileTree], list[str]]


def _origin_name(origin: Variant | str) -> str:
    return origin if isinstance(origin, str) else shown(origin.target.document.path)


def private_paths(build: Build) -> set[str]:
    """Returns the real paths that no `copy` takes: the cache, the outputs and the vault's passwords."""
    outputs = [file.path for file in map(ImageFile.parse, build.builder.options.output) if file]
    return {*map(os.path.realpath, [build.cache.folder, *outputs, *vault_files(build.variant)])}


class DirectSteps:
    """Writes layers with no container. Its `state` is the image after those so far."""

    def __init__(self, build: Build, state: ImageState) -> None:
        self._build, self.state, self._last_build = build, state, LastBuild(build)
        #: The files of the image so far, once a layer has had to be written, and how many layers that is.
        self._tree, self._layers_in_tree = FileTree(build.cache.store), 0

    def copy(self, entry: CopyEntry, origin: Image | None) -> None:
        """Adds an entry of `copy`. `origin` is the image that it names, if it names one."""
        build, project = self._build, self._build.variant.target.project
        own = {"entry": digest([entry.sources, entry.dest, entry.owner, entry.mode])}

        def inputs() -> dict[str, str]:
            if entry.origin:
                return own | {"origin": digest(origin and origin.diff_ids)}
            return own | self._fingerprints(project_items(entry, project, private_paths(build)))

        def fill(layer: NewLayer) -> None:
            if entry.origin and origin:
                tree = self._extended(FileTree(build.cache.store), origin, 0)
                items = image_items(entry, tree, _origin_name(entry.origin))
                layers = {item.origin.layer for item in items if isinstance(item.origin, File)}
                build.cache.store.check(*filter(None, layers))
            else:
                items = project_items(entry, project, private_paths(build))
            layer.place(items, entry.dest, layer.owner(entry.owner) if entry.owner else None, entry.mode)

        self.add(f"copy {entry.dest}", entry.where, inputs, fill)

    def add(
        self,
        name: str,
        where: str,
        inputs: Inputs,
        fill: Callable[[NewLayer], None],
        paths: Paths | None = None,
    ) -> None:
        """Adds one layer, into which `fill` puts the files. `where` names its place in the spec."""
        build, below, now = self._build, self.state.image, inputs()
        if earlier := build.log.first_stale:
            return build.log.end(name, "stale", why=f"follows {earlier.name}, which is stale")
        work = build.work(keys.direct_layer(now, below, build.secrets.values))
        try:
            if not (record := work.find(claim=True)):
                why = self._why_stale(name, now, had_record=bool(work.candidates))
                if build.builder.is_plan:
                    return build.log.end(name, "stale", why=why)
                build.log.start(name, why)
                record = Record({}, self._write(where, fill, paths), status="built")
            refuse_credentials(build, name, record.result)
            if record.status == "built" and inputs() != now:
                build.log.progress.say(f"a file changed while {name} read it, so the step is not cached")
            else:
                work.keep(record)
        finally:
            work.release()
        self._last_build.remember(name, now, below)
        self.state = self.state.after(name, record.result, build.pins)
        return build.log.end(name, record.status, record.result.layer)

    def _fingerprints(self, items: list[Item]) -> dict[str, str]:
        paths = PathNames(self._build.variant.target.project)
        hasher, found = InputHasher(paths, {}, self._build.cache.writable_folder), {}
        for item in items:
            header, path = item.header, str(item.origin)
            content = hasher.content(path) if header.isreg() else header.linkname
            found[f"file:{paths.name(path)}"] = digest([header.type.decode(), header.mode, content])
        return found

    def _why_stale(self, name: str, now: Mapping[str, str], had_record: bool) -> str:
        if self._build.cache.no_cache:
            return "--no-cache"
        if had_record:
            return "its layer is no longer in the cache"
        if last := self._last_build.find(name):
            last = replace(last, inputs={**dict.fromkeys(now, ABSENT), **last.inputs})
        with_gone = {**dict.fromkeys(last.inputs if last else (), ABSENT), **now}
        return self._last_build.why_stale(last, [], with_gone, self.state.image)

    def _files(self) -> FileTree:
        """Returns the files of the image so far."""
        self._extended(self._tree, self.state.image, self._layers_in_tree)
        self._layers_in_tree = len(self.state.image.layers)
        return self._tree

    def _excerpt(self, where: str, paths: Paths) -> FileTree:
        """Returns a few of the image's files. They are cached, since listing a large image takes seconds."""
        build, store = self._build, self._build.cache.store

        def make() -> StepOutput:
            layer = NewLayer(files := self._files(), build.builder.epoch, where)
            if any(files.resolve(path) != path for path in paths(files)):  # an excerpt would lack the link
                return StepOutput()
            for path in paths(files):
                layer.write(path, files.text(path))
            return StepOutput(store.add(layer.archive()))

        record = build.work(keys.direct_layer({"excerpt": paths.__name__}, self.state.image, ())).get(make)
        if not (record and (blob := record.result.layer)):
            return self._files()
        if build.builder.registries:
            build.builder.registries.fetch(replace(self.state.image, layers=(Layer(blob, ""),), carried=None))
        store.check(blob)
        return FileTree(store, [blob])

    def _write(self, where: str, fill: Callable[[NewLayer], None], paths: Paths | None) -> StepOutput:
        build, below = self._build, self._excerpt(where, paths) if paths else self._files()
        fill(layer := NewLayer(below, build.builder.epoch, where))
        if not layer.items:
            return StepOutput()
        provided = {
            name: b"".join(item.read()).decode(errors="replace")
            for path, item in layer.items.items()
            if item.header.isreg() and (name := path.removeprefix(f"{provides.FOLDER}/")).endswith(".json")
            if "/" not in name
        }
        suspects = [path for path in layer.items if re.fullmatch(credentials.PATHS, path)]
        texts = {
            path: next(iter(layer.items[path].read()), b"")
            for path in suspects
            if layer.items[path].header.isreg()
        }
        found = credentials.files_among({path: text.decode(errors="replace") for path, text in texts.items()})
        credentials.refuse(where, found, build.variant.target.spec.verify.waive)
        blob = build.cache.store.add(layer.archive())
        if build.secrets.needles or build.secrets.words:
            from rolecast.build.leaks import refuse_secrets

            refuse_secrets(build.cache.store, blob, build.secrets, where)
        provisions = {**self.state.provides, **provided} if provided else None
        return StepOutput(blob, provides=provisions, credentials=found)

    def _extended(self, tree: FileTree, image: Image, start: int) -> FileTree:
        """Adds an image's layers from `start` on to a tree, after bringing them into the store."""
        builder, store = self._build.builder, self._build.cache.store
        if builder.registries:
            builder.registries.fetch(image)
        builder.runtime.export_layers(store, image.origin, image.engine_layers)
        for layer in image.layers[start:]:
            tree.add(layer.blob if layer.blob.size else store.find(layer.blob.digest) or layer.blob)
        return tree
