from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from framewitness import FramewitnessError, examine
from framewitness.fusion.calibration import save_calibrations
from framewitness.lab.data.manifest import Clip
from framewitness.lab.evaluate import metrics
from framewitness.lab.evaluate.accuracy import evaluate
from framewitness.lab.evaluate.calibrate import for_calibration, skill_of
from framewitness.lab.evaluate.fit_ratios import Samples, fit_ratios, fit_subset
from framewitness.lab.evaluate.fit_time import fit_time_model
from framewitness.media import pictures
from framewitness.pipeline.selection import selected
from framewitness.records import Options
from records_for_tests import CALIBRATION, analysis_of, person_of
from videos import altered, portrait


def samples_of(fake, scores, grain=None, kinds=None):
    people = (np.arange(len(fake)) // 4).astype(str)
    impairments = {"graininess": np.zeros(len(fake)) if grain is None else grain}
    return Samples(fake, scores, impairments, np.full(len(fake), "") if kinds is None else kinds, people, people)


@pytest.fixture(scope="module")
def samples():
    """Unit normals two apart, whose true log LR is twice the distance from their midpoint. Fakes are three in four."""
    rng, fake = np.random.default_rng(0), np.arange(800) % 4 > 0
    spatial = rng.normal(2.0 * fake + 5)
    scores = {
        "spatial": spatial,
        "temporal": spatial + rng.normal(0, 0.05, 800),
        "spectrum": rng.normal(-1.0 * fake),
        "pulse": (rng.random(800) < 0.2 + 0.5 * fake).astype(float),
        "sync": np.where(np.arange(800) < 12, fake, np.nan),
    }
    return samples_of(fake, scores)


@pytest.fixture(scope="module")
def fits(samples):
    return fit_ratios(samples, ["spatial", "temporal", "pulse"], {"pulse"}).fits


def test_the_fit_recovers_a_known_ratio_whatever_the_class_balance(fits):
    assert fits["spatial"].weights["spatial"] == pytest.approx(2 / np.log(10), rel=0.3)
    assert fits["spatial"].centres["spatial"] == pytest.approx(6, abs=0.15)


def test_the_same_evidence_twice_is_not_counted_twice(fits):
    assert sum(fits["spatial+temporal"].weights.values()) < 1.2 * fits["spatial"].weights["spatial"]


def test_backward_or_scarce_evidence_gets_no_weight(samples):
    skill = {name: skill_of(samples, name) for name in samples.scores}
    assert [name for name, (_, earned) in skill.items() if earned] == ["spatial", "temporal", "pulse"]
    assert skill["spectrum"][0].auc < 0.5 and skill["sync"][0].auc is None


def test_a_pulse_never_counts_towards_no_signs(fits):
    with_pulse, without = fits["pulse+spatial"], fits["spatial"]
    assert with_pulse.centres == {**without.centres, "pulse": 0} and with_pulse.weights["pulse"] > 0
    assert with_pulse.weights["spatial"] == without.weights["spatial"]


def test_each_kind_of_fake_leans_on_the_detector_that_sees_it():
    rng, kinds = np.random.default_rng(0), np.array(["", "", "swap", "lipsync"] * 100)
    scores = {"spatial": rng.normal(3.0 * (kinds == "swap")), "temporal": rng.normal(3.0 * (kinds == "lipsync"))}
    fit = fit_ratios(samples_of(kinds != "", scores, kinds=kinds), list(scores), set()).fits["spatial+temporal"]
    swap, lipsync = fit.kinds["swap"].weights, fit.kinds["lipsync"].weights
    assert swap["spatial"] > 3 * swap["temporal"] and lipsync["temporal"] > 3 * lipsync["spatial"]


def test_grain_that_makes_every_clip_look_real_clears_nobody():
    rng, fake, grain = np.random.default_rng(0), np.arange(800) % 2 == 1, 2.0 * (np.arange(800) % 4 > 1)
    samples = samples_of(fake, {"spatial": rng.normal(np.where(grain, -3, 3.0 * fake - 1.5))}, grain)
    ratios = fit_ratios(samples, ["spatial"], set())
    log10_lrs = samples.log10_lrs(ratios.fits["spatial"], ratios.reliability)
    assert log10_lrs[grain > 0].min() > -0.5 and np.median(log10_lrs[~fake & (grain == 0)]) < -0.5


def test_the_price_of_company_rises_with_the_real_faces_that_score_high():
    def price(highest):
        reals = [
            analysis_of(person_of(1, spatial=np.full(50, lr))) for lr in [*np.linspace(-2, 0.5, 38), highest, highest]
        ]
        return fit_time_model(CALIBRATION, reals, [], []).price

    assert price(1.0) == 0.6 < price(1.8)


def test_familiar_generators_are_left_out_of_calibration():
    clips = [Clip(None, fake, method=method) for fake, method in [(False, ""), (True, "wav2lip"), (True, "dinet")] * 10]
    assert {clip.method for clip in for_calibration(clips)} == {"", "dinet"}


def test_metrics_on_known_values():
    fake, scores = np.array([0, 0, 1, 1], bool), np.array([0.0, 2.0, 1.0, 3.0])
    assert (metrics.auc(fake, scores), metrics.equal_error_rate(fake, scores)) == (0.75, 0.5)
    assert metrics.cllr(fake, np.zeros(4)) == 1 and metrics.cllr(fake, np.array([-1, -1, 1, 1])) == pytest.approx(
        np.log2(1.1)
    )


def test_a_clip_that_was_not_assessed_counts_as_zero():
    clips = [Clip("a", fake, identity=str(number)) for number, fake in enumerate([False, False, True, True])]
    analyses = [analysis_of(person_of(1, spatial=np.full(50, 0.4))), analysis_of(), None]
    results = evaluate(clips, [*analyses, analysis_of(person_of(1, spatial=np.full(50, 1.5)))])
    assert results["auc"] == 0.625 and results["outcomes"]["fake"]["could_not_assess"] == 1


@pytest.mark.parametrize("models", [(), ("swift",), ("keen",)])
def test_the_shipped_calibration_belongs_to_the_shipped_weights(models, tmp_path):
    _, calibration = selected(Options(models=models))
    assert "spatial" in calibration.fits
    save_calibrations([replace(calibration, models={**calibration.models, "temporal": "0"})], tmp_path / "other.json")
    with pytest.raises(FramewitnessError, match="other weights"):
        selected(Options(models=models), tmp_path / "other.json")


def test_calibrating_on_an_analysts_own_folders(tmp_path, command):
    for label in "real", "fake":
        (tmp_path / label).mkdir()
        for number in range(10):
            picture = portrait(number % 2, 240 + 8 * number)
            pictures.write(altered(picture) if label == "fake" else picture, tmp_path / label / f"{label}{number}.png")
    status, printed, _ = command("calibrate", tmp_path, "--out", tmp_path / "mine.json")
    assert status == 0 and "10 real and 10 manipulated clips of 20 people" in printed
    real, fake = (
        examine(tmp_path / name, calibration=tmp_path / "mine.json") for name in ("real/real0.png", "fake/fake0.png")
    )
    assert real.verdict.log10_lr < 0 < fake.verdict.log10_lr <= fake.analysis.calibration.cap == 1.3


def test_skill_that_holds_in_only_one_source_is_discounted():
    def weight(sources_with_skill):
        rng, fake, sources = np.random.default_rng(0), np.arange(400) % 2 == 1, np.arange(400) // 80
        scores = rng.normal(fake * np.where(sources < sources_with_skill, 5 / sources_with_skill, 0) * 0.8)
        samples = replace(samples_of(fake, {"spatial": scores}), sources=sources)
        return fit_ratios(samples, ["spatial"], set()).fits["spatial"].weights["spatial"]

    assert weight(1) < 0.5 * weight(5)


def test_fewer_people_give_a_more_cautious_calibration():
    def kept(count):
        fake, levels = np.arange(count) % 2 == 1, norm.ppf((np.arange(count // 2) + 0.5) / (count / 2))
        samples = samples_of(fake, {"spatial": np.random.default_rng(0).permutation(levels).repeat(2) + fake})
        plain = fit_subset(samples, ["spatial"], {}).weights["spatial"]
        return fit_ratios(samples, ["spatial"], set()).fits["spatial"].weights["spatial"] / plain

    assert 0.3 < kept(60) < 0.9 < kept(2000) <= 1
