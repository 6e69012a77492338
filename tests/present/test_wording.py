"""What the command, the JSON, the CSV and the report say, on analyses made up from given scores."""

import csv
import io
import json
import re
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pypdf import PdfReader

from framewitness.case import export
from framewitness.case.model import Case
from framewitness.cli.output import tolerate_any_encoding
from framewitness.fusion.verdict import outcome_of
from framewitness.present import wording
from framewitness.present.figures import rounded_lr, signed, strength
from framewitness.present.lanes import lanes_of
from framewitness.present.overlay import frame_overlay
from framewitness.present.text import verdict_text
from framewitness.records import Evidence, Finding, Fit, Omission, Options, Skill, Source, Stretch, Verdict
from records_for_tests import CALIBRATION, analysis_of, person_of

THRESHOLDS = (-2.0, -1.0, -0.5, 0.5, 1.0, 2.0)
JUMP_CUT = Finding("jump_cut", 1.0, 1.0, "The speaker's head jumps.", ("an ordinary edit", "dropped frames"))


def scored(log10_lr):
    return analysis_of(person_of(1, spatial=np.full(50, log10_lr)))


def with_speech(analysis):
    """Two stretches of a question and a modality that no declaration names."""
    speech = tuple(
        Stretch(
            number,
            "voice",
            "speech",
            np.arange(start, start + 0.79, 0.1),
            start + 0.8,
            {"timbre": Evidence(score, series={"score": np.full(8, score)})},
        )
        for number, start, score in ((1, 0.0, -1.0), (2, 1.2, 1.9))
    )
    fits, skill = {"timbre": Fit({"timbre": 1.0}, {"timbre": 0.0})}, {"timbre": Skill(0.9, 50, 50)}
    calibration = replace(CALIBRATION, fits=fits, skill=skill, single_frame_factor=1.0)
    return replace(analysis, stretches=speech).with_calibration(calibration, "voice")


