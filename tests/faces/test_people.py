import cv2
import numpy as np
import pytest

from framewitness import examine
from framewitness.faces.track import MAX_FACES
from framewitness.pipeline import Run
from framewitness.records import Options, Seed
from videos import face_frames, ffmpeg, numbered, portrait, write


def test_cuts_end_tracks_and_a_person_who_returns_is_one_person(tmp_path):
    closer = [cv2.resize(image[16:216, 40:240], (256, 256)) for image in face_frames(10, who=1)]
    analysis = examine(write(tmp_path / "a.mp4", face_frames(10, who=1) + face_frames(10, who=0) + closer)).analysis
    assert analysis.cuts.tolist() == [10, 20]
    assert [person.track.frames.tolist() for person in analysis.people] == [
        [*range(10), *range(20, 30)],
        [*range(10, 20)],
    ]


def test_two_people_who_cross_are_not_swapped(tmp_path):
    heads = portrait(1)[30:200, 65:195], portrait(0)[30:200, 60:190]

    def frames():
        for step in range(50):
            image = np.full((190, 540, 3), 110, np.uint8)
            image[10:180, 5 + 8 * step :][:, :130], image[10:180, 400 - 8 * step :][:, :130] = heads
            yield image

    people = examine(write(tmp_path / "a.mp4", frames()), depth="full", models=["swift"]).analysis.people
    assert len(people) == 2
    for person, direction in zip(people, (1, -1), strict=True):
        assert person.track.frames[[0, -1]].tolist() == [0, 49]
        assert (direction * np.diff(person.track.boxes[:, 0] + person.track.boxes[:, 2]) > 0).mean() > 0.9


def test_a_face_that_enters_between_searches_is_scored_from_its_first_frame(tmp_path):
    scenery = next(numbered(1, 640, 256))
    frames = [scenery.copy() for _ in range(24)]
    for frame, face in zip(frames[7:], face_frames(17, who=1), strict=True):
        frame[80:200, 300:410] = face[55:175, 75:185] // 2 + frame[80:200, 300:410].mean((0, 1)).astype(np.uint8) // 2
    analysis = examine(write(tmp_path / "a.mp4", frames)).analysis
    assert analysis.people[0].track.frames.tolist() == [*range(7, 24)] and analysis.frames_scored == 17


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda image: cv2.resize(image, (90, 90), interpolation=cv2.INTER_AREA), "px tall"),
        (lambda image: image // 10, "too dark"),
        (lambda image: cv2.GaussianBlur(image, (0, 0), 3.5), "too blurred"),
    ],
)
def test_an_unusable_face_gets_a_reason_and_no_score(spoil, reason, tmp_path):
    summary = examine(write(tmp_path / "a.mp4", map(spoil, face_frames(8, who=1)))).summary()
    assert (summary["verdict"]["outcome"], summary["frames_scored"]) == ("could_not_assess", 0)
    assert reason in summary["verdict"]["reason"]


def test_a_range_and_a_region(pair_clip):
    (person,) = Run(pair_clip, Options(span=(10, 19), region=(256, 0, 512, 256))).finish().people
    assert person.track.frames.tolist() == [*range(10, 20)] and person.track.boxes[:, 0].min() > 256


def test_a_drawn_face_is_followed(tmp_path):
    def frames():
        for face in face_frames(8, who=1):
            image = np.full((2160, 3840, 3), 100, np.uint8)
            image[:100, :100] = cv2.resize(face, (100, 100), interpolation=cv2.INTER_AREA)
            yield image

    path = write(tmp_path / "a.mp4", frames(), preset="ultrafast")
    assert not Run(path, Options()).finish().people
    (person,) = Run(path, Options(seeds=(Seed(3, (32, 22, 70, 68)),))).finish().people
    assert len(person.track.frames) == 8


def test_in_a_crowd_the_largest_faces_are_followed_and_the_rest_is_said(tmp_path):
    head = portrait(1)[40:200, 50:210]
    crowd = np.full((420, 660, 3), 110, np.uint8)
    crowd[:, :480] = np.tile(cv2.resize(head, (60, 60), interpolation=cv2.INTER_AREA), (7, 8, 1))
    crowd[130:290, 490:650] = head
    alone = cv2.copyMakeBorder(portrait(0, 420), 0, 0, 120, 120, cv2.BORDER_CONSTANT)
    case = examine(write(tmp_path / "a.mp4", [alone] * 6 + [crowd] * 7, preset="ultrafast"), models=["swift"])
    in_crowd = [person.track.sizes.max() for person in case.analysis.people if person.track.row(8) is not None]
    assert len(in_crowd) == MAX_FACES and max(in_crowd) > 90
    assert case.analysis.frames_scored == 13 and case.verdict.outcome != "no_signs_found"
    assert sum("more than 50 faces" in caveat.lower() for caveat in case.summary()["caveats"]) == 1


def test_a_call_that_starts_small_is_judged_at_the_size_it_grows_to(tmp_path):
    frames = face_frames(16, fake=True)
    small = write(tmp_path / "small.mp4", (cv2.resize(f, (88, 66), interpolation=cv2.INTER_AREA) for f in frames[:7]))
    large = write(tmp_path / "large.mp4", frames[7:])
    (tmp_path / "call").write_bytes(
        b"".join(ffmpeg("-i", part, "-c", "copy", "-f", "h264", "-") for part in (small, large))
    )
    analysis, (expected,) = examine(tmp_path / "call").analysis, examine(large).analysis.people
    source, person = analysis.source, analysis.people[-1]
    assert (source.size_at(0), source.size_at(7), source.width) == ((88, 66), (256, 256), 256)
    assert np.array_equal(person.track.boxes[-9:], expected.track.boxes) and analysis.frames_scored == 9
