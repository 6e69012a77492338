from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from framewitness.case.state import State
from framewitness.fusion.stretches import _likeliest_states
from framewitness.fusion.verdict import judge
from framewitness.present.lanes import lanes_of
from framewitness.present.wording import NOT_EXAMINED, caveats
from framewitness.records import Fit, Outcome, Reliability, Settings
from records_for_tests import CALIBRATION, analysis_of, person_of


def steady(spatial, seconds=4, **others):
    return {name: np.full(int(25 * seconds), value) for name, value in {"spatial": spatial, **others}.items()}


@pytest.mark.parametrize(
    ("score", "outcome", "lr"),
    [(1.0, Outcome.SIGNS, 1), (0.9, Outcome.INCONCLUSIVE, 0.9), (-0.5, Outcome.NO_SIGNS, -0.5), (9, Outcome.SIGNS, 2)],
)
def test_outcomes_and_the_cap(score, outcome, lr):
    analysis = analysis_of(person_of(1, **steady(score)))
    verdict = judge(analysis)
    assert (verdict.outcome, verdict.log10_lr) == (outcome, pytest.approx(lr))
    assert (NOT_EXAMINED in caveats(analysis, verdict)) == (outcome == Outcome.NO_SIGNS)


def test_each_subset_uses_its_own_fit_and_a_modality_without_skill_changes_nothing():
    analysis = analysis_of(person_of(1, **steady(1, temporal=3, spectrum=50)))
    assert judge(analysis).contributions == pytest.approx({"spatial": 0.8, "temporal": 0.5, "spectrum": 0})
    assert judge(analysis, Settings(off=("spatial",))).log10_lr == pytest.approx(1.0)
    assert judge(analysis, Settings(off=("spectrum",))).log10_lr == judge(analysis).log10_lr
    assert judge(analysis, Settings(off=("spatial", "temporal", "spectrum"))).outcome == Outcome.NOT_ASSESSED


def test_a_changed_weight_is_marked_uncalibrated():
    verdict = judge(analysis_of(person_of(1, **steady(1))), Settings(weights={"spatial": 0.5}))
    assert (verdict.log10_lr, verdict.calibrated) == (pytest.approx(0.5), False)


def test_the_clip_follows_the_most_suspect_person_less_an_allowance_for_the_others():
    analysis = analysis_of(person_of(1, **steady(-1)), person_of(2, **steady(1.6)))
    verdict = judge(analysis)
    assert (verdict.person, verdict.log10_lr) == (2, pytest.approx(np.log10((10**1.6 + 0.1) / 2)))
    assert judge(analysis, Settings(excluded=(2,))).outcome == Outcome.NO_SIGNS


def test_a_bystander_costs_only_their_share_of_the_time():
    verdict = judge(analysis_of(person_of(1, **steady(1.1)), person_of(2, **steady(-1, seconds=0.48))))
    assert verdict.outcome == Outcome.SIGNS and verdict.log10_lr == pytest.approx(1.1 + np.log10(4 / 4.48), abs=0.01)


def test_one_face_listed_twice_keeps_its_verdict():
    verdict = judge(analysis_of(person_of(1, **steady(1.1, 3)), person_of(2, 75, **steady(1.1, 1))))
    assert (verdict.person, verdict.log10_lr) == (1, pytest.approx(1.1))


def test_nobody_is_accused_by_anothers_evidence():
    verdict = judge(analysis_of(person_of(1, **steady(2, 10)), person_of(2, **steady(1.1, 1))))
    assert verdict.outcome == Outcome.SIGNS and verdict.people[2].log10_lr < 0.5


def test_two_suspect_minutes_in_ten_are_a_finding_whatever_the_rest_looks_like():
    for rest in -1, 0.6:
        scores = np.random.default_rng(0).normal(rest, 0.6, 15_000)
        scores[6000:9000] += 2.2 - rest
        analysis = analysis_of(person_of(1, spatial=scores))
        verdict = judge(analysis)
        assert verdict.outcome == Outcome.SIGNS
        assert (verdict.segments[0].start, verdict.segments[0].end) == pytest.approx((240, 360), abs=1)
        notes = " ".join(caveats(analysis, verdict))
        assert "alone has a log10 LR of +2.00" in notes and "may go on beyond them" in notes


def test_a_short_fake_is_not_lost_in_a_mildly_suspect_shot():
    scores = np.random.default_rng(0).normal(-1.5, 0.3, 3000)
    scores[1000:2500] += 1.9
    scores[1500:1575] += 1.7
    first = judge(analysis_of(person_of(1, spatial=scores))).segments[0]
    assert (first.start, first.end) == pytest.approx((60, 63), abs=0.3)


def test_a_clip_that_is_fake_throughout_is_flagged_throughout():
    analysis = analysis_of(person_of(1, spatial=1.9 + 0.9 * np.sin(np.arange(250) / 30)))
    (segment,) = judge(analysis).segments
    assert (segment.start, segment.end) == (0, 10) and "may go on" not in str(caveats(analysis, judge(analysis)))


