"""Pushing an image and its attachments. The image is a value, and its verification is taken as passed."""

import json
import shutil
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest
import zstandard
from msgspec import structs

from image_files import noise
from memory_registry import gitlab, harbor, immutable, quay, refusal
from rolecast.cli import published
from rolecast.errors import CheckError
from rolecast.oci import tars
from rolecast.oci.download import Download
from rolecast.oci.image import OF_BASE, Image, ImageInfo, Layer
from rolecast.oci.store import Store
from rolecast.publish import proof
from rolecast.publish.publisher import Publisher, index_of
from rolecast.publish.registries import Registries
from rolecast.registry.attachments import Attachment, attached
from rolecast.registry.errors import RefusedError
from rolecast.registry.manifests import INDEX, Descriptor, Manifest
from rolecast.spec import Overrides, find_target, variants_of

NAMES = ["provenance", "sbom", "verification"]


def attest(repository, manifest):
    return [Attachment(name, f"application/{name}+json", f"{name} of {manifest}".encode()) for name in NAMES]


@pytest.fixture
def image(home):
    return Image("linux/amd64", 0).with_layer(Store(home).add([b"layer"]), "test")


@pytest.fixture
def said():
    return []


@pytest.fixture
def publisher(front, home, write, said):
    """Returns a new command's publisher, for a spec with this `verify` section."""

    def make(verify=None, attest=False, compression="gzip"):
        spec = {"base": "any", "image": f"{front.host}/team/dev:1", "verify": verify or {}}
        [variant] = variants_of(find_target(write("rolecast.yaml", json.dumps(spec))), Overrides())
        registries = Registries(
            SimpleNamespace(info={}), home, [], [], said.append, said.append, threading.Event(), compression
        )
        return Publisher(registries, variant, False, attest)

    return make


@pytest.mark.parametrize("has_referrers", [True, False])
@pytest.mark.parametrize("rule", [harbor, gitlab, quay, immutable])
def test_attachments_change_no_digest_and_are_made_once(
    front, repository, publisher, image, rule, has_referrers
):
    front.tamper, front.registry.has_referrers = rule, has_referrers
    digest = publisher().push(image)
    assert not publisher(attest=True).is_published(image)
    assert publisher(attest=True).push(image, attest) == digest == repository.manifest("1")[1].digest
    assert (digest.replace(":", "-") in repository.tags()) != has_referrers
    assert sorted(attached(repository, digest)) == NAMES
    for name, each in attached(repository, digest).items():
        manifest = repository.manifest(each)[0]
        assert manifest.subject.digest == digest
        assert repository.read(manifest.layers[0].blob) == f"{name} of {digest}".encode()

    front.requests.clear()
    assert publisher(attest=True).is_published(image) and publisher(attest=True).push(image, attest) == digest
    assert not front.seen("^PUT")


def test_the_attachments_of_other_tools_stay_in_the_index(repository, publisher, image):
    digest = publisher().push(image)
    signature = Descriptor("a/b", digest, 1, {"by": "cosign"}, artifact_type="a/signature")
    repository.put_manifest(
        tag := digest.replace(":", "-"), Manifest(media_type=INDEX, manifests=[signature])
    )
    publisher(attest=True).push(image, attest)
    first, *ours = repository.manifest(tag)[0].manifests
    assert first == signature and len(ours) == 3


def test_no_tag_moves_if_an_attachment_is_refused(front, repository, publisher, image):
    front.tamper = lambda request, answer: refusal(400, "NO") if b'"subject"' in request.body else answer()
    with pytest.raises(RefusedError):
        publisher(attest=True).push(image, attest)
    assert repository.tags() == []


def test_a_content_tag_is_written_once(front, publisher, image):
    first = publisher().push(image)
    assert publisher({"expect": {"cc": 14}}).push(image) != first
    assert len(front.seen("^PUT .*/manifests/1-")) == 1


def test_an_immutable_tag_may_stay_the_same_image_but_not_become_another(front, publisher, image, said):
    front.tamper = immutable
    first = publisher().push(image)
    assert publisher({"expect": {"cc": 14}}).push(image) == first
    assert "configured as immutable" in said[-1]
    with pytest.raises(RefusedError, match="configured as immutable"):
        publisher().push(replace(image, epoch=1))


@pytest.mark.parametrize("fails", [False, True])
def test_an_early_upload_names_nothing_and_its_failure_is_made_good(
    front, repository, publisher, image, fails
):
    arrived, failures = threading.Event(), [refusal(400, "NO")] * fails

    def watching(request, answer):
        if request.command != "PUT":
            return answer()
        result = failures.pop() if failures else answer()
        arrived.set()
        return result

    front.tamper = watching
    (pushing := publisher()).upload_early(image)
    assert arrived.wait(60) and repository.tags() == []
    pushing.push(image)
    assert publisher().is_published(image) and len(front.layers_sent) == 1 + fails


