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
from framewitness.case.archive import open_archive
from framewitness.case.file import SUFFIX
from framewitness.case.locate import remember
from framewitness.case.schema import restore
from framewitness.errors import FramewitnessError, printable, sentence
from framewitness.media.folders import videos_in
from framewitness.pipeline.selection import model_digests, selected
from framewitness.present.wording import caveats
from framewitness.records import Options, Outcome
from framewitness.spreadsheet import write_rows
from framewitness.storage import replacing, sha256_of
from framewitness.version import __version__

TABLE = "results.csv"
_TABLE_SECONDS = 30


@dataclass(frozen=True)
class Row:
    video: Path
    sha256: str = ""
    progress: float = 0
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
            raise FramewitnessError(f"{folder} is not a folder.")
        self.folder, self.out = folder, out
        self._options, self._calibration = selected(options, calibration)
        self.rows = {video: Row(video) for video in videos_in(folder)}
        if not self.rows:
            raise FramewitnessError(f"{folder} holds no videos or pictures.")
        out.mkdir(parents=True, exist_ok=True)

    def run(self, runner: Runner) -> Iterator[Row]:
        """Yield each row whenever it changes."""
        copies: dict[str, list[Path]] = defaultdict(list)
        for video in self.rows:
            try:
                copies[sha256_of(video)].append(video)
            except OSError as error:
                yield from self._update([video], failed=True, note=sentence(error))
        existing = {path.stem[-12:]: path for path in self.out.glob(f"*{SUFFIX}")}
        tasks, shown = [], model_digests(self._options.uncalibrated)
        settings = repr((self._options, self._calibration, shown, __version__))
        for digest, videos in copies.items():
            key = hashlib.sha256(f"{digest}{settings}".encode()).hexdigest()[:12]
            if key in existing:
                yield from self._read(videos, existing[key])
            else:
                tasks.append(Task(key, videos[0].absolute(), digest, self._options, self._calibration))
        written = time.monotonic()
        for task, result in runner(tasks) if tasks else ():
            videos = copies[task.sha256]
            if isinstance(result, bytes):
                stem = re.sub(r"[^\w-]+", "_", printable(task.video.stem))[:50]
                with replacing(path := self.out / f"{stem}-{task.key}{SUFFIX}") as draft:
                    draft.write_bytes(result)
                yield from self._read(videos, path)
            elif isinstance(result, str):
                yield from self._update(videos, sha256=task.sha256, failed=True, note=result)
            else:
                yield from self._update(videos, progress=result)
            if time.monotonic() - written > _TABLE_SECONDS:
                self._write_table()
                written = time.monotonic()
        self._write_table()

    def _update(self, videos: list[Path], **changes: object) -> Iterator[Row]:
        for video in videos:
            self.rows[video] = replace(self.rows[video], **changes)  # type: ignore[arg-type]
            yield self.rows[video]

    def _read(self, videos: list[Path], path: Path) -> Iterator[Row]:
        try:
            with open_archive(path) as archive:
                state = restore(archive.manifest["state"], archive.read)
        except FramewitnessError as error:
            yield from self._update(videos, failed=True, note=f"{error} Delete it to analyse the video again.")
            return
        analysis, verdict = state.analysis, state.default_verdict
        remember(videos[0], analysis.source)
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
        done = [row for row in self.rows.values() if row.done]
        done.sort(key=lambda row: (row.failed, row.log10_lr is None, -(row.log10_lr or 0)))
        write_rows(
            self.out / TABLE,
            ["rank", "file", "outcome", "log10_lr", "people", "note", "case", "sha256"],
            (
                [
                    rank,
                    row.video.relative_to(self.folder).as_posix(),
                    row.outcome.value if row.outcome else "error",
                    None if row.log10_lr is None else round(row.log10_lr, 4),
                    row.people,
                    self._without_folders(row),
                    row.case.name if row.case else None,
                    row.sha256,
                ]
                for rank, row in enumerate(done, 1)
            ),
        )

    def _without_folders(self, row: Row) -> str:
        note = row.note
        for path in row.video.absolute(), row.video:
            note = note.replace(printable(str(path)), path.name)
        return note.replace(f"{self.out}/", "").replace(f"{self.folder.absolute()}/", "")
