import csv
import json
import os
import shutil
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

from framewitness import FramewitnessError, examine, open_case
from framewitness.case import export
from framewitness.case.file import save_case
from framewitness.case.model import Case
from framewitness.media import Video, pictures
from framewitness.media.audio import sound
from framewitness.present.export.typeset import label
from framewitness.present.wording import TITLES
from videos import number_of, numbered, write

MARKUP = '#panic("ran") *bold* <b>x</b> $a$ @ref'
WRITERS = {
    "a.pdf": export.write_report,
    "a.csv": export.write_csv,
    "a.json": export.write_json,
    "a.mp4": export.write_video,
    "a.png": lambda case, path: export.write_still(case, path, 0),
    "a.fwcase": save_case,
}


def pages(case, tmp_path):
    export.write_report(case, tmp_path / "a.pdf")
    return [
        " ".join(unicodedata.normalize("NFKC", page.extract_text()).split())
        for page in PdfReader(tmp_path / "a.pdf").pages
    ]


def test_the_report_gives_the_default_verdict_first_and_notes_as_typed(case, tmp_path):
    for text in MARKUP, "Подделка", "这是一个笔记", "مرحبا":
        case.annotate(5, text, 9, "box", (300, 40, 400, 90))
    case.describe(examiner=MARKUP, conclusion="Заключение")
    case.switch("spatial", False)
    first, *rest = pages(case, tmp_path)
    for words in TITLES[case.default_verdict.outcome], "SPATIAL SWITCHED OFF", MARKUP, "Заключение", "no compliance":
        assert words in first
    text = " ".join(rest)
    for words in MARKUP, "Подделка", "这是一个笔记", "The file has no sound", "Switch spatial off", "non-commercial":
        assert words in text
    assert set("مرحبا") <= set(text)


def test_every_script_has_its_own_glyphs():
    for first, second in ("中", "文"), ("ب", "ك"), ("ж", "ю"):
        assert not np.array_equal(label(first, 20, 100), label(second, 20, 100))


def test_reports_without_a_face_without_the_video_and_of_a_still(faceless_clip, case, tmp_path):
    assert "No face was found" in pages(examine(faceless_clip), tmp_path)[0]
    save_case(case, tmp_path / "a.fwcase")
    orphan = open_case(tmp_path / "a.fwcase")
    orphan.video = None
    assert "most suspect frames of Person 2" in " ".join(pages(orphan, tmp_path))
    (tmp_path / "a.png").write_bytes(next(iter(orphan.pictures.values())))
    assert "1 frame" in pages(examine(tmp_path / "a.png"), tmp_path)[0]


def test_the_csv_holds_the_scores_and_no_formula(case, tmp_path):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", 'plain; "quoted"\n=2']
    for frame, text in enumerate(texts):
        case.annotate(frame, text)
    export.write_csv(case, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["person"] == "2"]
    assert [row["notes"] for row in rows[:7]] == [*(f"'{text}" for text in texts[:-1]), texts[-1]]
    scores = case.analysis.people[1].evidence["spatial"].series["score"]
    assert [float(row["spatial"]) for row in rows] == pytest.approx(scores, abs=1e-5)
    assert {row["pulse_wave"] for row in rows} == {""}


def test_no_export_names_a_folder(case, tmp_path, command):
    save_case(case, tmp_path / "a.fwcase")
    outputs = "--json", tmp_path / "a.json", "--csv", tmp_path / "a.csv", "--stills", tmp_path / "stills"
    assert command("export", tmp_path / "a.fwcase", *outputs)[0] == 0
    with zipfile.ZipFile(tmp_path / "a.fwcase") as zipped:
        text = b"".join(map(zipped.read, zipped.namelist())).decode("latin-1")
    text += (
        (tmp_path / "a.json").read_text("utf-8")
        + (tmp_path / "a.csv").read_text("utf-8")
        + "".join(pages(case, tmp_path))
    )
    assert case.video.parent.name not in text and tmp_path.name not in text
    assert json.loads((tmp_path / "a.json").read_text("utf-8"))["source"]["path"] == "pair.mp4"
    assert {pictures.decode(path.read_bytes()).shape for path in (tmp_path / "stills").iterdir()} == {(256, 512, 3)}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("way", [os.symlink, os.link, os.rename])
def test_no_export_can_overwrite_the_video(name, way, pair_analysis, pair_clip, tmp_path):
    case = Case(pair_analysis, Path(shutil.copy(pair_clip, tmp_path)))
    way(case.video, tmp_path / name)
    with pytest.raises(FramewitnessError, match="never written to"):
        WRITERS[name](case, tmp_path / name)
    assert (tmp_path / name).read_bytes() == pair_clip.read_bytes()


def test_no_command_can_overwrite_its_input(face_clip, tmp_path, command):
    video = Path(shutil.copy(face_clip, tmp_path / "a.png"))
    for words in ("frame", video, 0, video), ("analyze", video, "--report", video), ("analyze", video, "--case", video):
        assert command(*words)[0] == 1 and video.read_bytes() == face_clip.read_bytes()


def test_the_annotated_video_keeps_odd_sizes_uneven_times_and_sound(tmp_path):
    times = np.cumsum([0, *np.random.default_rng(0).choice([0.02, 0.1], 19)])
    click = np.sin(np.arange(16000) / 5) * (np.arange(16000) >= 8000)
    case = examine(write(tmp_path / "odd.mp4", numbered(20, 175, 143), times, pixels="yuv444p", sound=click))
    case.annotate(5, "", 6, "box", (20, 60, 100, 120))
    export.write_video(case, tmp_path / "out.mp4")
    video = Video(tmp_path / "out.mp4")
    images = [frame.image[:143, :175] for frame in video.frames()]
    assert [number_of(image) for image in images] == [*range(20)] and video.times == pytest.approx(times, abs=1e-3)
    assert [index for index, image in enumerate(images) if image[60, 25:95, :2].min() > 170] == [5, 6]
    samples = np.concatenate(list(sound(video.path, video.origin, 0, 1, 16000)))
    assert np.argmax(np.abs(samples) > 0.3) == pytest.approx(8000, abs=320)
