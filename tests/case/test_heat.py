from dataclasses import replace

import numpy as np

from framewitness.case.heat import stored_heat
from framewitness.records import DetectorResult, FaceQuality
from records_for_tests import person_of

ROWS = 100


def result_of(side, levels):
    """A detector whose map is flat, at the given level in each row that it saw."""
    logits = np.full(ROWS, np.nan, np.float32)
    logits[list(levels)] = list(levels.values())
    return DetectorResult(logits, np.tile(logits[:, None, None], (1, side, side)), 0.86, 0.07)


def sampled_person():
    person = person_of(1, spatial=np.ones(ROWS))
    detectors = {"keen": result_of(7, {0: 4, 25: 8}), "swift": result_of(5, dict.fromkeys(range(ROWS), 2))}
    return replace(person, evidence={"spatial": replace(person.evidence["spatial"], detectors=detectors)})


def level(person, frame):
    return round(float(stored_heat(person, frame).logits.mean()), 3)


def test_the_default_map_is_the_mean_of_both_detectors_between_samples_too():
    assert [level(sampled_person(), frame) for frame in (0, 12, 13, 25, 50)] == [3, 3, 5, 5, 5]


def test_no_map_stands_in_from_far_away_or_across_a_break_in_tracking():
    person = sampled_person()
    assert level(person, 90) == 2
    person.track.tracklets[20:] = 1
    assert level(person, 19) == 3


def test_a_face_that_was_left_out_of_a_frame_has_no_heat_there():
    person = sampled_person()
    person.track.quality[5] = FaceQuality.COVERED
    assert stored_heat(person, 5) is None and stored_heat(person, 6) is not None
