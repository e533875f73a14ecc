"""A base in an OCI folder or an archive. A lock pins its layers and settings."""

from rolecast.build.base.image import ImageBase
from rolecast.build.image_build import ImageBuild
from rolecast.cache.build_cache import ReadOnlyCache
from rolecast.oci.file_reader import read_image
from rolecast.oci.files import ImageFile
from rolecast.oci.image import Image


class FileBase(ImageBase):
    def __init__(self, build: ImageBuild, ref: str, file: ImageFile) -> None:
        super().__init__(build, ref)
        self._file = file

    def _find(self) -> tuple[Image, str]:
        builder = self._builder
        store = None if isinstance(builder.cache, ReadOnlyCache) else builder.cache.store
        info = read_image(self._file, store, builder.platform)
        image = Image.of(info, builder.epoch)
        return image.in_store(store) if store else image, ""
