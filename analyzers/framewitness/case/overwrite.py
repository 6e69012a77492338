"""The overwrite rule for case files: a save may replace one only if nothing in it would be lost."""

from contextlib import suppress
from pathlib import Path

from framewitness.case.archive import VIDEO, open_archive
from framewitness.case.lock import holding
from framewitness.case.model import Case, SavedFile
from framewitness.errors import FramewitnessError
from framewitness.storage import Objection, check_replaceable, sha256_of, versions_of


def _loss(path: Path, video_sha256: str, work: set[object], embed: bool, signer: str | None) -> str | None:
    """What the file at `path` holds that a case with this video, analyst's work, embedding and signer does not."""
    try:
        with open_archive(path) as archive:
            state = archive.state()
    except FramewitnessError:
        return "already exists and is not a case that can be replaced"
    if state.analysis.source.sha256 != video_sha256:
        return "is the case of another video"
    if archive.signer not in (None, signer):
        return "is a signed case"
    if VIDEO in archive.hashes and not embed:
        return "holds a copy of the video"
    return None if state.analysts_work <= work else "holds an analyst's notes or corrections"


def own_file(case: Case, path: Path) -> SavedFile | None:
    """What the case knows of the file at `path`, if it read or wrote that file and nobody has changed it since."""
    known = case.files.get(path.resolve())
    with suppress(FramewitnessError):
        if known:
            with open_archive(path) as archive:
                return known if archive.digest == known.digest else None
    return None


def objection_to_saving(case: Case, embed: bool, signer: str | None) -> Objection:
    """A case may replace the file that it was opened from or saved to, and another only if that loses nothing."""

    def objection(path: Path) -> str | None:
        if path.resolve() in case.files:
            return None if own_file(case, path) else "was changed by someone else since it was opened"
        return _loss(path, case.analysis.source.sha256, case.state.analysts_work, embed, signer)

    return objection


def check_case_output(path: Path, video: Path) -> None:
    """Refuse, before `video` is analysed, a `path` that its fresh case could not be saved to."""
    with holding(path):
        check_replaceable(path, lambda _: _loss(path, sha256_of(video), set(), embed=False, signer=None))


def next_version(case: Case, signed: Path) -> Path:
    """Where edits to a signed file go: the unsigned version that this case wrote before, or the first free name."""

    def is_usable(path: Path) -> bool:
        return not path.exists() or bool((known := own_file(case, path)) and not known.signer)

    return next(filter(is_usable, versions_of(signed)))
