"""Documents attached to an image as OCI referrers. They change nothing in the image.

A registry without the referrers API keeps their list in an index, under the tag "sha256-DIGEST".
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec import structs

from rolecast.oci.image import canonical
from rolecast.registry.errors import DeniedError, MalformedError, RefusedError
from rolecast.registry.manifests import CONFIG, INDEX, TAR_LAYER, Descriptor, Manifest, data_configuration
from rolecast.registry.repository import Repository

#: The annotation that names an attachment. Its media type cannot, since some registries restrict those.
NAME = "rolecast.attachment"
_EMPTY = "application/vnd.oci.empty.v1+json"


@dataclass(frozen=True)
class Attachment:
    name: str
    media_type: str
    content: bytes


def attached(repository: Repository, subject: str) -> dict[str, str]:
    """Returns the digest of each of our attachments to a manifest, by its name."""
    entries = repository.referrers(subject)
    if not entries:  # they may have been attached before the registry had the API
        entries = _listed_under_tag(repository, subject)
    return {name: entry.digest for entry in entries if (name := (entry.annotations or {}).get(NAME))}


def attach(repository: Repository, subject: Descriptor, attachments: Sequence[Attachment]) -> None:
    """Attaches documents to a manifest that the repository has."""
    unlisted = [entry for each in attachments if (entry := _push(repository, subject, each))]
    if unlisted:
        entries = {each.digest: each for each in [*_listed_under_tag(repository, subject.digest), *unlisted]}
        repository.put_manifest(
            _tag(subject.digest), Manifest(media_type=INDEX, manifests=[*entries.values()])
        )


def _push(repository: Repository, subject: Descriptor, attachment: Attachment) -> Descriptor | None:
    """Pushes an attachment. Returns its entry for the index, unless the registry lists it by itself."""
    for manifest in _forms(repository, subject, attachment):
        try:
            if repository.put_manifest(manifest.blob.digest, manifest):
                return None
        except DeniedError:
            raise
        except RefusedError as error:
            refusal = error
        else:
            more = {"artifact_type": attachment.media_type, "annotations": manifest.annotations}
            return Descriptor.of(manifest.media_type, manifest.blob, **more)
    raise refusal


def _forms(repository: Repository, subject: Descriptor, attachment: Attachment) -> Iterator[Manifest]:
    """Yields an attachment as an artifact, and then in forms for registries that allow only listed types."""
    title = {"org.opencontainers.image.title": f"{attachment.name}.json"}
    layer = Descriptor.of(attachment.media_type, repository.write(attachment.content), annotations=title)
    plain = Manifest(layers=[layer], annotations={NAME: attachment.name}, subject=subject)
    empty = Descriptor.of(_EMPTY, repository.write(b"{}"))
    yield structs.replace(plain, config=empty, artifact_type=attachment.media_type)
    config = Descriptor.of(CONFIG, repository.write(canonical(data_configuration([layer.digest]))))
    yield structs.replace(plain, config=config)
    yield structs.replace(plain, config=config, layers=[structs.replace(layer, media_type=TAR_LAYER)])


def _listed_under_tag(repository: Repository, subject: str) -> list[Descriptor]:
    found = repository.manifest(_tag(subject))
    if found and found[0].config:
        raise MalformedError(f"{repository}:{_tag(subject)} is an image, and not the index of attachments")
    return (found and found[0].manifests) or []


def _tag(subject: str) -> str:
    return subject.replace(":", "-")
