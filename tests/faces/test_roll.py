"""A face is found, cropped and judged alike at any roll, and its heat lands on it."""

import cv2
import numpy as np
import pytest

from framewitness import examine
from framewitness.case.heat import stored_heat
from framewitness.faces.observations import track_faces
from framewitness.media import Video
from framewitness.media.crop import crop, upright_view
from framewitness.media.heat import heat_on_face, paste
from framewitness.records import FaceQuality, Seed
from videos import CORPUS, distance, face_frames, ffmpeg, needs_corpus, portrait, turned, write


def faces_in(path, frames, **options):
    return [each.faces for each in track_faces(Video(write(path, frames, crf="4")).frames(), **options)]


def angle_between(a, b):
    return abs((a - b + 180) % 360 - 180)


@pytest.mark.parametrize("roll", [90, 180, -90, 45, -135, 115])
def test_a_turned_face_is_followed_and_cropped_upright(roll, tmp_path):
    frames = face_frames(4, who=1)
    upright = faces_in(tmp_path / "a.mp4", frames)
    for (expected,), (found,) in zip(
        upright, faces_in(tmp_path / "b.mp4", [turned(f, roll) for f in frames]), strict=True
    ):
        assert (found.tracklet, found.quality, expected.face.roll) == (0, FaceQuality.USABLE, 0)
        assert angle_between(found.face.roll, roll) <= (15 if roll % 90 else 0)
        turned_back = ((found.face.landmarks - 128) @ [1, 1j]) * np.exp(-1j * np.radians(roll))
        assert np.abs(turned_back - (expected.face.landmarks - 128) @ [1, 1j]).mean() < 0.02 * expected.face.size
        assert distance(crop(*found.upright, 1, 12), crop(*expected.upright, 1, 12)) < 20


def test_a_head_that_only_leans_keeps_its_own_pixels(tmp_path):
    for (face,) in faces_in(tmp_path / "a.mp4", [turned(portrait(1), lean) for lean in (-20, -19, -18)]):
        assert face.face.roll == 0 and face.upright.image is face.frame.image


def test_a_phone_that_is_turned_while_it_films(tmp_path):
    angles = 100 * np.sin(np.linspace(0, np.pi, 60)) ** 2
    faces = [face for (face,) in faces_in(tmp_path / "a.mp4", [turned(portrait(1), angle) for angle in angles])]
    assert {face.tracklet for face in faces} == {0} and faces[0].face.roll == faces[-1].face.roll == 0
    assert max(angle_between(face.face.roll, angle) for face, angle in zip(faces, angles, strict=True)) <= 40


def test_a_sideways_face_beside_an_upright_one(tmp_path):
    frames = [np.hstack([portrait(0), turned(portrait(1), 90)])] * 2
    assert [[face.face.roll for face in faces] for faces in faces_in(tmp_path / "a.mp4", frames)] == [[0, 90]] * 2


@pytest.mark.parametrize("roll", [-90, 135])
def test_a_turned_face_in_a_later_shot_is_found_from_its_first_frame(roll, tmp_path):
    frames = [portrait(0)] * 8 + [turned(portrait(1), roll)] * 8
    assert [face.face.roll for (face,) in faces_in(tmp_path / "a.mp4", frames)] == [0] * 8 + [roll] * 8


def test_a_drawn_face_may_be_upside_down(tmp_path):
    image = np.full((1440, 2560, 3), 100, np.uint8)
    image[:180, :180] = turned(portrait(1, 180), 180)
    assert faces_in(tmp_path / "a.mp4", [image]) == [[]]
    ((face,),) = faces_in(tmp_path / "a.mp4", [image], seeds=[Seed(0, (55, 55, 125, 135))])
    assert face.face.roll == 180


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_a_right_angle_is_undone_without_resampling(quarter_turns):
    image = np.random.default_rng(0).integers(256, size=(200, 200, 3), dtype=np.uint8)
    box = np.array([80, 75, 120, 125.0])
    lying = np.array([75, 80, 125, 120.0]) if quarter_turns % 2 else box
    view = upright_view(np.ascontiguousarray(np.rot90(image, -quarter_turns)), lying, 90 * quarter_turns)
    assert np.array_equal(crop(*view, 1.2, 60, 0.1), crop(image, box, 1.2, 60, 0.1))


@pytest.mark.parametrize("roll", [0, 90, 180, -90, 45, -120])
def test_heat_lands_on_the_pixels_that_caused_it(roll):
    image, box = np.zeros((300, 400, 3), np.uint8), np.array([150.3, 90.2, 250.1, 210.6])
    cv2.circle(image, (222, 135), 6, (255, 255, 255), -1)
    logits = crop(*upright_view(image, box, roll), 0.86, 35, 0.07)[..., 0] / 25.0
    heat, shown = heat_on_face(logits, box, roll, 0.86, 0.07), np.zeros_like(image)
    paste(shown, heat.rgba(heat.square.side), *heat.square[:2])
    assert np.argwhere(shown.any(axis=2)).mean(axis=0) == pytest.approx([135, 222], abs=1.5)


def spatial_score_and_heat(path):
    (person,) = examine(path).analysis.people
    heat, shown = stored_heat(person, 0), np.zeros((256, 256, 3), np.uint8)
    paste(shown, heat.rgba(heat.square.side), *heat.square[:2])
    return person.evidence_of("spatial").score, shown


def test_an_altered_face_gets_the_same_score_and_heat_sideways(tmp_path):
    frames = face_frames(10, fake=True)
    score, heat = spatial_score_and_heat(write(tmp_path / "a.mp4", frames))
    sideways_score, sideways_heat = spatial_score_and_heat(write(tmp_path / "b.mp4", [turned(f, 90) for f in frames]))
    assert score > 0 and sideways_score == pytest.approx(score, abs=0.5)
    assert np.corrcoef(sideways_heat.ravel(), turned(heat, 90).ravel())[0, 1] > 0.8


@needs_corpus
@pytest.mark.parametrize("turn", ["transpose=1", "hflip,vflip", "rotate=PI/4"])
def test_a_swap_that_is_caught_upright_is_caught_turned(turn, tmp_path):
    """The copy is lossless, because compressing it again lowers the ratio by 0.4 at any angle."""
    swap = CORPUS / "clips" / "0c97b0742b.mp4"
    ffmpeg("-i", swap, "-vf", turn, "-qp", 0, "-preset", "ultrafast", tmp_path / "a.mp4")
    verdict = examine(tmp_path / "a.mp4").verdict
    assert verdict.outcome == "signs_of_manipulation"
    assert verdict.log10_lr == pytest.approx(examine(swap).verdict.log10_lr, abs=0.25)