def table(case, tmp_path):
    export.write_csv(case, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def report(case, tmp_path):
    export.write_report(case, tmp_path / "a.pdf")
    return [" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "a.pdf").pages]


@given(st.sampled_from(THRESHOLDS), st.floats(-1, 1, allow_subnormal=False), st.sampled_from([1e-2, 1e-4, 1e-6, 1e-12]))
@example(1.0, -0.3, 1e-2)
@example(-0.5, 0.3, 1e-2)
@example(2.0, 0.3, 1e-2)
def test_a_rounded_figure_keeps_its_outcome_and_strength(threshold, side, distance):
    exact = threshold + side * distance
    for decimals in 2, 4, 6:
        shown = rounded_lr(exact, decimals)
        assert (outcome_of(shown), strength(shown)) == (outcome_of(exact), strength(exact))
        assert shown == round(shown, decimals) and abs(shown - exact) <= 1.001 * 10**-decimals
    assert float(signed(exact).replace("−", "-")) == rounded_lr(exact, 2)


def test_just_under_a_threshold_in_words_json_and_csv(tmp_path):
    assert wording.brief(Verdict(outcome_of(0.997), 0.997)) == "Inconclusive (log10 LR +0.99)"
    assert "about 9 times" in wording.explanation(Verdict(outcome_of(0.997), 0.997))
    case = Case(scored(1 - 2e-7), None)
    summary = case.summary()
    assert (summary["verdict"]["outcome"], summary["verdict"]["log10_lr"]) == ("inconclusive", 0.9999)
    assert summary["questions"]["face"]["log10_lr"] == summary["people"][0]["verdict"]["log10_lr"] == 0.9999
    assert {row["log10_lr"] for row in table(case, tmp_path)} == {"0.999999"}


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_a_narrow_encoding_keeps_the_minus_sign(encoding, monkeypatch):
    for name in "stdout", "stderr":
        monkeypatch.setattr(sys, name, io.TextIOWrapper(io.BytesIO(), encoding))
    tolerate_any_encoding()
    for stream in sys.stdout, sys.stderr:
        print(verdict_text(Case(scored(-0.8), None).state, "视频.mp4"), file=stream, flush=True)
        printed = stream.buffer.getvalue().decode(encoding)
        assert printed.startswith(r"\u89c6\u9891.mp4: No signs found (log10 LR -0.80)") and "?" not in printed


def test_an_error_has_its_code_and_leaves_the_json_lines_alone(command, faceless_clip, tmp_path):
    status, printed, complaint = command("analyze", "--json", tmp_path / "none.mp4", faceless_clip)
    assert status == 1 and [json.loads(line)["source"]["frames"] for line in printed.splitlines()] == [30]
    assert re.fullmatch(r"framewitness: .*none\.mp4.*\. \[not_found\]\n", complaint)
    assert command("analyze", "--json", faceless_clip, faceless_clip, "--report", "a")[2].endswith("argument]\n")
    assert command("analyze", tmp_path / "none.mp4")[2].endswith(".\n")


def test_findings_and_omissions_stand_beside_a_verdict_that_is_no_clearance(tmp_path):
    omission = Omission("a crowd was too large to follow", "face")
    case = Case(replace(scored(-0.8), findings=(JUMP_CUT,), omissions=(omission,)), None)
    for text in verdict_text(case.state, "a.mp4"), report(case, tmp_path)[0]:
        for words in "Jump cut", "00:01.000", JUMP_CUT.text, "dropped frames", "no clearance", "A crowd was too large":
            assert words in text
        assert "No signs found" not in text
    finding = {"kind": "jump_cut", "start": 1.0, "end": 1.0, "text": JUMP_CUT.text}
    assert case.summary()["findings"] == [{**finding, "innocent_causes": [*JUMP_CUT.innocent_causes]}]


def test_another_question_appears_everywhere(tmp_path):
    case = Case(with_speech(scored(0.1)), None)
    summary = case.summary()
    assert (summary["verdict"]["question"], summary["verdict"]["outcome"]) == ("voice", "signs_of_manipulation")
    assert summary["questions"]["face"]["outcome"] == "inconclusive" and summary["questions"]["voice"]["subject"] == 2
    assert summary["modalities"]["timbre"]["log10_lr"] == 1.9 and summary["modalities"]["spatial"]["log10_lr"] == 0.1
    assert [(each["start"], each["end"]) for each in summary["stretches"]] == [(0, 0.8), (1.2, 2)]
    for text in verdict_text(case.state, "a.mp4"), " ".join(report(case, tmp_path)):
        assert "Voice: Signs of manipulation" in text and "Face: Inconclusive" in text and "Speech 2" in text
        assert "Not examined: the voice" not in text
    expected = [-1.0] * 20 + [np.nan] * 10 + [1.9] * 20
    rows = table(case, tmp_path)
    for column in "timbre", "log10_lr_voice":
        assert [float(row[column] or "nan") for row in rows] == pytest.approx(expected, nan_ok=True)
    lanes = {lane.name: lane.values for lane in lanes_of(case.state, None)}
    assert list(lanes) == ["Voice", "Timbre"] and lanes["Timbre"] == pytest.approx(expected, nan_ok=True)


def test_the_report_identifies_a_model_that_is_only_shown(tmp_path):
    analysis = replace(scored(0), options=Options(uncalibrated=("extra",)), uncalibrated_models={"extra": "ab" * 32})
    assert f"Model “extra”, not counted {'ab' * 32}" in " ".join(report(Case(analysis, None), tmp_path))


def test_a_file_without_pictures_is_presented(tmp_path):
    nothing, source = np.zeros(0), Source("note.ogg", "0" * 64, 1, 0, 2.0, 0, 0, True, {})
    case = Case(with_speech(replace(analysis_of(), source=source, times=nothing, stamps=nothing)), None)
    assert case.summary()["verdict"]["question"] == "voice"
    assert [(row["frame"], row["timbre"]) for row in table(case, tmp_path)] == [("", "-1.0")] * 8 + [("", "1.9")] * 8
    text = " ".join(report(case, tmp_path))
    assert "sound only" in text and "Evidence for Speech 2" in text and "Key frames" not in text


def test_the_overlay_describes_faces_and_annotations():
    case = Case(scored(0), None)
    case.exclude(1)
    case.annotate(3, "edge\nhere", shape="box", points=(80, 60, 20, 30))
    case.annotate(3, "x" * 400, shape="arrow", points=(0, 0, 100, 0))
    case.annotate(3, "a plain note")
    strokes, labels = frame_overlay(case.state, 3, pixel=2)
    face, box, shaft, head = strokes
    assert face.style == "dotted" and set(box.points) == {(80, 60), (20, 60), (20, 30), (80, 30)}
    assert head.points[1] == shaft.points[1] and np.hypot(*np.subtract(*head.points[:2])) == pytest.approx(28)
    assert [label.text for label in labels] == ["Person 1: excluded", "edge here", "x" * 300 + "…", "a plain note"]
    assert [label.anchor for label in labels] == [(10, 10), (20, 64), (0, 0), None]
    assert frame_overlay(case.state, 4, faces=False) == ([], [])