def test_a_flag_ends_where_the_evidence_jumps_and_runs_on_where_it_fades():
    def flagged(fade):
        scores = np.interp(np.arange(200), [0, 100 - fade, 100 + fade, 200], [1.8, 1.8, 0.6, 0.6])
        (segment,) = judge(analysis_of(person_of(1, spatial=scores))).segments
        return segment.start, segment.end

    assert flagged(1) == pytest.approx((0, 4), abs=0.15) and flagged(40) == (0, 8)


@pytest.mark.parametrize("level", [-0.8, 0.1, 1.2])
def test_looping_a_clip_adds_no_evidence(level):
    scores = level + 0.5 * np.sin(np.arange(100) / 100 * 2 * np.pi)
    once, looped = (judge(analysis_of(person_of(1, spatial=np.tile(scores, count)))) for count in (1, 15))
    assert level - 0.01 < looped.log10_lr <= once.log10_lr and len(looped.segments) == len(once.segments)


def test_one_detectors_silence_does_not_cancel_anothers_finding():
    centres = {"spatial": 0.0, "temporal": 0.0}
    kinds = {name: Fit({"spatial": 0.0, "temporal": 0.0, name: 1.0}, centres) for name in centres}
    fits = {**CALIBRATION.fits, "spatial+temporal": Fit(dict.fromkeys(centres, 0.5), centres, kinds)}
    verdict = judge(
        analysis_of(person_of(1, **steady(1.8, temporal=-3))).with_calibration(replace(CALIBRATION, fits=fits))
    )
    assert verdict.log10_lr == pytest.approx(1.8 - np.log10(2), abs=0.001)
    assert verdict.contributions["spatial"] == pytest.approx(verdict.log10_lr, abs=0.001)


def test_a_blinded_detector_neither_clears_nor_changes_what_it_can_still_see():
    calibration = replace(CALIBRATION, reliability={"spatial": Reliability(clearing={"graininess": 2.0})})

    def under_grain(score):
        person = replace(person_of(1, **steady(score)), conditions={"graininess": np.full(100, 1.5)})
        return judge(analysis_of(person).with_calibration(calibration)).log10_lr

    assert (under_grain(-2), under_grain(1.5)) == pytest.approx((-2 * np.exp(-3), 1.5))


def test_the_lanes_add_up_to_the_verdict():
    rng = np.random.default_rng(0)
    person = person_of(1, spatial=rng.normal(1, 0.3, 100), temporal=rng.normal(2, 0.3, 100))
    state = State(analysis_of(person))
    total, spatial, temporal, *_ = lanes_of(state, person)
    assert spatial.values + temporal.values == pytest.approx(total.values, abs=1e-5)
    assert total.values.mean() == pytest.approx(state.verdict.log10_lr, abs=1e-5)
    assert spatial.values.mean() == pytest.approx(state.verdict.contributions["spatial"], abs=1e-5)


def test_a_crowd_neither_accuses_nor_clears():
    crowd = [person_of(number, **steady(lr)) for number, lr in enumerate(np.linspace(-1, 1.5, 60), 1)]
    assert judge(analysis_of(*crowd)).outcome == Outcome.INCONCLUSIVE


def test_a_manipulated_stretch_is_found_and_decides():
    scores = np.random.default_rng(0).normal(-1, 0.5, 500)
    scores[200:250] += 3.6
    verdict = judge(analysis_of(person_of(1, spatial=scores)))
    (segment,) = verdict.segments
    assert verdict.outcome == Outcome.SIGNS and (segment.start, segment.end) == pytest.approx((8, 10), abs=0.15)


def test_a_suspect_stretch_rules_out_no_signs():
    scores = np.full(15_000, -1.5)
    scores[200:260] = 0.9
    assert judge(analysis_of(person_of(1, spatial=scores))).outcome == Outcome.INCONCLUSIVE


def test_length_alone_does_not_raise_the_score():
    rng = np.random.default_rng(0)
    short = np.mean([judge(analysis_of(person_of(1, spatial=rng.normal(-1, 1, 250)))).log10_lr for _ in range(10)])
    assert judge(analysis_of(person_of(1, spatial=rng.normal(-1, 1, 50_000)))).log10_lr == pytest.approx(short, abs=0.1)


@given(st.lists(st.integers(-9, 9), min_size=1, max_size=9), st.integers(0, 9))
def test_the_likeliest_states_are_the_best_of_all_paths(gains, cost):
    def merit(path):
        return np.dot(path, gains) - cost * np.count_nonzero(np.diff(path))

    assert merit(_likeliest_states(np.array(gains, float), cost)) == max(map(merit, product((0, 1), repeat=len(gains))))


def test_a_single_frame_counts_for_less():
    assert judge(analysis_of(person_of(1, spatial=[1.6]))).log10_lr == pytest.approx(0.8)


@given(st.lists(st.lists(st.floats(-9, 9), min_size=1, max_size=80), min_size=1, max_size=3))
def test_contributions_add_up_to_a_capped_ratio(people):
    verdict = judge(analysis_of(*(person_of(n, spatial=s, temporal=s[::-1]) for n, s in enumerate(people, 1))))
    assert abs(verdict.log10_lr) <= 2 and sum(verdict.contributions.values()) == pytest.approx(verdict.log10_lr)
    assert verdict.log10_lr == max(person.log10_lr for person in verdict.people.values())
