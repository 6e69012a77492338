import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from framewitness.fusion.verdict import judge
from framewitness.present.wording import NOT_EXAMINED, caveats
from framewitness.records import Outcome, Settings
from records_for_tests import analysis_of, person_of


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


def test_the_clip_follows_the_most_suspect_person_less_the_number_of_looks():
    analysis = analysis_of(person_of(1, **steady(-1)), person_of(2, **steady(1.6)))
    verdict = judge(analysis)
    assert (verdict.person, verdict.log10_lr) == (2, pytest.approx(1.6 - np.log10(2)))
    assert judge(analysis, Settings(excluded=(2,))).outcome == Outcome.NO_SIGNS


def test_a_crowd_neither_accuses_nor_clears():
    crowd = [person_of(number, **steady(lr)) for number, lr in enumerate(np.linspace(-1, 1.5, 60), 1)]
    assert judge(analysis_of(*crowd)).outcome == Outcome.INCONCLUSIVE


def test_a_manipulated_stretch_is_found_and_decides():
    scores = np.random.default_rng(0).normal(-1, 0.5, 500)
    scores[200:250] += 3.6
    verdict = judge(analysis_of(person_of(1, spatial=scores)))
    (segment,) = verdict.segments
    assert verdict.outcome == Outcome.SIGNS and (segment.start, segment.end) == pytest.approx((8, 10), abs=0.15)


def test_a_flagged_stretch_rules_out_no_signs():
    scores = np.full(15_000, -1.5)
    scores[200:260] = 0.9
    assert judge(analysis_of(person_of(1, spatial=scores))).outcome == Outcome.INCONCLUSIVE


def test_length_alone_does_not_raise_the_score():
    rng = np.random.default_rng(0)
    short = np.mean([judge(analysis_of(person_of(1, spatial=rng.normal(-1, 1, 250)))).log10_lr for _ in range(10)])
    assert judge(analysis_of(person_of(1, spatial=rng.normal(-1, 1, 50_000)))).log10_lr == pytest.approx(short, abs=0.1)


def test_a_single_frame_counts_for_less():
    assert judge(analysis_of(person_of(1, spatial=[1.6]))).log10_lr == pytest.approx(0.8)


@given(st.lists(st.lists(st.floats(-9, 9), min_size=1, max_size=80), min_size=1, max_size=3))
def test_contributions_add_up_to_a_capped_ratio(people):
    verdict = judge(analysis_of(*(person_of(n, spatial=s, temporal=s[::-1]) for n, s in enumerate(people, 1))))
    assert abs(verdict.log10_lr) <= 2 and sum(verdict.contributions.values()) == pytest.approx(verdict.log10_lr)
    assert verdict.log10_lr == max(person.log10_lr for person in verdict.people.values())
