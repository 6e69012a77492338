"""One batch: which files there are, which are done, and the table of results."""

import hashlib
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from framewitness.batch.runners import Runner, Task
from framewitness.batch.table import ERROR, TABLE, Result, update_table
from framewitness.case.archive import SUFFIX, open_archive
from framewitness.case.locate import remember_video
from framewitness.errors import ErrorCode, FramewitnessError, printable, sentence
from framewitness.media.folders import is_media, walk
from framewitness.pipeline.fingerprints import model_digests
from framewitness.pipeline.selection import other_calibrations, selected
from framewitness.present.figures import rounded_lr
from framewitness.present.wording import caveats
from framewitness.records import FACE_QUESTION, Options, Outcome
from framewitness.storage import replacing_internal, sha256_of
from framewitness.version import __version__

_TABLE_SECONDS = 30
"""Between writes of the table while a batch runs, so that one of thousands of rows is not written for each file."""
_KEY_LENGTH, _STEM_LENGTH = 12, 50
"""Characters of the hash and of the video's name in a case's name. The two fit any file system's limit."""


@dataclass(frozen=True)
class Row:
    """One file of a batch, as far as it has got."""

    video: Path
    sha256: str = ""
    progress: float = 0
    """From 0 to 1."""
    outcome: Outcome | None = None
    log10_lr: float | None = None
    people: int | None = None
    note: str = ""
    failed: bool = False
    case: Path | None = None
    thumbnail: np.ndarray | None = None

    @property
    def done(self) -> bool:
        return self.failed or self.case is not None


class Batch:
    """A case's name holds a hash of the video and the settings, so a second run finds it and never replaces it."""

    def __init__(self, folder: Path, out: Path, options: Options, calibration: Path | None = None) -> None:
        if not folder.is_dir():
            raise FramewitnessError(f"{folder} is not a folder.", ErrorCode.NOT_FOUND)
        self.folder, self.out, self.table = folder, out, out / TABLE
        self._options, for_faces = selected(options, calibration)
        self._calibrations = {FACE_QUESTION: for_faces, **other_calibrations(calibration)}
        files, self._unreadable = walk(folder)
        files = [path for path in files if not self._is_own_result(path)]
        self.rows = {path: Row(path) for path in sorted([*files, *self._unreadable])}
        if not any(path.is_file() and is_media(path) for path in files):
            problems = " ".join(list(self._unreadable.values())[:1])
            raise FramewitnessError(f"{folder} holds no videos or pictures. {problems}".strip(), ErrorCode.NOT_FOUND)
        out.mkdir(parents=True, exist_ok=True)

    def _is_own_result(self, path: Path) -> bool:
        """The output folder may lie inside the folder that is analysed."""
        named_like_one = path.suffix == SUFFIX or (path.suffix == ".csv" and path.name.startswith(Path(TABLE).stem))
        return named_like_one and path.parent.resolve() == self.out.resolve()

    def run(self, runner: Runner) -> Iterator[Row]:
        """Yield each row whenever it changes. However the run ends, the table lists all that was done."""
        written = time.monotonic()
        try:
            for row in self._analyse(runner):
                yield row
                if time.monotonic() - written > _TABLE_SECONDS:
                    self._write_table()
                    written = time.monotonic()
        finally:
            self._write_table()

    def _analyse(self, runner: Runner) -> Iterator[Row]:
        copies: dict[str, list[Path]] = defaultdict(list)
        for path in self.rows:
            try:
                copies[self._hash_of_media(path)].append(path)
            except (FramewitnessError, OSError) as error:
                yield from self._update([path], failed=True, note=sentence(error))
        existing = {path.stem[-_KEY_LENGTH:]: path for path in self.out.glob(f"*{SUFFIX}")}
        settings = repr((self._options, self._calibrations, model_digests(self._options.uncalibrated), __version__))
        tasks = []
        for digest, videos in copies.items():
            key = hashlib.sha256(f"{digest}{settings}".encode()).hexdigest()[:_KEY_LENGTH]
            if key in existing:
                yield from self._read(videos, existing[key])
            else:
                tasks.append(Task(key, videos[0].absolute(), digest, self._options, self._calibrations))
        for task, result in runner(tasks) if tasks else ():
            videos = copies[task.sha256]
            if isinstance(result, bytes):
                yield from self._read(videos, self._keep(task, result))
            elif isinstance(result, str):
                yield from self._update(videos, sha256=task.sha256, failed=True, note=result)
            else:
                yield from self._update(videos, progress=result)

    def _hash_of_media(self, path: Path) -> str:
        """Raises, with the cause for its row, for anything that cannot be analysed."""
        if path in self._unreadable:
            raise FramewitnessError(self._unreadable[path], ErrorCode.FILE_ACCESS)
        if path.is_file():  # Opening a pipe would wait for ever.
            path.open("rb").close()  # A file that may not be read is reported as such.
            if is_media(path):
                return sha256_of(path)
        raise FramewitnessError(f"{path} is not a video, a picture or a sound.", ErrorCode.UNREADABLE_MEDIA)

    def _keep(self, task: Task, case: bytes) -> Path:
        stem = re.sub(r"[^\w-]+", "_", printable(task.video.stem))[:_STEM_LENGTH]
        path = self.out / f"{stem}-{task.key}{SUFFIX}"
        if not path.exists():  # A batch running beside this one may have made it, and somebody may have annotated it.
            with replacing_internal(path) as draft:
                draft.write_bytes(case)
        return path

    def _update(self, videos: list[Path], **changes: object) -> Iterator[Row]:
        for video in videos:
            self.rows[video] = replace(self.rows[video], **changes)  # type: ignore[arg-type]
            yield self.rows[video]

    def _read(self, videos: list[Path], path: Path) -> Iterator[Row]:
        try:
            with open_archive(path) as archive:
                state = archive.state()
        except FramewitnessError as error:
            yield from self._update(videos, failed=True, note=f"{error} Delete it to analyse the video again.")
            return
        analysis, verdict = state.analysis, state.default_verdict
        remember_video(videos[0], analysis.source)
        yield from self._update(
            videos,
            sha256=analysis.source.sha256,
            outcome=verdict.outcome,
            log10_lr=verdict.log10_lr,
            people=len(analysis.people),
            note=" ".join([verdict.reason] if verdict.reason else caveats(analysis, verdict)),
            case=path,
            thumbnail=analysis.thumbnails[len(analysis.thumbnails) // 2].copy() if len(analysis.thumbnails) else None,
        )

    def _write_table(self) -> None:
        self.table = update_table(self.out, [self._result(row) for row in self.rows.values() if row.done])

    def _result(self, row: Row) -> Result:
        return Result(
            file=printable(row.video.relative_to(self.folder).as_posix()),
            outcome=row.outcome.value if row.outcome else ERROR,
            log10_lr=None if row.log10_lr is None else rounded_lr(row.log10_lr),
            people=row.people,
            note=self._without_folders(row),
            case=row.case.name if row.case else "",
            sha256=row.sha256,
        )

    def _without_folders(self, row: Row) -> str:
        """The row's note for a table that may be passed on, and so must not name this computer's folders."""
        note = row.note
        for path in row.video.absolute(), row.video:
            note = note.replace(printable(str(path)), path.name)
        return note.replace(f"{self.out}/", "").replace(f"{self.folder.absolute()}/", "")