def test_a_push_says_what_a_machine_with_the_last_image_downloads(home, repository, publisher):
    def push(*seeds, **options):
        """Returns the download, and the sizes of the layers in the registry."""
        layers = tuple(Layer(Store(home).add([noise(1000 * seed)]), "test") for seed in seeds)
        (pushing := publisher(**options)).push(Image("linux/amd64", 0, layers))
        return pushing.download, [layer.size for layer in repository.manifest("1")[0].layers]

    download, sizes = push(1, 2, 3)
    assert download == Download(sum(sizes), sum(sizes))
    assert push(1, 2, 3)[0] == Download(0, 0)
    download, sizes = push(1, 4, 3, 4)
    assert download == Download(sizes[1] + sizes[2], sizes[1])
    download, sizes = push(1, 3, compression="zstd")
    assert download == Download(sizes[1], sizes[1]), "the blob that the machine has is gzip"


def media_types(repository, tag):
    return {layer.media_type.rpartition(".")[2] for layer in repository.manifest(tag)[0].layers}


def test_every_tag_follows_the_compression_and_the_proof_stays(front, home, repository, publisher, image):
    as_gzip = publisher().push(image)
    annotations = repository.manifest("1")[0].annotations
    assert not publisher(compression="zstd").is_published(image)
    as_zstd = publisher(attest=True, compression="zstd").push(image, attest)
    tags = [tag for tag in repository.tags() if tag.startswith("1")]
    assert [media_types(repository, tag) for tag in tags] == [{"tar+zstd"}] * 2
    manifest = repository.manifest("1")[0]
    assert manifest.annotations == annotations and sorted(attached(repository, as_zstd)) == NAMES
    assert zstandard.decompress(repository.read(manifest.layers[0].blob), 99) == b"layer"
    assert publisher(compression="zstd").is_published(image) and not publisher().is_published(image)

    shutil.rmtree(home / "hashes")
    front.requests.clear()
    assert publisher().push(image) == as_gzip != as_zstd == publisher(compression="zstd").push(image)
    assert not front.layers_sent


def test_an_image_that_is_not_here_is_published_already_only_in_its_compression(home, publisher, image):
    publisher(compression="zstd").push(image)
    shutil.rmtree(Store(home).folder)
    assert publisher(compression="zstd").is_proved_elsewhere(image)
    assert not publisher().is_proved_elsewhere(image)


def test_an_immutable_tag_keeps_its_compression(front, repository, publisher, image, said):
    front.tamper = immutable
    first = publisher().push(image)
    assert publisher(compression="zstd").push(image) == first
    assert "keeps its earlier compression" in said[-1]


def test_an_early_upload_has_the_compression_of_the_push(front, repository, publisher, image):
    arrived = threading.Event()
    front.tamper = lambda request, answer: (answer(), request.command == "PUT" and arrived.set())[0]
    (pushing := publisher(compression="zstd")).upload_early(image)
    assert arrived.wait(60)
    pushing.push(image)
    assert media_types(repository, "1") == {"tar+zstd"} and len(front.seen("^PUT .*/uploads/")) == 2


@pytest.fixture
def look_up(front, image, monkeypatch):
    def ask(held=image, ref=f"{front.host}/team/dev:1", **more):
        config = json.loads(held.document())["config"]
        info = ImageInfo("id", held.diff_ids, config, held.platform, 0, **more)
        runtime = SimpleNamespace(inspect=lambda _: info, info={})
        monkeypatch.setattr(published, "open_runtime", lambda _: runtime)
        return published.look_up(ref)

    return ask


def test_what_a_published_image_was_verified_against(front, publisher, image, look_up):
    assert look_up() is None
    digest = publisher({"expect": {"cc": 14}, "waive": {"link": "no linker"}}, True).push(image, attest)
    text = published.described(look_up())
    for part in (digest, "the same checks", "expected cc 14", "link: no linker", "attached sbom"):
        assert part in text
    publisher().push(replace(image, config={"User": "another"}))
    assert look_up() is None
    assert look_up(repo_digests=(f"{front.host}/team/dev@{digest}",))["manifest"] == digest


def test_an_image_of_release_0_1_is_read_and_joined(repository, publisher, image, look_up):
    publisher().push(image)
    annotations = {"rolecast.verified.v1": "0" * 64, "rolecast.strict": "true"}
    old = structs.replace(repository.manifest("1")[0], annotations=annotations)
    for tag in ("1", "1-amd64"):
        repository.put_manifest(tag, old)
    assert proof.was_strict(old) and "earlier rolecast" in published.described(look_up())
    assert index_of(repository, "1", ["linux/amd64"]).manifests[0].blob == old.blob
    assert not publisher().is_published(image)


def test_a_credential_that_the_base_hides_under_a_later_layer_is_not_uploaded(home, repository, publisher):
    layers = [tars.tar_of({"./root/.netrc": b"password made-up"}), tars.tar_of({"root/.wh..netrc": b""})]
    image = Image("linux/amd64", 0, tuple(Layer(Store(home).add([each]), OF_BASE) for each in layers))
    with pytest.raises(CheckError, match=r"in /root/\.netrc"):
        publisher().push(image)
    assert not repository.manifest("1")
    assert publisher({"waive": {"environment.leftovers[/root/.netrc]": "a test's login"}}).push(image)
