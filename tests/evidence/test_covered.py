from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from covers import COVERS, LOOKALIKES, covered, uncovered
from framewitness import examine
from framewitness.evidence.face import covered as cover_check
from framewitness.faces.align import aligned_face
from framewitness.faces.detect import detect_faces, refine_faces
from framewitness.faces.observations import track_faces
from framewitness.lab.data.covers import example
from framewitness.media import Video
from framewitness.models.scorers import read_cover
from framewitness.records import FaceQuality
from records_for_tests import FPS, track_of
from videos import face_frames, portrait, write


def cover_logit(who, edit, *words):
    """With the landmarks found after the edit, since a cover moves them."""
    face = detect_faces(portrait(who), 40)[0]
    image = edit(portrait(who), face.landmarks, *words)
    return read_cover(aligned_face(image, refine_faces(image, [face.box])[0].landmarks))


@pytest.mark.parametrize("part", ["mouth", "eyes"])
@pytest.mark.parametrize("cover", COVERS)
def test_a_cover_is_found(cover, part):
    assert min(cover_logit(who, covered, cover, part) for who in (0, 1)) > cover_check.COVERED_LOGIT


@pytest.mark.parametrize("lookalike", LOOKALIKES)
def test_a_lookalike_is_not_taken_for_a_cover(lookalike):
    assert max(cover_logit(who, uncovered, lookalike) for who in (0, 1)) < cover_check.UNCOVERED_LOGIT


def swap_with_a_box(path, boxed_frames):
    frames = face_frames(30, who=0, fake=True)
    landmarks = detect_faces(frames[0], 40)[0].landmarks
    return write(path, [covered(f, landmarks, "black box") if n in boxed_frames else f for n, f in enumerate(frames)])


def test_a_swap_under_a_box_is_not_assessed_because_it_is_covered(tmp_path):
    verdict = examine(swap_with_a_box(tmp_path / "a.mp4", range(30))).verdict
    assert verdict.outcome == "could_not_assess" and "covered" in verdict.reason and "drawn" not in verdict.reason


def test_only_the_frames_under_a_passing_box_are_left_out(tmp_path):
    (person,) = examine(swap_with_a_box(tmp_path / "a.mp4", range(12, 20))).analysis.people
    assert person.track.frames[person.track.quality == FaceQuality.COVERED].tolist() == list(range(12, 20))
    assert np.array_equal(np.isfinite(person.evidence["spatial"].series["score"]), person.track.usable)


def test_a_doubtful_frame_follows_the_one_before(face_clip, monkeypatch):
    doubtful = (cover_check.COVERED_LOGIT + cover_check.UNCOVERED_LOGIT) / 2
    logits = iter([doubtful, 9, doubtful, -9, doubtful])
    monkeypatch.setattr(cover_check, "read_cover", lambda _: next(logits))
    with Video(face_clip) as video:
        frames = list(cover_check.mark_covered(track_faces(islice(video.frames(), 5))))
    assert [each.faces[0].quality == FaceQuality.COVERED for each in frames] == [False, True, True, False, False]


@pytest.mark.parametrize(
    ("plain", "hidden", "refused"), [(3, 97, True), (25, 975, False), (3, 1, False), (1, 0, False)]
)
def test_a_glimpse_of_a_covered_face_is_not_judged(plain, hidden, refused):
    quality = np.repeat(np.uint8([FaceQuality.USABLE, FaceQuality.COVERED]), [plain, hidden])
    track = replace(track_of(np.arange(len(quality))), quality=quality)
    assert ("covered" in (cover_check.covered_reason(track, track.frames / FPS) or "")) == refused


def test_the_shipped_network_agrees_with_the_labels_of_fresh_training_examples():
    face = aligned_face(portrait(1), detect_faces(portrait(1), 40)[0].landmarks)
    rng, labels = np.random.default_rng(0), [False, True] * 100
    assert np.mean([(read_cover(example(face, label, rng)) > 0) == label for label in labels]) > 0.93
