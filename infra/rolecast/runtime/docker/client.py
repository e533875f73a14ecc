"""The connection to the engine, and its images."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import cached_property, partial
from typing import Any

from rolecast.errors import ImageNotFoundError, UsageError
from rolecast.oci.image import ImageInfo
from rolecast.oci.names import split_tag
from rolecast.registry.errors import means_no_such_image
from rolecast.runtime.docker.container import IDLE, SCRATCH_LABEL, Container
from rolecast.runtime.docker.failures import RefusedError, engine_call, ignoring_status
from rolecast.runtime.docker.link import Link
from rolecast.runtime.docker.owner import owned_name


class Engine:
    """Docker or Podman, wherever DOCKER_HOST or the current context points."""

    name = "docker"

    def __init__(self) -> None:
        self.link = Link()
        self.platform = f"{self.link.version['Os']}/{self.link.version['Arch']}"
        #: Inspected images by id. The image that an id names never changes.
        self._known: dict[str, ImageInfo | None] = {}

    @cached_property
    def info(self) -> Mapping[str, Any]:
        """What `docker info` shows."""
        return dict(self.link.ask("describe itself", "GET", "/info"))

    def inspect(self, ref: str) -> ImageInfo | None:
        try:
            found = self.link.ask(f"inspect {ref}", "GET", f"/images/{ref}/json")
        except RefusedError as error:
            if error.status == 404:
                return None
            if "invalid reference" in error.reason or error.status in (301, 400):  # 301: a name like "a//b"
                raise UsageError(f'"{ref}" is not an image reference: {error.reason}') from error
            raise
        return ImageInfo(
            id=found["Id"],
            layers=tuple(found["RootFS"].get("Layers") or ()),
            config=found.get("Config") or {},
            platform=f"{found['Os']}/{found['Architecture']}",
            size=found.get("Size", 0),
            created=found.get("Created") or "",
            repo_digests=tuple(found.get("RepoDigests") or ()),
        )

    def require(self, ref: str) -> ImageInfo:
        """Returns an image that the user has named, and raises a UsageError if there is none."""
        if not (info := self.inspect(ref) if ref else None):
            raise UsageError(f'the engine has no image "{ref}"', "build or pull it first.")
        return info

    def history(self, ref: str) -> list[tuple[str, int]]:
        """Returns the lines of an image's history, oldest first, each with the bytes that it added."""
        rows = self.link.ask(f"show the history of {ref}", "GET", f"/images/{ref}/history")
        return [(row.get("CreatedBy") or "", row.get("Size") or 0) for row in reversed(rows or ())]

    def was_tagged_since(self, ref: str, moment: float) -> bool | None:
        """Returns whether an image last got a tag after a moment. None if the engine kept no time of that."""
        found, times = self.link.ask(f"inspect {ref}", "GET", f"/images/{ref}/json"), [0.0, 0.0]
        for n, text in enumerate([(found.get("Metadata") or {}).get("LastTagTime"), found.get("Created")]):
            with suppress(ValueError):
                times[n] = datetime.fromisoformat(text or "").timestamp()
        return max(times) >= moment or (False if times[0] > 0 else None)

    def images(self, label: str) -> list[ImageInfo]:
        """Returns every image that has a label of this name."""
        listed = self.link.ask("list its images", "GET", "/images/json", filters={"label": [label]})
        ids = [image["Id"] for image in listed or ()]
        self._known |= {each: self.inspect(each) for each in ids if not self._known.get(each)}
        return [info for each in ids if (info := self._known[each])]

    def pull(self, ref: str, platform: str | None = None) -> None:
        try:
            with engine_call(f"pull {ref}"):
                _drain(f"pull {ref}", self.link.sdk.pull(ref, stream=True, decode=True, platform=platform))
        except RefusedError as error:
            if means_no_such_image(error.reason):
                raise ImageNotFoundError(error.message) from error
            raise

    def load(self, archive: Iterable[bytes]) -> None:
        with engine_call("load an image"):
            _drain("load an image", self.link.sdk.load_image(archive))

    def save(self, ref: str) -> Iterator[bytes]:
        with engine_call(f"export {ref}"):
            yield from self.link.sdk.get_image(ref)

    def tag(self, image: str, ref: str) -> None:
        repository, tag = split_tag(ref)
        self.link.ask(f"tag {ref}", "POST", f"/images/{image}/tag", repo=repository, tag=tag or "latest")

    def move_tags(self, image: str, refs: Sequence[str]) -> None:
        """Puts all these tags on the image. If one fails, those that have moved are put back."""
        with ExitStack() as undo:
            for ref in refs:
                before = self.inspect(ref) if ref != refs[-1] else None
                self.tag(image, ref)
                undo.callback(partial(self.tag, before.id, ref) if before else partial(self.untag, ref))
            undo.pop_all()

    def untag(self, ref: str) -> None:
        """Removes a tag if there is one; the image goes with its last tag."""
        with ignoring_status(404):
            self.link.ask(f"remove the tag {ref}", "DELETE", f"/images/{ref}", force=True)

    def start(
        self,
        image: str,
        *,
        network: str = "none",
        user: str = "0:0",
        tmpfs: Mapping[str, str] | None = None,
        volumes: Mapping[str, str] | None = None,
        devices: Sequence[str] = (),
        gpus: bool = False,
    ) -> Container:
        """Starts an idle container, whatever the image's entry point.

        `tmpfs` maps folders to mount options. `volumes` maps folders to volume names, where the empty
        name is a volume that goes with the container.
        """
        import docker.types

        api = self.link.sdk
        host = api.create_host_config(
            auto_remove=True,
            network_mode=network,
            tmpfs=dict(tmpfs or {}),
            mounts=[docker.types.Mount(path, name, no_copy=True) for path, name in (volumes or {}).items()],
            devices=list(devices),
            device_requests=[docker.types.DeviceRequest(count=-1, capabilities=[["gpu"]])] if gpus else None,
        )
        config = {
            "Image": image,
            "Entrypoint": IDLE,
            "User": user,
            "Hostname": "rolecast",
            "Labels": {SCRATCH_LABEL: owned_name()},
            "Healthcheck": {"Test": ["NONE"]},
            "OpenStdin": True,
            "StdinOnce": True,
            "AttachStdin": True,
            "HostConfig": host,
        }
        with engine_call(f"start a container of {image}"):
            return Container(api, api.create_container_from_config(config)["Id"])


def _drain(action: str, events: Iterable[Mapping[str, Any]]) -> None:
    """Reads a stream of progress, and raises if it holds an error. Its HTTP status is 200 even then."""
    for event in events:
        # The containerd store words a failed unpack as ordinary progress.
        unpacking = event.get("stream", "") if "Error unpacking" in event.get("stream", "") else ""
        if problem := event.get("errorDetail", {}).get("message") or event.get("error") or unpacking:
            raise RefusedError(action, 200, problem.strip())
