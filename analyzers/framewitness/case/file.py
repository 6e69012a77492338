"""Save a case as one zip, and open it again."""

import json
import logging
import re
import struct
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from filelock import BaseFileLock

from framewitness.case.archive import ENTRIES, LOG, SUFFIX, VIDEO, Archive, ArchiveWriter, open_archive
from framewitness.case.embedded import EmbeddedVideo, remove_abandoned_videos
from framewitness.case.format import FORMAT, write_state
from framewitness.case.keyframes import LONGEST_SIDE, capture
from framewitness.case.locate import attach, find_video, protect, remember
from framewitness.case.lock import holding
from framewitness.case.model import Case, SavedFile
from framewitness.case.overwrite import check_case_output, next_version, objection_to_saving, own_file
from framewitness.case.signing import fingerprint, public_hex
from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.storage import discard_drafts, overwrite_requested, overwriting, replacing, write_failure
from framewitness.version import __version__

__all__ = ["SUFFIX", "check_case_output", "open_case", "save_case", "write_case"]

_PNG_HEADER = struct.Struct(">16sII")
"""A PNG's signature and the start of its first chunk, then its width and height."""
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def save_case(
    case: Case,
    path: str | Path,
    embed: bool | None = None,
    key: Ed25519PrivateKey | None = None,
    overwrite: bool = False,
    lock: BaseFileLock | None = None,
) -> Path:
    """Write the case and return where it went. Any earlier file stays whole if that fails.

    `embed` puts the video inside; by default a case or file that has its video keeps it. `key` signs the file.
    Saving over the signed file that the case came from writes a new version beside it, unless `key` is its signer's.
    Any other file that holds something this case lacks is refused, unless `overwrite` is set. A case that a window
    has open is always refused; that window itself passes its `lock`.
    """
    path = Path(path)
    protect(case, path)
    known = own_file(case, path)
    signer = fingerprint(public_hex(key)) if key else None
    if embed is None:
        embed = case.embedded is not None or bool(known and known.has_video)
    with overwriting(overwrite):
        if known and known.signer not in (None, signer) and not overwrite_requested():
            if not key and (known.log_hash, known.has_video) == (case.log[-1].hash, embed):
                return path  # Nothing has changed since it was signed.
            signed, path = path, next_version(case, path)
            logging.getLogger(__name__).warning("%s is signed and stays as it is; saving to %s.", signed, path.name)
        with holding(path, lock), replacing(path, objection=objection_to_saving(case, embed, signer)) as draft:
            discard_drafts(path, keep=draft)
            final = case.fork()
            if signer:
                final.record("sign", f"Sign with the key {signer}")
            with draft.open("wb") as file:
                digest = write_case(final, file, capture(final), embed, key)
    case.log = final.log
    case.files[path.resolve()] = SavedFile(digest, signer, embed, case.log[-1].hash)
    remember(case)
    return path


def write_case(
    case: Case, file: BinaryIO, pictures: Mapping[int, bytes], embed: bool = False, key: Ed25519PrivateKey | None = None
) -> str:
    """Write the zip, with `pictures` as its key frames. Returns the SHA-256 of its manifest."""
    with zipfile.ZipFile(file, "w") as zipped:
        archive = ArchiveWriter(zipped)
        content = write_state(case.state, archive.add)
        archive.add(LOG, ENTRIES.dump_json(tuple(case.log), indent=1))
        for frame, picture in pictures.items():
            archive.add(f"frames/{frame}.png", picture)
        if embed:
            _embed(case, archive)
        document = {
            "format": FORMAT,
            "program": __version__,
            "signer": public_hex(key) if key else None,
            **content,
            "members": archive.hashes,
        }
        manifest = json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False).encode()
        return archive.seal(manifest, key.sign(manifest).hex() if key else None)


def _embed(case: Case, archive: ArchiveWriter) -> None:
    source = case.analysis.source
    if case.video is None or not case.video.is_file():
        raise FramewitnessError(
            f"The video {source.name} cannot be found, so it cannot be embedded.", ErrorCode.NOT_FOUND
        )
    with case.video.open("rb") as video:
        archive.add_video(video)
    if archive.hashes[VIDEO] != source.sha256:
        raise FramewitnessError(
            f"{case.video} has changed since it was analysed, so it cannot be embedded.", ErrorCode.WRONG_VIDEO
        )


def open_case(path: str | Path, video: str | Path | None = None) -> Case:
    """Open a saved case with its recorded verdicts, analysing nothing. Its `video` is None if that cannot be found."""
    path = Path(path)
    remove_abandoned_videos()
    with open_archive(path) as archive:
        if altered := archive.alterations():
            more = f" and {len(altered) - 1} more, which `framewitness verify` lists" if len(altered) > 1 else ""
            raise FramewitnessError(
                f"{path} is damaged or was tampered with: {altered[0]}{more}.", ErrorCode.DAMAGED_CASE
            )
        case = Case(archive.state(), None, archive.log())
        case.signer, case.pictures = archive.signer, _key_frames(archive)
        case.files[path.resolve()] = SavedFile(
            archive.digest, archive.signer, VIDEO in archive.hashes, case.log[-1].hash
        )
        if VIDEO in archive.hashes:
            if archive.hashes[VIDEO] != case.analysis.source.sha256:
                raise ValueError("the embedded video is not the one that was analysed")
            case.embedded = _unpack_video(archive)
            case.video = case.embedded.path
    if video is not None:
        attach(case, Path(video))
    case.video = case.video or find_video(case.analysis.source, path.resolve().parent)
    return case


def _key_frames(archive: Archive) -> dict[int, bytes]:
    pictures = {}
    for name in archive.hashes:
        if match := re.fullmatch(r"frames/(\d+)\.png", name):
            pictures[int(match[1])] = picture = archive.read(name)
            start, *sides = _PNG_HEADER.unpack(picture[: _PNG_HEADER.size].ljust(_PNG_HEADER.size))
            if start != _PNG_START or max(sides) > LONGEST_SIDE:
                raise ValueError(f"{name} is not a PNG of at most {LONGEST_SIDE} px")
    return pictures


def _unpack_video(archive: Archive) -> EmbeddedVideo:
    try:
        video = EmbeddedVideo()
        with video.path.open("wb") as file:
            file.writelines(archive.chunks(VIDEO))
    except OSError as error:
        raise write_failure(error, "the case's video to the temporary folder", "the case itself is sound") from error
    return video
