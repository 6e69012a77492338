"""A new analyzer needs its own file and its place in the list. All else follows from its declaration."""

import csv
import json
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from framewitness import FramewitnessError, examine, open_case
from framewitness.case.export import write_csv, write_report
from framewitness.case.file import save_case
from framewitness.fusion.calibration import keep_calibrations
from framewitness.media import Sound, Video
from framewitness.modalities import ANALYZERS, modalities
from framewitness.pipeline import Run, fingerprint, regroup
from framewitness.present.lanes import lanes_of
from framewitness.records import Calibration, Fit, Options, Outcome, Regrouping, Skill
from toy_analyzers import FILE_NAME, FLASHES, LOUDNESS, REDNESS
from videos import face_frames, ffmpeg, numbered, write

QUIET_THEN_LOUD = np.repeat([0.003, 0.3], [32_000, 34_000]) * np.random.default_rng(0).standard_normal(66_000)


@pytest.fixture
def add(monkeypatch):
    def add_analyzers(*analyzers):
        for analyzer in analyzers:
            monkeypatch.setitem(ANALYZERS, analyzer.name, analyzer)

    return add_analyzers


def calibrate_loudness():
    """A level of 0.01 favours neither side."""
    fits, skill = {"loudness": Fit({"loudness": 1.0}, {"loudness": -2.0})}, {"loudness": Skill(0.9, 20, 20)}
    keep_calibrations([Calibration(fits, skill, 2.0, 1.0, "Made up.", {}, fingerprint=fingerprint((), ["loudness"]))])


@pytest.fixture(scope="module")
def flash_clip(clips):
    frames = list(numbered(100))
    frames[50] = np.full_like(frames[50], 255)
    return write(clips / "flash.mp4", frames, sound=QUIET_THEN_LOUD)


def report_text(case, folder):
    write_report(case, folder / "report.pdf")
    printed = subprocess.run(["pdftotext", folder / "report.pdf", "-"], capture_output=True, text=True, check=True)
    return " ".join(printed.stdout.split())


def csv_rows(case, folder):
    write_csv(case, folder / "frames.csv")
    return list(csv.DictReader((folder / "frames.csv").read_text("utf-8-sig").splitlines()))


def test_a_new_modality_gets_its_switch_lane_json_csv_column_and_report_section(add, face_clip, command, tmp_path):
    usual = examine(face_clip).verdict.log10_lr
    add(REDNESS)
    printed = command("analyze", face_clip, "--json", "--without", "redness", "--case", tmp_path / "a.fwcase")[1]
    summary, case = json.loads(printed), open_case(tmp_path / "a.fwcase")
    evidence = case.analysis.people[0].evidence["redness"]
    assert {"status": "measured", "enabled": False}.items() <= summary["modalities"]["redness"].items()
    assert summary["people"][0]["mean_redness"] == pytest.approx(evidence.features["mean"], abs=1e-4)
    assert "Redness is a toy." in summary["caveats"]
    assert case.default_verdict.log10_lr == usual, "it has no weight until it is calibrated"
    lanes = {lane.name: lane for lane in lanes_of(case.state, case.analysis.people[0])}
    assert lanes["Redness"].values == pytest.approx(evidence.series["score"])
    column = [float(row["redness"]) for row in csv_rows(case, tmp_path)]
    assert column == pytest.approx(evidence.series["score"], abs=1e-3)
    text = report_text(case, tmp_path)
    assert "Redness" in text and "Quite red." in text


def test_a_case_from_a_release_with_more_analyzers_opens_and_shows(add, face_clip, monkeypatch, tmp_path):
    add(REDNESS)
    save_case(examine(face_clip), tmp_path / "a.fwcase")
    monkeypatch.delitem(ANALYZERS, "redness")
    case = open_case(tmp_path / "a.fwcase")
    assert "redness" not in modalities() and modalities(case.analysis)["redness"].title == "Redness"
    case.switch("redness", on=False)
    assert {"status": "measured", "enabled": False}.items() <= case.summary()["modalities"]["redness"].items()
    assert csv_rows(case, tmp_path)[0]["redness"] and "Quite red." in report_text(case, tmp_path)
    later = regroup(case.analysis, Regrouping("split", 1, 10)).people[1].evidence["redness"]
    assert not later.measured and len(later.series["red"]) == 15


