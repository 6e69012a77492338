"""Check a case file, and say exactly what that proves."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from framewitness.case.archive import VIDEO, open_archive
from framewitness.case.locate import find_video, is_source
from framewitness.case.state import State, VerdictOrigin
from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.fusion.verdict import judge
from framewitness.present.wording import brief
from framewitness.records import Analysis, Settings, Verdict

LR_TOLERANCE = 0.05
"""In log10 LR, between two analyses of one video. Processors round differently, and so do their decoders."""
LOGIT_TOLERANCE = 0.25
"""The same allowance for the mean absolute difference between per-frame scores."""
_ROUNDING = 1e-4
"""In log10 LR, between two fusions of the same stored evidence."""


@dataclass
class Verification:
    """Sentences, or clauses for what was altered, by what they establish."""

    altered: list[str] = field(default_factory=list)
    proved: list[str] = field(default_factory=list)
    unproved: list[str] = field(default_factory=list)


def verify(path: Path, video: Path | None = None, signer: str | None = None) -> Verification:
    """`signer` is the fingerprint of the key that the case must be signed with."""
    if video is not None and not video.is_file():
        raise FramewitnessError(f"{video} is not a file.", ErrorCode.NOT_FOUND)
    with open_archive(path) as archive:
        result = Verification(archive.alterations())
        if result.altered:
            return result
        state = archive.state()
        source, log = state.analysis.source, archive.log()
        result.proved += [
            f"All {len(archive.hashes)} members match the manifest, whose SHA-256 is {archive.digest}.",
            f"The audit log's {len(log)} entries form an unbroken chain.",
        ]
        _check_verdicts(state, result)
        signed_by, embedded = archive.signer, archive.hashes.get(VIDEO)

    beside = path.resolve().parent / Path(source.name).name
    if embedded not in (None, source.sha256):
        result.altered.append("the embedded video is not the one that was analysed")
    elif video is not None and not is_source(video, source):
        result.altered.append(f"{video} is not the video that was analysed")
    elif video or embedded or find_video(source, beside.parent):
        result.proved.append(f"The video is the one that was analysed: SHA-256 {source.sha256}.")
    elif beside.is_file():
        result.altered.append(f"{beside.name}, beside the case, is not the video that was analysed")
    else:
        result.unproved.append("The video was not found, so it was not checked. Name it with --video.")

    expected = "".join(filter(str.isalnum, signer or "")).lower()
    if signer is not None and signed_by != expected:
        result.altered.append("the case is not signed with the key that was named")
    elif signed_by:
        result.proved.append(f"Nothing has changed since it was signed with the key {signed_by}.")
        if signer is None:
            result.unproved.append("Whose key that is: get the fingerprint from the examiner and pass it as --signer.")
    else:
        result.unproved.append(
            "Who made the case, or that nobody rewrote it together with all its hashes: it is not signed."
        )
    return result


def _check_verdicts(state: State, result: Verification) -> None:
    """Fuse the stored evidence again. A difference is an alteration only if this release's own rules are claimed."""
    record = state.recorded
    assert record is not None
    recorded = [("verdict", record.default_verdict, record.default_origin, Settings())]
    if record.settings != Settings() or record.verdict != record.default_verdict:
        recorded.append(("verdict with the analyst's settings", record.verdict, record.origin, record.settings))
    unexplained = []
    for name, verdict, origin, settings in recorded:
        if _agree(verdict, again := judge(state.analysis, settings)):
            continue
        if origin == VerdictOrigin.today():
            result.altered.append("the recorded verdicts do not follow from the stored evidence")
            return
        unexplained.append(
            f"That the recorded {name}, {brief(verdict)}, follows from the stored evidence. Framewitness "
            f"{origin.release} made it by other rules, and can check it; today's rules give {brief(again)}."
        )
    result.unproved += unexplained
    if not unexplained:
        result.proved.append("The recorded verdicts follow from the stored evidence and settings.")


def _agree(a: Verdict, b: Verdict) -> bool:
    """At every level, since each subject's verdict is shown as it was recorded."""
    return (
        (a.outcome, a.question, a.subject) == (b.outcome, b.question, b.subject)
        and _close(a.log10_lr, b.log10_lr, _ROUNDING)
        and [(s.subject, s.start, s.end) for s in a.segments] == [(s.subject, s.start, s.end) for s in b.segments]
        and a.subjects.keys() == b.subjects.keys()
        and all(_agree(verdict, b.subjects[key]) for key, verdict in a.subjects.items())
        and all(name in b.questions and _agree(verdict, b.questions[name]) for name, verdict in a.questions.items())
    )


def _close(a: float | None, b: float | None, tolerance: float) -> bool:
    return a is b if a is None or b is None else abs(a - b) <= tolerance


def differences(stored: Analysis, again: Analysis) -> list[str]:
    """Where a second analysis departs from the stored one by more than the tolerances. Today's rules judge both.

    Another release may measure otherwise, so its differences prove no alteration, and are raised as an error instead.
    """
    found = _differences(stored, again)
    if found and stored.program != again.program:
        raise FramewitnessError(
            f"This release does not repeat the analysis ({found[0]}); check it with Framewitness {stored.program}.",
            ErrorCode.CALIBRATION_MISMATCH,
        )
    return found


def _differences(stored: Analysis, again: Analysis) -> list[str]:
    def outline(analysis: Analysis) -> tuple[int, list[tuple[str, int]]]:
        return len(analysis.times), [(subject.question, subject.id) for subject in analysis.subjects()]

    if outline(stored) != outline(again):
        return ["the new analysis finds other frames, people or stretches"]
    found, before, after = [], judge(stored).questions, judge(again).questions
    for old, new in zip(stored.subjects(), again.subjects(), strict=True):
        was, now = (verdicts[old.question].subjects[old.id].log10_lr for verdicts in (before, after))
        if not _close(was, now, LR_TOLERANCE):
            found.append(f"{old.label}'s log10 LR is {now} in the new analysis and {was} in the case")
        _, rows, new_rows = np.intersect1d(stored.times_of(old), again.times_of(new), return_indices=True)
        for name, evidence in old.evidence.items():
            scores, new_scores = evidence.series.get("score"), new.evidence_of(name).series.get("score")
            if scores is not None and new_scores is not None:
                gaps = np.abs(scores[rows] - new_scores[new_rows])
                if not np.isfinite(gaps).any() or np.nanmean(gaps) > LOGIT_TOLERANCE:
                    found.append(f"{old.label}'s {name} scores differ from frame to frame")
    return found
