"""Reads an image from an OCI layout, an archive of one, or a docker-archive. Nothing is unpacked to disk."""

import posixpath
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Annotated, Any, TypeVar

import msgspec

from rolecast.errors import UsageError
from rolecast.oci.archive import FULL_NAME, REF_NAME, blob_path
from rolecast.oci.files import DOCKER_ARCHIVE, FOLDER, SPELLINGS, ImageFile
from rolecast.oci.image import ImageInfo
from rolecast.oci.names import Name
from rolecast.oci.store import DamagedBlobError, Store, digest_of
from rolecast.oci.streams import STREAM_ERRORS, store_layer

T = TypeVar("T")
_Digest = Annotated[str, msgspec.Meta(pattern=r"^sha256:[0-9a-f]{64}\Z")]
#: Opens a file of the layout or archive, by its path there.
_Opener = Callable[[str], IO[bytes]]
_LARGEST_DOCUMENT = 32 << 20


class _Descriptor(msgspec.Struct):
    digest: _Digest
    annotations: dict[str, str] | None = None
    platform: dict[str, Any] | None = None

    def names(self) -> list[str]:
        return [name for key in (REF_NAME, FULL_NAME) if (name := (self.annotations or {}).get(key))]

    def is_for(self, platform: str) -> bool:
        return not self.platform or "{os}/{architecture}".format_map(self.platform) == platform


class _Manifest(msgspec.Struct):
    """An index, which has `manifests`, or an image's manifest, which has `config` and `layers`."""

    manifests: list[_Descriptor] | None = None
    config: _Descriptor | None = None
    layers: list[_Descriptor] | None = None


class _Listed(msgspec.Struct, rename="pascal"):
    """An image in a docker-archive's manifest.json."""

    config: str
    layers: list[str] | None = None
    repo_tags: list[str] | None = None


class _RootFs(msgspec.Struct):
    diff_ids: list[_Digest] | None = None


class _Settings(msgspec.Struct, rename="pascal"):
    """The settings that rolecast itself reads."""

    env: list[str] | None = None
    labels: dict[str, str] | None = None
    user: str | None = None
    working_dir: str | None = None


class HistoryLine(msgspec.Struct):
    created_by: str | None = None
    empty_layer: bool | None = None


def layer_makers(history: list[HistoryLine] | None) -> tuple[str, ...]:
    """Returns the lines of a configuration's history that made a layer."""
    return tuple(line.created_by or "" for line in history or () if not line.empty_layer)


class _Configuration(msgspec.Struct):
    os: str
    architecture: str
    rootfs: _RootFs
    config: dict[str, Any] | None = None
    created: str | None = None
    history: list[HistoryLine] | None = None


def read_image(file: ImageFile, store: Store | None, platform: str) -> ImageInfo:
    """Describes the image, and copies its layers to the store, if any. `platform` chooses within an index."""
    try:
        with _opened(file) as opener:
            find = _in_docker_archive if file.transport == DOCKER_ARCHIVE else _in_layout
            data, paths = find(opener, file, platform)
            found = msgspec.json.decode(data, type=_Configuration)
            msgspec.convert(found.config or {}, _Settings)
            if len(layers := tuple(found.rootfs.diff_ids or ())) != len(paths):
                raise ValueError("its manifest and configuration differ in their layers")
            size = 0
            for digest, path in zip(layers, paths, strict=True):
                with opener(path) as content:
                    size += (store.find(digest) or store_layer(store, content, digest)).size if store else 0
    except DamagedBlobError as error:
        raise UsageError(
            f"cannot read {file}: the layer {str(error)[:19]} does not match its digest"
        ) from None
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise UsageError(
            f"cannot read {file}: {error.strerror}: {error.filename}", f"give {SPELLINGS}."
        ) from None
    except RecursionError:
        raise UsageError(f"cannot read {file}: its JSON is nested too deeply") from None
    except (KeyError, ValueError, msgspec.MsgspecError, *STREAM_ERRORS) as error:
        raise UsageError(f"cannot read {file}: {error}", f"give {SPELLINGS}.") from None
    own = f"{found.os}/{found.architecture}"
    history = tuple(line.created_by or "" for line in found.history or ())
    config, created, made_by = found.config or {}, found.created or "", layer_makers(found.history)
    return ImageInfo(digest_of(data), layers, config, own, size, created, (), history, made_by)


@contextmanager
def _opened(file: ImageFile) -> Iterator[_Opener]:
    if file.transport == FOLDER:
        yield lambda path: (file.path / path).open("rb")
        return
    if file.path.exists() and not (file.path.is_file() and tarfile.is_tarfile(file.path)):
        raise ValueError("it is not a tar archive")
    with tarfile.open(file.path) as tar:
        members = {posixpath.normpath(member.name): member for member in tar}

        def open_member(path: str) -> IO[bytes]:
            with suppress(KeyError, RecursionError):
                if content := tar.extractfile(members[posixpath.normpath(path)]):
                    return content
            raise ValueError(f"it has no {path}")

        yield open_member


def _in_layout(opener: _Opener, file: ImageFile, platform: str) -> tuple[bytes, list[str]]:
    """Returns an image's configuration and the paths of its layers."""
    entries = msgspec.json.decode(_document(opener, "index.json"), type=_Manifest).manifests or []
    named = [entry for entry in entries if not file.name or file.name in entry.names()]
    fitting = {entry.digest for entry in named if entry.is_for(platform)} or {entry.digest for entry in named}
    digest = _only([*fitting], file, [name for entry in entries for name in entry.names()[:1]])
    while (manifest := msgspec.json.decode(_blob(opener, digest), type=_Manifest)).manifests:
        inner = [entry for entry in manifest.manifests if entry.is_for(platform)] or [
            entry
            for entry in manifest.manifests
            if not entry.is_for("unknown/unknown")  # BuildKit's attestations
        ]
        if not inner or (len(inner) > 1 and not inner[0].is_for(platform)):
            raise ValueError(f"it has no image for {platform}")
        digest = inner[0].digest
    if not manifest.config:
        raise ValueError("its manifest names no configuration")
    return _blob(opener, manifest.config.digest), [blob_path(layer.digest) for layer in manifest.layers or ()]


def _in_docker_archive(opener: _Opener, file: ImageFile, _: str) -> tuple[bytes, list[str]]:
    images = msgspec.json.decode(_document(opener, "manifest.json"), type=list[_Listed])
    named = [
        each for each in images if not file.name or any(_same(file.name, t) for t in each.repo_tags or ())
    ]
    image = _only(named, file, [tag for each in images for tag in each.repo_tags or ()])
    return _document(opener, image.config), image.layers or []


def _same(one: str, other: str) -> bool:
    return len({(name.repository, name.reference) for name in map(Name.parse, (one, other))}) == 1


def _only(candidates: list[T], file: ImageFile, names: list[str]) -> T:
    if len(candidates) == 1:
        return candidates[0]
    problem = "several images" if candidates else f'no image "{file.name}"' if file.name else "no image"
    hint = f"name one after another colon: {', '.join(dict.fromkeys(names))}." if names else ""
    raise UsageError(f"{file.transport}:{file.path} holds {problem}", hint)


def _blob(opener: _Opener, digest: str) -> bytes:
    if digest_of(data := _document(opener, blob_path(digest))) != digest:
        raise ValueError(f"{digest[:19]} does not match its digest")
    return data


def _document(opener: _Opener, path: str) -> bytes:
    with opener(path) as file:
        return file.read(_LARGEST_DOCUMENT).removeprefix(
            b"\xef\xbb\xbf" if path.endswith("index.json") else b""
        )
