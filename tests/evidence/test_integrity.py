from fractions import Fraction

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from framewitness import examine
from framewitness.evidence.face.integrity import repair_scores
from framewitness.evidence.pooling import pooled_evidence
from framewitness.faces.clarity import clear_frames
from framewitness.lab.data.corruptions import PATTERNS, Corruption, Stream, damaged
from framewitness.records import FaceQuality, Outcome
from videos import chewing, face_frames, write


@pytest.fixture(scope="module")
def frames():
    return chewing(face_frames(48, who=0, sway=2, noise=2))


def analysed(path, frames, depth="full"):
    case = examine(write(path, frames, codec="libx264rgb", pixels="rgb24", qp="0", preset="ultrafast"), depth=depth)
    (person,) = case.analysis.people
    return case, person, person.integrity


def test_a_face_is_followed_across_scattered_black_frames(frames, tmp_path):
    black = np.arange(48) % 3 == 2
    case, person, integrity = analysed(tmp_path / "a.mp4", [f * (not b) for f, b in zip(frames, black, strict=True)])
    assert person.track.frames.tolist() == list(range(47)) and not len(case.analysis.cuts)
    assert (
        np.array_equal(person.track.quality == FaceQuality.DAMAGED, black[:47]) and integrity[black[:47]].max() < 0.05
    )
    assert person.evidence["temporal"].measured and case.verdict.outcome != Outcome.SIGNS


def test_frozen_frames_lose_weight(frames, tmp_path):
    *_, integrity = analysed(tmp_path / "a.mp4", [*frames[:10], *[frames[9]] * 6, *frames[16:24]])
    assert integrity[10:16].max() < 0.05 and integrity[:9].mean() > 0.75


def test_a_face_is_followed_across_bursts_of_garbage(frames, tmp_path):
    garbage = np.arange(24) % 4 >= 2
    broken = [np.full_like(frame, 128) if bad else frame for frame, bad in zip(frames, garbage, strict=False)]
    case, person, _ = analysed(tmp_path / "a.mp4", broken[:22])
    assert np.array_equal(person.track.quality == FaceQuality.DAMAGED, garbage[:22]) and not len(case.analysis.cuts)


@pytest.mark.parametrize("depth", ["quick", "full"])
@pytest.mark.parametrize("pattern", PATTERNS)
def test_starved_frames_lose_weight_and_stay_out_of_windows_and_samples(pattern, depth, frames, tmp_path):
    starved = damaged(frames, Corruption("h264-crf", 2), Stream(Fraction(25), 0), None)
    bad = np.isin(np.arange(48) % 8, [2, 3, 6]) if pattern == "spread" else np.isin(np.arange(48), range(12, 24))
    _, person, integrity = analysed(tmp_path / "a.mp4", np.where(bad[:, None, None, None], starved, frames), depth)
    share_kept = {"spread": 0.05, "consecutive": 0.6}[pattern]  # The figures that docs/evidence.md states.
    assert integrity[bad].mean() < share_kept * integrity[~bad].mean()
    assert integrity[np.flatnonzero(bad)[[0, 1, -2, -1]]].max() < 0.05
    read = person.evidence["temporal"].series["clear"] == 1
    assert not read[bad].any() and read[~bad].mean() > 0.8
    assert not np.isfinite(person.detectors["keen"].logits[bad]).any()


@pytest.mark.parametrize("rate", [15, 25, 60])
def test_windows_span_the_same_time_at_any_frame_rate(rate, tmp_path):
    times = np.arange(round(2.9 * rate)) / rate
    (person,) = examine(write(tmp_path / "a.mp4", chewing(face_frames(len(times)), rate), times)).analysis.people
    assert person.evidence["temporal"].measured
    centres = times[np.isfinite(person.evidence["temporal"].series["logit"])]
    assert 3 <= len(centres) <= 4 and centres[[0, -1]] == pytest.approx([1, 1.95], abs=0.25)


@pytest.mark.parametrize("who", [0, 1])
def test_a_panned_photograph_is_not_cleared_by_how_it_moves(who, tmp_path):
    (person,) = examine(write(tmp_path / "a.mp4", face_frames(50, who, fake=True, sway=2, noise=2))).analysis.people
    assert person.evidence["temporal"].reason == "the face does not move"


def test_a_track_as_short_as_a_window_is_judged_even_if_some_frames_are_dull(frames, tmp_path):
    dull = [cv2.GaussianBlur(frame, (0, 0), 1) if row % 2 else frame for row, frame in enumerate(frames[:16])]
    assert analysed(tmp_path / "a.mp4", dull)[1].evidence["temporal"].features["windows"] == 1


@given(st.lists(st.floats(-3, 3), min_size=1, max_size=40))
def test_enough_frames_are_kept_in_order_and_the_clearest_is_among_them(details):
    kept = clear_frames(np.array(details), 16).tolist()
    assert len(kept) >= min(16, len(details)) and kept == sorted(kept) and np.argmax(details) in kept


def test_damaged_frames_hardly_move_the_score():
    scores, weights = np.full(100, -1, np.float32), np.ones(100, np.float32)
    scores[40:56] = 5

    def score():
        times = np.arange(100) / 25
        return pooled_evidence(repair_scores(scores, weights, times), times, weights).score

    assert score() == pytest.approx(-1 + 6 * 16 / 100, abs=0.01)
    weights[40:56] = 0.02
    assert score() == pytest.approx(-1, abs=0.05)
