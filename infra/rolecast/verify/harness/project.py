"""The checkout that an image is held against, as a build in that image would see it."""

from dataclasses import dataclass

from rolecast.checkout.bazelrc import Bazelrc, Setting
from rolecast.checkout.project import Project
from rolecast.verify.harness.image import ImageUnderTest


@dataclass(frozen=True)
class ProjectInImage:
    project: Project
    #: The image's bazelrc files and the checkout's.
    rc: Bazelrc
    configs: tuple[str, ...]
    #: The image's, such as amd64.
    architecture: str

    @property
    def variables(self) -> dict[str, Setting]:
        return self.rc.variables(self.configs)


def project_in(image: ImageUnderTest) -> ProjectInImage:
    """Returns the checkout of the image's options. Raises a UsageError for a config that nothing defines."""

    def read() -> ProjectInImage:
        assert image.options.project
        project = Project(image.options.project)
        rc = project.bazelrc_for(image.read, image.tools["bazel"].version if image.has("bazel") else "")
        rc.require(image.options.configs)
        return ProjectInImage(project, rc, image.options.configs, image.info.platform.split("/")[1])

    return image.once("project", read)