def test_a_second_question_has_its_own_verdict_and_leads_through_saving_and_opening(add, flash_clip, tmp_path):
    add(LOUDNESS)
    calibrate_loudness()
    made = examine(flash_clip)
    save_case(made, tmp_path / "a.fwcase")
    case = open_case(tmp_path / "a.fwcase")
    assert case.summary("a") == made.summary("a")
    verdict, (quiet, loud) = case.verdict, case.analysis.stretches
    assert (verdict.question, verdict.outcome, verdict.subject, verdict.person) == ("noise", Outcome.SIGNS, 2, None)
    assert (quiet.label, loud.label) == ("Passage 1", "Passage 2") and verdict.subjects[1].log10_lr < 0
    assert [(each.start, each.end, each.first, each.last) for each in verdict.segments] == [(2, 4, 50, 99)]
    questions = case.summary()["questions"]
    assert (questions["face"]["reason"], questions["noise"]["outcome"]) == ("no face was found", Outcome.SIGNS)
    assert "Passage 2" in report_text(case, tmp_path)
    case.switch("loudness", on=False)
    assert case.verdict.outcome == Outcome.NOT_ASSESSED


def test_a_question_without_a_calibration_gives_no_ratio(add, flash_clip, tmp_path):
    add(LOUDNESS)
    save_case(examine(flash_clip), tmp_path / "a.fwcase")
    case = open_case(tmp_path / "a.fwcase")
    assert case.summary()["questions"]["noise"]["reason"] == "this question has no calibration"
    assert case.verdict.outcome == Outcome.NOT_ASSESSED


def test_a_file_without_pictures_is_analysed_once_something_hears_it(add, flash_clip, tmp_path):
    ffmpeg("-i", flash_clip, "-vn", tmp_path / "a.wav")
    with pytest.raises(FramewitnessError, match="only sound"):
        examine(tmp_path / "a.wav")
    add(LOUDNESS, FLASHES)
    calibrate_loudness()
    save_case(examine(tmp_path / "a.wav"), tmp_path / "a.fwcase")
    case = open_case(tmp_path / "a.fwcase")
    assert not case.analysis.source.has_pictures and case.summary()["verdict"]["outcome"] == Outcome.SIGNS
    assert [(each.start, each.end, each.first) for each in case.verdict.segments] == [(2, 4, None)]


def test_only_the_chosen_span_is_heard(add, flash_clip):
    add(LOUDNESS)
    (stretch,) = Run(flash_clip, Options(span=(25, 80))).finish().stretches
    assert (stretch.times[0], stretch.end) == (1, 3)


def test_findings_reach_the_json_the_case_and_the_report(add, flash_clip, command, tmp_path):
    add(FLASHES, FILE_NAME)
    (draft := tmp_path / "draft.mp4").write_bytes(flash_clip.read_bytes())
    summary = json.loads(command("analyze", draft, "--json", "--case", tmp_path / "a.fwcase")[1])
    assert [(each["kind"], each["start"], each["end"]) for each in summary["findings"]] == [
        ("origin", 0, 4),
        ("flash", 2, 2),
    ]
    assert summary["modalities"].keys() == modalities().keys() and "flashes" not in modalities()
    case = open_case(tmp_path / "a.fwcase")
    assert [each.analyzer for each in case.analysis.findings] == ["file_name", "flashes"]
    text = report_text(case, tmp_path)
    assert "Frame 50 is white." in text and "a press photographer" in text.lower()


def test_one_decode_feeds_all_four_kinds(add, tmp_path, monkeypatch):
    clip = write(tmp_path / "draft.mp4", face_frames(10, who=1), sound=QUIET_THEN_LOUD)
    add(REDNESS, LOUDNESS, replace(LOUDNESS, name="twin"), FLASHES, FILE_NAME)
    decodes = []
    for kind, name in (Video, "frames"), (Sound, "chunks"):

        def counted(*arguments, name=name, decode=getattr(kind, name)):  # noqa: B008
            decodes.append(name)
            return decode(*arguments)

        monkeypatch.setattr(kind, name, counted)
    analysis = examine(clip).analysis
    assert sorted(decodes) == ["chunks", "frames"]
    assert analysis.people[0].evidence["redness"].measured and "rms_db" in analysis.people[0].evidence["sync"].features
    assert [list(stretch.evidence) for stretch in analysis.stretches] == [["loudness", "twin"]] * 2
    assert len(analysis.findings) == 1


def test_what_lacks_its_backbone_is_not_assessed_and_the_rest_still_counts(add, face_clip):
    usual = examine(face_clip).verdict.log10_lr
    add(replace(REDNESS, backbones=("siglip2-base",)), replace(LOUDNESS, backbones=("whisper-base",)))
    case = examine(face_clip)
    summary, split = case.summary(), regroup(case.analysis, Regrouping("split", 1, 10))
    assert case.verdict.log10_lr == usual and summary["modalities"]["redness"]["status"] == "not_assessed"
    reasons = summary["modalities"]["redness"]["reason"], summary["questions"]["noise"]["reason"]
    for reason in (*reasons, split.people[1].evidence["redness"].reason):
        assert "run `framewitness models add default`" in reason
