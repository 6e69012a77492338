"""Save a case as one zip, and open it again."""

import hashlib
import json
import re
import shutil
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from framewitness.case.archive import ENTRIES, LOG, MANIFEST, SEAL, VIDEO, open_archive
from framewitness.case.keyframes import capture
from framewitness.case.locate import attach, find_video, protect, remember
from framewitness.case.model import Case
from framewitness.case.schema import FORMAT, flatten, restore
from framewitness.case.signing import fingerprint, public_hex, seal_of
from framewitness.errors import FramewitnessError
from framewitness.storage import check_replaceable, replacing
from framewitness.version import __version__

SUFFIX = ".fwcase"


def save_case(
    case: Case,
    path: str | Path,
    embed: bool | None = None,
    key: Ed25519PrivateKey | None = None,
    overwrite: bool = False,
) -> Path:
    """Write the case, leaving any earlier file whole if that fails.

    `embed` puts the video inside; by default a case that came with its video keeps it. `key` signs the file.
    """
    path = Path(path)
    protect(case, path)
    embed = case.embedded is not None if embed is None else embed
    known = case.known_seals.get(path.resolve())
    if not known and not overwrite:
        check_case_output(path)
    if known and path.exists() and _seal_at(path) not in (known, None):
        raise FramewitnessError(f"{path} was changed by someone else since it was opened; save under another name.")
    if key:
        case.record("sign", f"Sign with the key {fingerprint(public_hex(key))}")
    case.known_seals[path.resolve()] = write(case, path, capture(case), embed, key)
    if case.video and case.embedded is None:
        remember(case.video, case.analysis.source)
    return path


def _seal_at(path: Path) -> str | None:
    try:
        with open_archive(path) as archive:
            return archive.digest
    except FramewitnessError:
        return None


def write(
    case: Case, path: Path, pictures: dict[int, bytes], embed: bool = False, key: Ed25519PrivateKey | None = None
) -> str:
    """Returns the SHA-256 of the manifest, which stands for the whole case."""
    state, source = case.state, case.analysis.source
    hashes: dict[str, str] = {}
    with (
        replacing(path, objection=lambda _: None) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped,
    ):

        def store(name: str, data: bytes) -> None:
            hashes[name] = hashlib.sha256(data).hexdigest()
            zipped.writestr(name, data, zipfile.ZIP_STORED if name.endswith(".png") else None)

        flat = flatten(state, store)
        store(LOG, ENTRIES.dump_json(case.log, indent=1))
        for frame, picture in pictures.items():
            store(f"frames/{frame}.png", picture)
        if embed:
            hashes[VIDEO] = _embed(case, zipped)
            if hashes[VIDEO] != source.sha256:
                raise FramewitnessError(f"{case.video} has changed since it was analysed, so it cannot be embedded.")
        verdicts = {"default": state.default_verdict, "analyst": state.verdict}
        document = {
            "format": FORMAT,
            "program": __version__,
            "signer": public_hex(key) if key else None,
            "verdicts": flatten(verdicts, store),
            "state": flat,
            "members": hashes,
        }
        manifest = json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False).encode()
        digest = hashlib.sha256(manifest).hexdigest()
        zipped.writestr(MANIFEST, manifest)
        zipped.writestr(SEAL, seal_of(digest, key.sign(manifest).hex() if key else None))
    return digest


def _embed(case: Case, zipped: zipfile.ZipFile) -> str:
    if case.video is None or not case.video.is_file():
        raise FramewitnessError(f"The video {case.analysis.source.name} cannot be found, so it cannot be embedded.")
    digest = hashlib.sha256()
    with case.video.open("rb") as video, zipped.open(zipfile.ZipInfo(VIDEO), "w", force_zip64=True) as member:
        while chunk := video.read(1 << 20):
            digest.update(chunk)
            member.write(chunk)
    return digest.hexdigest()


def open_case(path: str | Path, video: str | Path | None = None) -> Case:
    """Open a saved case without analysing anything. Its `video` is None if the file cannot be found."""
    path = Path(path)
    with open_archive(path) as archive:
        if altered := archive.alterations():
            more = f" and {len(altered) - 1} more, which `framewitness verify` lists" if len(altered) > 1 else ""
            raise FramewitnessError(f"{path} is damaged or was tampered with: {altered[0]}{more}.")
        case = Case(restore(archive.manifest["state"], archive.read), None, archive.log())
        case.known_seals[path.resolve()] = archive.digest
        for name in archive.hashes:
            if match := re.fullmatch(r"frames/(\d+)\.png", name):
                case.pictures[int(match[1])] = archive.read(name)
        if VIDEO in archive.hashes:
            if archive.hashes[VIDEO] != case.analysis.source.sha256:
                raise ValueError("the embedded video is not the one that was analysed")
            case.embedded = TemporaryDirectory(prefix="framewitness-", ignore_cleanup_errors=True)
            case.video = Path(case.embedded.name) / "video"
            with archive.zip.open(VIDEO) as member, case.video.open("wb") as file:
                shutil.copyfileobj(member, file)
    if video is not None:
        attach(case, Path(video))
    case.video = case.video or find_video(case.analysis.source, path.resolve().parent)
    return case


def _unless_bare_analysis(path: Path) -> str | None:
    try:
        with open_archive(path) as archive:
            if restore(archive.manifest["state"], archive.read).has_analysts_work:
                return "holds an analyst's notes or corrections"
    except FramewitnessError:
        return "exists and is not a case that can be replaced"
    return None


def check_case_output(path: Path, video: Path | None = None) -> None:
    """Refuse, before `video` is analysed, a `path` that its case could not be saved to."""
    check_replaceable(path, _unless_bare_analysis)


refuse_losing_work = check_case_output
