"""Which question leads, and when "no signs found" may be said."""

from dataclasses import replace

import numpy as np
import pytest

from framewitness.evidence.pooling import pooled_evidence
from framewitness.fusion.verdict import judge
from framewitness.records import Evidence, Finding, Fit, Omission, Outcome, Settings, Skill, Stretch
from records_for_tests import CALIBRATION, analysis_of, person_of

CLEARED = analysis_of(person_of(1, spatial=np.full(250, -1.0)))


def beside_unassessed(size, frames, analysis=CLEARED):
    other = person_of(2, spatial=np.zeros(frames))
    track = replace(other.track, boxes=np.tile(np.float32([0, 0, size, size]), (frames, 1)))
    other = replace(other, track=track, evidence={"spatial": Evidence(reason="the face is too small")})
    return replace(analysis, people=(*analysis.people, other))


def with_voice(score, seconds=4):
    """`score` is the log10 LR of the one stretch of speech, or None if that could not be measured."""
    times = np.arange(round(10 * seconds)) / 10
    evidence = Evidence(reason="it is noisy") if score is None else pooled_evidence(np.full(len(times), score), times)
    fits, skill = {"voice": Fit({"voice": 1.0}, {"voice": 0.0})}, {"voice": Skill(0.9, 50, 50)}
    analysis = CLEARED.with_calibration(replace(CALIBRATION, fits=fits, skill=skill), "voice")
    return replace(analysis, stretches=(Stretch(1, "voice", "speech", times, seconds, {"voice": evidence}),))


@pytest.mark.parametrize(
    ("size", "frames", "outcome"),
    [
        (45, 250, Outcome.INCONCLUSIVE),
        (24, 25, Outcome.INCONCLUSIVE),
        (200, 50, Outcome.INCONCLUSIVE),
        (45, 8, Outcome.NO_SIGNS),
        (20, 250, Outcome.NO_SIGNS),
    ],
    ids=["small", "at both limits", "large", "fleeting", "a speck"],
)
def test_an_unassessed_face_that_a_viewer_would_notice_withholds_the_clearance(size, frames, outcome):
    verdict = judge(beside_unassessed(size, frames))
    assert (verdict.outcome, verdict.log10_lr) == (outcome, pytest.approx(-1))
    assert verdict.withheld == (("Person 2 could not be assessed",) if outcome == Outcome.INCONCLUSIVE else ())
    assert verdict.questions["face"].outcome == outcome and verdict.people[1].outcome == Outcome.NO_SIGNS


def test_in_a_picture_a_face_matters_though_it_has_no_duration():
    picture = analysis_of(person_of(1, spatial=[-2.0]))
    assert judge(picture).outcome == Outcome.NO_SIGNS
    assert judge(beside_unassessed(45, 1, picture)).outcome == Outcome.INCONCLUSIVE


def test_what_the_analyst_left_out_is_not_missed():
    assert judge(beside_unassessed(45, 250), Settings(excluded=(2,))).outcome == Outcome.NO_SIGNS
    assert judge(with_voice(0.8), Settings(off=("voice",))).outcome == Outcome.NO_SIGNS


@pytest.mark.parametrize("question", ["face", "voice", ""])
def test_an_omission_withholds_the_clearance_unless_its_analyzer_is_off(question):
    analysis = replace(CLEARED, omissions=(Omission("a model is missing", question, "toy"),))
    assert (judge(analysis).outcome, judge(analysis).withheld) == (Outcome.INCONCLUSIVE, ("a model is missing",))
    assert judge(analysis, Settings(off=("toy",))).outcome == Outcome.NO_SIGNS


@pytest.mark.parametrize(("score", "outcome"), [(-1.0, Outcome.INCONCLUSIVE), (1.5, Outcome.SIGNS)])
def test_a_finding_withholds_the_clearance_and_never_moves_the_ratio(score, outcome):
    plain = analysis_of(person_of(1, spatial=np.full(50, score)))
    verdict = judge(replace(plain, findings=(Finding("jump_cut", 1.0, 1.0, "The picture jumps."),)))
    assert (verdict.outcome, verdict.log10_lr) == (outcome, judge(plain).log10_lr)
    assert verdict.questions == judge(plain).questions


@pytest.mark.parametrize(
    ("score", "seconds", "question", "outcome"),
    [
        (1.5, 4, "voice", Outcome.SIGNS),
        (0.0, 4, "voice", Outcome.INCONCLUSIVE),
        (-0.7, 4, "voice", Outcome.NO_SIGNS),
        (-1.5, 4, "face", Outcome.NO_SIGNS),
        (None, 4, "face", Outcome.INCONCLUSIVE),
        (None, 0.3, "face", Outcome.NO_SIGNS),
    ],
)
def test_the_most_suspect_question_leads_and_all_must_clear(score, seconds, question, outcome):
    verdict = judge(with_voice(score, seconds))
    assert (verdict.question, verdict.outcome) == (question, outcome)
    assert verdict.questions["face"].outcome == verdict.people[1].outcome == Outcome.NO_SIGNS
