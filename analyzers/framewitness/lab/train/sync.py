"""Learn which movements of the mouth go with which sounds, by regularised canonical correlation."""

from collections.abc import Sequence

import numpy as np

from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.evidence.base import SOUND_RATE
from framewitness.evidence.face import lipsync, sync
from framewitness.evidence.face.soundtrack import Soundtrack
from framewitness.faces.mouth import mouth_crop, mouth_features
from framewitness.lab.data.extract import aligned_sequence_of, gather
from framewitness.lab.data.manifest import Clip
from framewitness.media import Video

COMPONENTS = 8
"""Canonical pairs that are kept, the most correlated first."""
RIDGE = 0.3
"""Added to each standardised feature's variance, because there are few clips for so many features."""
MAX_OFFSET = 4
"""Training clips are themselves out of step by up to this many samples."""

Pair = tuple[np.ndarray, np.ndarray]


def _canonical(pairs: list[Pair], weights: list[float]) -> dict[str, np.ndarray]:
    seen, heard = (np.vstack([pair[i] * w**0.5 for pair, w in zip(pairs, weights, strict=True)]) for i in (0, 1))
    white_seen, white_heard = (
        np.linalg.inv(np.linalg.cholesky(x.T @ x / len(x) + RIDGE * np.eye(x.shape[1]))).T for x in (seen, heard)
    )
    left, correlations, right = np.linalg.svd(white_seen.T @ (seen.T @ heard / len(seen)) @ white_heard)
    return {
        "mouth": white_seen @ left[:, :COMPONENTS],
        "sound": white_heard @ right.T[:, :COMPONENTS],
        "correlations": correlations[:COMPONENTS].clip(0, 0.95),
    }


def fit_sync(clips: Sequence[Clip], _: np.random.Generator) -> dict[str, np.ndarray]:
    """Fakes teach it too, at half weight: their mouths were made to follow the sound."""
    pairs, shares = [], []
    for clip, sequence in gather(aligned_sequence_of, clips, 2).items():
        sound = Video(clip.path).sound
        soundtrack = Soundtrack(sound.chunks(0, sequence.times[-1] + 1, SOUND_RATE) if sound else ())
        bands = np.array([soundtrack.at(time) for time in sequence.times])
        if (
            np.ptp(sequence.times) >= sync.MIN_RUN_SECONDS
            and sync.voice_activity(bands, sequence.times).mean() >= sync.MIN_SPEECH_SHARE
        ):
            mouths = [mouth_crop(image) for image in sequence.images]
            described = np.array([mouth_features(*pair) for pair in zip(mouths, [mouths[0], *mouths], strict=False)])
            pairs.append(lipsync.signals(described, bands, sequence.times))
            shares.append(1.0 if clip.fake else 2.0)
    if not pairs:
        raise FramewitnessError("Training needs clips of people speaking, with their sound.", ErrorCode.INVALID_DATA)
    model = _canonical(pairs, [1.0] * len(pairs))
    for _round in range(2):  # Line each clip up by the model so far, and trust it as far as it matches.
        curves = [
            lipsync.match([pair], model)[
                lipsync.MAX_OFFSET_SAMPLES - MAX_OFFSET : lipsync.MAX_OFFSET_SAMPLES + MAX_OFFSET + 1
            ]
            for pair in pairs
        ]
        model = _canonical(
            [
                lipsync.shifted(*pair, int(curve.argmax()) - MAX_OFFSET)
                for pair, curve in zip(pairs, curves, strict=True)
            ],
            [share * float(np.clip(curve.max() / 5, 0.05, 1.5)) for share, curve in zip(shares, curves, strict=True)],
        )
    return model
