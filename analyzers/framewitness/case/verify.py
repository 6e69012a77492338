"""Check a case file, and say exactly what that proves."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from framewitness.case.archive import VIDEO, open_archive
from framewitness.case.locate import find_video, is_source
from framewitness.case.schema import restore
from framewitness.case.signing import fingerprint
from framewitness.errors import FramewitnessError
from framewitness.fusion.verdict import judge
from framewitness.records import Analysis, Verdict

LR_TOLERANCE = 0.05
LOGIT_TOLERANCE = 0.25
"""For the mean absolute difference between per-frame scores."""


@dataclass
class Findings:
    altered: list[str] = field(default_factory=list)
    proved: list[str] = field(default_factory=list)
    unproved: list[str] = field(default_factory=list)


def verify(path: Path, video: Path | None = None, signer: str | None = None) -> Findings:
    """`signer` is the fingerprint of the key that the case must be signed with."""
    if video is not None and not video.is_file():
        raise FramewitnessError(f"{video} is not a file.")
    with open_archive(path) as archive:
        findings = Findings(archive.alterations())
        if findings.altered:
            return findings
        state = restore(archive.manifest["state"], archive.read)
        source, log = state.analysis.source, archive.log()
        findings.proved += [
            f"All {len(archive.hashes)} members match the manifest, whose SHA-256 is {archive.digest}.",
            f"The audit log's {len(log)} entries form an unbroken chain.",
        ]
        recorded = archive.manifest["verdicts"]
        if _agrees(recorded["default"], state.default_verdict) and _agrees(recorded["analyst"], state.verdict):
            findings.proved.append("The recorded verdicts follow from the stored evidence and settings.")
        else:
            findings.altered.append("the recorded verdicts do not follow from the stored evidence")
        public, embedded = archive.manifest.get("signer"), archive.hashes.get(VIDEO)

    beside = path.resolve().parent / Path(source.name).name
    if embedded not in (None, source.sha256):
        findings.altered.append("the embedded video is not the one that was analysed")
    elif video is not None and not is_source(video, source):
        findings.altered.append(f"{video} is not the video that was analysed")
    elif video or embedded or find_video(source, beside.parent):
        findings.proved.append(f"The video is the one that was analysed: SHA-256 {source.sha256}.")
    elif beside.is_file():
        findings.altered.append(f"{beside.name}, beside the case, is not the video that was analysed")
    else:
        findings.unproved.append("The video was not found, so it was not checked. Name it with --video.")

    expected = "".join(filter(str.isalnum, signer or "")).lower()
    if signer is not None and (not public or fingerprint(public) != expected):
        findings.altered.append("the case is not signed with the key that was named")
    elif public:
        findings.proved.append(f"Nothing has changed since it was signed with the key {fingerprint(public)}.")
        if signer is None:
            findings.unproved.append(
                "Whose key that is: get the fingerprint from the examiner and pass it as --signer."
            )
    else:
        findings.unproved.append(
            "Who made the case, or that nobody rewrote it together with all its hashes: it is not signed."
        )
    return findings


def _agrees(recorded: dict, verdict: Verdict) -> bool:
    return recorded["outcome"] == verdict.outcome and _close(recorded["log10_lr"], verdict.log10_lr, 1e-4)


def _close(a: float | None, b: float | None, tolerance: float) -> bool:
    return a is b if a is None or b is None else abs(a - b) <= tolerance


def differences(stored: Analysis, again: Analysis) -> list[str]:
    """Where a second analysis departs from the stored one by more than the tolerances."""
    if (len(stored.times), [p.id for p in stored.people]) != (len(again.times), [p.id for p in again.people]):
        return ["the new analysis finds other frames or other people"]
    found, before, after = [], judge(stored).people, judge(again).people
    for old, new in zip(stored.people, again.people, strict=True):
        was, now = before[old.id].log10_lr, after[new.id].log10_lr
        if not _close(was, now, LR_TOLERANCE):
            found.append(f"{old.label}'s log10 LR is {now} in the new analysis and {was} in the case")
        _, rows, new_rows = np.intersect1d(old.track.frames, new.track.frames, return_indices=True)
        for name, evidence in old.evidence.items():
            scores, new_scores = evidence.series.get("score"), new.evidence[name].series.get("score")
            if scores is not None and new_scores is not None:
                gaps = np.abs(scores[rows] - new_scores[new_rows])
                if not np.isfinite(gaps).any() or np.nanmean(gaps) > LOGIT_TOLERANCE:
                    found.append(f"{old.label}'s {name} scores differ from frame to frame")
    return found
