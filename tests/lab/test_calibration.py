from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from framewitness import FramewitnessError, examine
from framewitness.fusion.calibration import save_calibrations
from framewitness.lab.data.manifest import Clip
from framewitness.lab.evaluate import metrics
from framewitness.lab.evaluate.accuracy import evaluate
from framewitness.lab.evaluate.calibrate import cautious, fit_fusion, for_calibration
from framewitness.media import pictures
from framewitness.pipeline.selection import selected
from framewitness.records import Options
from records_for_tests import analysis_of, person_of
from videos import altered, portrait


@pytest.fixture(scope="module")
def fitted():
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
    return fit_fusion(fake, scores, np.arange(800) // 2)


def test_the_fit_recovers_a_known_ratio_whatever_the_class_balance(fitted):
    fit = fitted[0]["spatial"]
    assert fit.weights["spatial"] == pytest.approx(2 / np.log(10), rel=0.3)
    assert fit.centres["spatial"] == pytest.approx(6, abs=0.15)


def test_the_same_evidence_twice_is_not_counted_twice(fitted):
    assert sum(fitted[0]["spatial+temporal"].weights.values()) < 1.2 * fitted[0]["spatial"].weights["spatial"]


def test_backward_or_scarce_evidence_gets_no_weight(fitted):
    fits, skill = fitted
    assert not any("spectrum" in key or "sync" in key for key in fits) and len(fits) == 7
    assert skill["spectrum"].auc < 0.5 and skill["sync"].auc is None


def test_a_pulse_never_counts_towards_no_signs(fitted):
    with_pulse, without = fitted[0]["pulse+spatial"], fitted[0]["spatial"]
    assert with_pulse.centres == {**without.centres, "pulse": 0} and with_pulse.weights["pulse"] > 0
    assert with_pulse.weights["spatial"] == without.weights["spatial"]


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


def test_fewer_people_give_a_more_cautious_calibration():
    def kept(count):
        fake, people = np.arange(count) % 2 == 1, np.arange(count)
        scores = {"spatial": norm.ppf((people // 2 + 0.5) / (count / 2)) + fake}
        fits, _ = fit_fusion(fake, scores, people)
        return cautious(fits, fake, scores, people)["spatial"].weights["spatial"] / fits["spatial"].weights["spatial"]

    assert 0.3 < kept(60) < 0.9 < kept(2000) <= 1
