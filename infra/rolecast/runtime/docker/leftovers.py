"""Finds and removes what rolecast left on the engine. Nothing is forced, so what is in use stays."""

import time
from datetime import datetime
from typing import Any

from rolecast.oci.image import FORMAT_LABEL
from rolecast.runtime.docker.client import Engine
from rolecast.runtime.docker.container import SCRATCH_LABEL
from rolecast.runtime.docker.failures import RefusedError, ignoring_status
from rolecast.runtime.docker.load import SCRATCH_REPOSITORY
from rolecast.runtime.docker.owner import is_abandoned

#: Seconds within which a living command starts a container that it has created.
_TIME_TO_START = 5


class Leftovers:
    """Lists and removes leftovers. Each `remove_` method returns whether it removed the thing."""

    def __init__(self, engine: Engine) -> None:
        self._ask = engine.link.ask

    def abandoned_containers(self) -> list[str]:
        """Returns the containers that a dead command created but never started. Others remove themselves."""
        return [found["Id"] for found in self._stopped() if is_abandoned(found["Labels"][SCRATCH_LABEL])]

    def abandoned_images(self) -> list[str]:
        """Returns the scratch images of commands that died."""
        refs = self.tags(SCRATCH_REPOSITORY, FORMAT_LABEL)
        return [ref for ref in refs if is_abandoned(ref.rpartition(":")[2])]

    def stopped_containers(self) -> list[str]:
        """Returns all our stopped containers. It waits a few seconds if one may be about to start."""
        now = datetime.fromisoformat(self._ask("describe itself", "GET", "/info")["SystemTime"]).timestamp()
        stopped = self._stopped()
        ids = [found["Id"] for found in stopped]
        if any(found["State"] == "created" and now - found["Created"] < _TIME_TO_START for found in stopped):
            time.sleep(_TIME_TO_START)
            return [found["Id"] for found in self._stopped() if found["Id"] in ids]
        return ids

    def tagged(self, label: str) -> dict[str, list[str]]:
        """Returns the tags of each image that has this label, by its id."""
        images = self._ask("list its images", "GET", "/images/json", filters={"label": [label]})
        return {image["Id"]: image.get("RepoTags") or [] for image in images or ()}

    def tags(self, repository: str, label: str) -> list[str]:
        """Returns the tags in a repository whose images have this label."""
        refs = [ref for tags in self.tagged(label).values() for ref in tags]
        # Podman spells out where a short name belongs.
        names = [prefix + repository for prefix in ("", "localhost/", "docker.io/library/")]
        return sorted({ref for ref in refs if ref.rpartition(":")[0] in names})

    def idle_volumes(self) -> dict[str, int | None]:
        """Returns the volumes that no container uses, newest first, with their sizes if the engine tells."""
        idle = self._ask("list its volumes", "GET", "/volumes", filters={"dangling": ["true"]})["Volumes"]
        try:
            measured = self._ask("measure its volumes", "GET", "/system/df")["Volumes"]
        except RefusedError:  # it measures for one caller at a time
            measured = None
        sizes = {found["Name"]: size for found in measured or () if (size := found["UsageData"]["Size"]) >= 0}
        idle = sorted(idle or (), key=lambda found: found.get("CreatedAt") or "", reverse=True)
        return {found["Name"]: sizes.get(found["Name"]) for found in idle}

    def remove_container(self, container: str) -> bool:
        return self._remove("container", container, v=True)

    def remove_image(self, ref: str) -> bool:
        return self._remove("image", ref, noprune=True)

    def remove_volume(self, name: str) -> bool:
        return self._remove("volume", name)

    def _remove(self, kind: str, name: str, **options: bool) -> bool:
        with ignoring_status(404, 409):  # it is gone, or in use
            self._ask(f"remove the {kind} {name}", "DELETE", f"/{kind}s/{name}", **options)
            return True
        return False

    def _stopped(self) -> list[dict[str, Any]]:
        wanted = {"label": [SCRATCH_LABEL]}
        containers = self._ask("list its containers", "GET", "/containers/json", all=True, filters=wanted)
        return [
            each for each in containers or () if each["State"] in ("created", "exited", "stopped", "dead")
        ]
