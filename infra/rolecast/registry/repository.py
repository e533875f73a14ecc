"""One repository, reached with the OCI distribution API. Downloads are checked against their digests."""

import hashlib
import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import IO, Any
from urllib.parse import urlencode, urljoin

import requests
from msgspec import Struct

from rolecast.net.http import TransientError
from rolecast.oci.store import CHUNK, Blob, digest_of
from rolecast.registry.client import RegistryClient
from rolecast.registry.errors import MalformedError, RefusedError, RegistryError
from rolecast.registry.manifests import ACCEPTED, INDEX, Descriptor, Manifest, parsed

#: The most bytes in a manifest, a configuration, a record or a page of tags.
_LARGEST_DOCUMENT = 32 << 20


class _Tags(Struct):
    tags: list[str] | None = None


class Repository:
    def __init__(self, host: str, path: str, engine_info: Mapping[str, Any] | None = None) -> None:
        self.host, self.path = host, path
        self._client = RegistryClient(host, path, engine_info)

    def __str__(self) -> str:
        return f"{self.host}/{self.path}"

    def tags(self) -> list[str]:
        pages = self._pages(f"list the tags of {self}", f"{self.path}/tags/list")
        return [tag for page in pages for tag in parsed(_Tags, page, f"the tag list of {self}").tags or ()]

    def referrers(self, digest: str) -> list[Descriptor] | None:
        """Returns the manifests that name this one as their subject, or None if the registry cannot tell."""
        try:
            where = f"{self.path}/referrers/{digest}"
            pages = list(self._pages(f"list the attachments in {self}", where, INDEX))
            indexes = [parsed(Manifest, page, "the list of attachments") for page in pages]
        except (MalformedError, RefusedError):  # the specification asks for a 404, but registries differ
            return None
        return [entry for index in indexes for entry in index.manifests or ()] if indexes else None

    def manifest(self, reference: str) -> tuple[Manifest, Blob] | None:
        """Returns the manifest under a tag or digest, with its own digest and size."""
        what = self._named(reference)
        response, data = self._get(f"read {what}", f"{self.path}/manifests/{reference}", ", ".join(ACCEPTED))
        if not response.ok:
            return None
        if ":" in reference and digest_of(data) != reference:
            raise MalformedError(f"the manifest {what} does not match its digest")
        return parsed(Manifest, data, what), Blob(digest_of(data), len(data))

    def put_manifest(self, reference: str, manifest: Manifest) -> bool:
        """Stores a manifest under a tag or its digest. Returns whether it is now listed as a referrer."""
        where, headers = f"{self.path}/manifests/{reference}", {"Content-Type": manifest.media_type}
        body = io.BytesIO(manifest.encoded())
        response = self._client.retrying(
            f"push {self._named(reference)}",
            lambda: self._client.send("PUT", where, [200, 201], headers, body),
        )
        return "OCI-Subject" in response.headers

    def has(self, blob: Blob) -> bool:
        where = f"{self.path}/blobs/{blob.digest}"
        return self._client.retrying(
            f"look into {self}", lambda: self._client.send("HEAD", where, [200, 401, 403, 404]).ok
        )

    def read(self, blob: Blob | str) -> bytes:
        """Returns the content of a small blob. Its size need not be known."""
        digest = blob if isinstance(blob, str) else blob.digest
        response, data = self._get(f"read {digest[:19]} from {self}", f"{self.path}/blobs/{digest}")
        if not response.ok or digest_of(data) != digest:
            problem = "does not match its digest" if response.ok else "is not there"
            raise MalformedError(f"{digest[:19]} in {self} {problem}")
        return data

    def download(self, blob: Blob, file: IO[bytes]) -> None:
        """Writes a blob to an empty file. A broken transfer resumes, if the registry allows."""
        hashed = hashlib.sha256()

        def attempt() -> None:
            nonlocal hashed
            rest = {"Range": f"bytes={file.tell()}-"} if 0 < file.tell() < blob.size else {}
            where = f"{self.path}/blobs/{blob.digest}"
            with self._client.send("GET", where, [200, 206, 404], rest) as response:
                if response.status_code == 404:
                    raise MalformedError("it is not there")
                if response.status_code == 200:
                    hashed = hashlib.sha256()
                    file.truncate(file.seek(0))
                for chunk in response.raw.stream(CHUNK, decode_content=False):
                    hashed.update(chunk)
                    file.write(chunk)
                    if file.tell() > blob.size:
                        break
            if file.tell() < blob.size and "Content-Length" not in response.headers:
                raise TransientError("the transfer was cut short")
            if f"sha256:{hashed.hexdigest()}" != blob.digest:
                raise MalformedError("what came does not match its digest")

        self._client.retrying(f"download {blob.digest[:19]} from {self}", attempt)

    def write(self, data: bytes) -> Blob:
        """Uploads a small blob, unless the repository has it."""
        if not self.has(blob := Blob(digest_of(data), len(data))):
            self.upload(blob, io.BytesIO(data))
        return blob

    def upload(self, blob: Blob, file: IO[bytes]) -> None:
        """Uploads a blob in one piece, which every registry takes. Each attempt starts from its beginning."""

        def attempt() -> None:
            where = self._open_upload({})
            where += f"{'&' if '?' in where else '?'}{urlencode({'digest': blob.digest})}"
            headers = {"Content-Type": "application/octet-stream"}
            if self._client.send("PUT", where, [201, 404], headers, file).status_code == 404:
                raise TransientError("the registry lost the upload")

        self._pushing(attempt)

    def mount(self, blob: Blob, source: "Repository") -> bool:
        """Asks the registry to link a blob from another of its repositories. Returns whether it did."""
        if source.host == self.host and source.path != self.path:
            with suppress(RefusedError):
                self._pushing(
                    lambda: self._cancel(self._open_upload({"mount": blob.digest, "from": source.path}))
                )
                return self.has(blob)
        return False

    def check_writable(self) -> None:
        self._pushing(lambda: self._cancel(self._open_upload({})))

    def _pushing(self, attempt: Callable[[], None]) -> None:
        self._client.retrying(f"push to {self}", attempt)

    def _open_upload(self, query: dict[str, str]) -> str:
        """Returns the address of a new upload, or "" if the blob was mounted."""
        where = f"{self.path}/blobs/uploads/" + (f"?{urlencode(query)}" if query else "")
        response = self._client.send(
            "POST", where, [201, 202] if query else [202], also_reads=query.get("from", "")
        )
        if response.status_code == 201:
            return ""
        if not (location := response.headers.get("Location")):
            raise RegistryError("the registry gave no address for the upload")
        return urljoin(response.url, location)

    def _cancel(self, upload: str) -> None:
        """Drops an upload that was not used. A registry that refuses this lets it expire."""
        with suppress(RegistryError, TransientError, requests.RequestException):
            if upload:
                self._client.send("DELETE", upload, [204])

    def _named(self, reference: str) -> str:
        return f"{self}{'@' if ':' in reference else ':'}{reference}"

    def _pages(self, action: str, first: str, accept: str = "*/*") -> Iterator[bytes]:
        """Yields each page of a list, and none if there is no such list."""
        pages = [first]
        for page in pages:
            response, data = self._get(action, page, accept)
            if response.ok:
                yield data
            link = response.links.get("next")
            if link and (following := urljoin(response.url, link["url"])) not in pages:
                pages.append(following)

    def _get(self, action: str, where: str, accept: str = "*/*") -> tuple[requests.Response, bytes]:
        def attempt() -> tuple[requests.Response, bytes]:
            data = bytearray()
            with self._client.send("GET", where, [200, 404], {"Accept": accept}) as response:
                for chunk in response.iter_content(CHUNK):
                    data += chunk
                    if len(data) > _LARGEST_DOCUMENT:
                        raise MalformedError("the answer is too large")
            return response, bytes(data)

        return self._client.retrying(action, attempt)
