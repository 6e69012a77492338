"""The error rates that reports quote."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from framewitness.fusion.verdict import judge
from framewitness.lab.data.manifest import Clip
from framewitness.records import Analysis, Calibration, Outcome

_SPLITS = {
    "test": "other people, with generators like those used in training",
    "unseen": "generators and cameras that had no part in training",
}


def with_error_rates(
    calibration: Calibration, splits: Mapping[str, tuple[Sequence[Clip], Sequence[Analysis | None]]]
) -> Calibration:
    """The calibration with a sentence on each split's errors.

    The last split's sentence goes on the report's first page, so name the hardest last.
    """
    sentences = []
    for split, (clips, analyses) in splits.items():
        counts = Counter(
            (clip.fake, judge(analysis.with_calibration(calibration)).outcome)
            for clip, analysis in zip(clips, analyses, strict=True)
            if analysis
        )
        fakes = sum(clip.fake for clip in clips)
        sentences.append(
            f"On short clips of {_SPLITS.get(split, f'the split “{split}”')}, {counts[False, Outcome.SIGNS]} of "
            f"{len(clips) - fakes} real clips were wrongly given “signs of manipulation”. Of {fakes} fakes, "
            f"{counts[True, Outcome.SIGNS]} were caught, {counts[True, Outcome.NO_SIGNS]} were wrongly given “no signs "
            "found”, and the rest were inconclusive or not assessed."
        )
    return replace(calibration, error_rates=sentences)
