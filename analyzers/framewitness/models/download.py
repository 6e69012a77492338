"""Fetch weights. This is the only code for installing models that uses the network, and it runs only when asked.

What has arrived stays in the cache, so a download that was cut off or cancelled goes on from there.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

from huggingface_hub import get_hf_file_metadata, get_session, hf_hub_url
from huggingface_hub.errors import OfflineModeIsEnabled
from huggingface_hub.utils import httpx

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.models.excerpt import Excerpt, Progress, Reader, tensor_excerpt, write_excerpt
from framewitness.models.hub import HUB_FILE, BackboneRecord
from framewitness.models.published import RAFT, RAFT_SHA256_PREFIX, RAFT_URL
from framewitness.models.record import Checkpoint
from framewitness.storage import cache_folder, sha256_of

TIMEOUT_SECONDS = 60
"""How long a server may stay silent. A mirror that must first fetch the file itself is slow to start."""
_SHA256_DIGITS = 64
_UNCOMPRESSED = {"Accept-Encoding": "identity"}
"""Byte ranges and lengths must refer to the file itself."""


def fetch_backbone(record: BackboneRecord, progress: Progress) -> Path:
    """The tensors of a backbone that we keep, as a file in the cache."""
    read = _remote_reader(record.name, hf_hub_url(record.repository, HUB_FILE, revision=record.revision))
    try:
        excerpt = tensor_excerpt(read, record.keeps, record.name)
    except ValueError as error:
        raise _wrong_file(record.name) from error
    if excerpt.size != record.size:
        raise _wrong_file(record.name)
    return _fetch(record.name, excerpt, read, record.sha256, record.sha256, progress)


def fetch_checkpoint(name: str, source: Checkpoint, progress: Progress) -> tuple[Path, str]:
    """A published detector's checkpoint as a file in the cache, and the commit that it comes from."""
    url = hf_hub_url(source.repository, source.file, revision=source.revision)
    with _plain_failures(name, url):
        listed = get_hf_file_metadata(url, token=False, timeout=TIMEOUT_SECONDS)
    if not (listed.commit_hash and listed.commit_hash.isalnum() and listed.size):
        raise _wrong_file(name)
    read = _remote_reader(name, hf_hub_url(source.repository, source.file, revision=listed.commit_hash))
    sha256 = listed.etag if listed.etag and len(listed.etag) == _SHA256_DIGITS else ""  # As the hub tags large files.
    whole = Excerpt(b"", [range(listed.size)])
    return _fetch(name, whole, read, listed.commit_hash, sha256, progress), listed.commit_hash


def fetch_raft(progress: Progress) -> Path:
    """torchvision's weights for the small RAFT, as a file in the cache."""
    with _plain_failures(RAFT, RAFT_URL):
        answer = get_session().head(RAFT_URL, headers=_UNCOMPRESSED, timeout=TIMEOUT_SECONDS).raise_for_status()
    whole = Excerpt(b"", [range(int(answer.headers.get("Content-Length", 0)))])
    return _fetch(RAFT, whole, _remote_reader(RAFT, RAFT_URL), RAFT_SHA256_PREFIX, RAFT_SHA256_PREFIX, progress)


def _fetch(name: str, excerpt: Excerpt, read: Reader, version: str, sha256_prefix: str, progress: Progress) -> Path:
    """`version` keeps the beginning of one file from being continued with another."""
    path = cache_folder("downloads") / f"{name}-{version[:16]}.part"
    for _attempt in range(2 if path.exists() else 1):  # What was kept may have been damaged since.
        write_excerpt(excerpt, read, path, progress)
        if sha256_of(path).startswith(sha256_prefix):
            return path
        path.unlink()
    raise _wrong_file(name)


def _remote_reader(name: str, url: str) -> Reader:
    def read(span: range) -> Iterator[bytes]:
        headers = {"Range": f"bytes={span.start}-{span.stop - 1}", **_UNCOMPRESSED}
        with (
            _plain_failures(name, url),
            get_session().stream("GET", url, headers=headers, timeout=TIMEOUT_SECONDS) as answer,
        ):
            answer.raise_for_status()
            # A server may ignore the range and send the file from its start.
            position = span.start if answer.status_code == HTTPStatus.PARTIAL_CONTENT else 0
            for chunk in answer.iter_bytes():
                yield chunk[max(0, span.start - position) : span.stop - position]
                position += len(chunk)
                if position >= span.stop:
                    return
            raise httpx.ReadError("the answer ended early")

    return read


@contextmanager
def _plain_failures(name: str, url: str) -> Iterator[None]:
    """Turn any failure of the network into one sentence."""
    try:
        yield
    except (httpx.HTTPError, OSError) as error:
        advice = "try again, or fetch the file by other means and add it"
        if isinstance(error, OfflineModeIsEnabled):
            cause, advice = "HF_HUB_OFFLINE is set", "unset it, or fetch the file by other means and add it"
        elif (answer := getattr(error, "response", None)) is not None:
            cause = f"the server answered {answer.status_code}"
        elif isinstance(error, httpx.ReadError | httpx.ReadTimeout | httpx.RemoteProtocolError):
            cause, advice = "the connection was cut", "what has arrived is kept, so try again to go on from there"
        else:
            cause = "it cannot be reached"
        message = f"Cannot download {name} from {urlsplit(url).hostname}: {cause}; {advice}."
        raise FramewitnessError(message, ErrorCode.DOWNLOAD_FAILED) from error


def _wrong_file(name: str) -> FramewitnessError:
    message = f"What the server sent for {name} is not the expected file, so it was not installed; try again later."
    return FramewitnessError(message, ErrorCode.DOWNLOAD_FAILED)
