import csv
import json
import os
import shutil
import unicodedata
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

from framewitness import FramewitnessError, examine, open_case
from framewitness.case import export
from framewitness.case.file import save_case
from framewitness.case.model import Case
from framewitness.fusion.verdict import RULES
from framewitness.media import Video, pictures
from framewitness.present.export.typeset import FONT_FOLDER, label_plate
from framewitness.present.wording import TITLES
from videos import ffmpeg, number_of, numbered, write

FIXTURES = Path(__file__).parents[1] / "fixtures"
MARKUP = '#panic("ran") *bold* <b>x</b> $a$ @ref'
SCRIPTS = {
    "Arabic": "مرحبا", "Armenian": "Հայերեն", "Bengali": "বাংলা সাক্ষী", "CJKkr": "한국어", "Devanagari": "हिन्दी साक्ष्य",
    "Ethiopic": "አማርኛ", "Georgian": "ქართული", "Gujarati": "ગુજરાતી", "Gurmukhi": "ਪੰਜਾਬੀ", "Hebrew": "עברית",
    "Kannada": "ಕನ್ನಡ", "Khmer": "ភាសាខ្មែរ", "Lao": "ພາສາລາວ", "Malayalam": "മലയാളം", "Myanmar": "မြန်မာ",
    "Oriya": "ଓଡ଼ିଆ", "Sinhala": "සිංහල", "Tamil": "தமிழ்", "Telugu": "తెలుగు", "Thaana": "ދިވެހި", "Thai": "ภาษาไทยที่นี่",
    "Tifinagh": "ⵜⴰⵎⴰⵣⵉⵖⵜ",
}  # fmt: skip
WRITERS = {
    "a.pdf": export.write_report,
    "a.csv": export.write_csv,
    "a.json": export.write_json,
    "a.mp4": export.write_video,
    "a.png": partial(export.write_still, frame=0),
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
    for words in MARKUP, "Подделка", "这是一个笔记", "the file has no sound", "Switch spatial off", "non-commercial":
        assert words in text
    assert set("مرحبا") <= set(text)


def test_every_script_is_set_in_a_shipped_font(case, tmp_path):
    """The report is read back, so that a font which happens to be on this machine cannot hide a gap."""
    for text in SCRIPTS.values():
        case.annotate(5, text)
    case.describe(examiner=unicodedata.normalize("NFD", SCRIPTS["CJKkr"]))
    text = "".join(pages(case, tmp_path))
    fonts = [font for page in PdfReader(tmp_path / "a.pdf").pages for font in page["/Resources"]["/Font"].values()]
    used = {font["/BaseFont"].split("+")[1].split("-")[0] for font in fonts}
    assert used == {path.name.split("-")[0] for path in FONT_FOLDER.glob("Noto*")}
    assert text.count(SCRIPTS["CJKkr"]) >= 2 and SCRIPTS["Ethiopic"] in text


def test_labels_have_each_scripts_glyphs_and_join_them():
    for text in [*SCRIPTS.values(), "中文", "жю"]:
        first, second = [letter for letter in dict.fromkeys(text) if unicodedata.category(letter)[0] == "L"][:2]
        assert not np.array_equal(label_plate(first, 20, 100), label_plate(second, 20, 100))
    for conjunct in "क्ष", "ক্ষ":
        apart = conjunct[:2] + "\N{ZERO WIDTH NON-JOINER}" + conjunct[2:]
        assert label_plate(conjunct, 40, 400).shape[1] < label_plate(apart, 40, 400).shape[1] - 10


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


@pytest.mark.parametrize("name", ["a.pdf", "a.csv", "a.json", "a.mp4", "a.png"])
def test_another_file_is_replaced_only_on_request(name, case, tmp_path):
    (tmp_path / name).write_text("Someone's work")
    with pytest.raises(FramewitnessError, match="already exists"):
        WRITERS[name](case, tmp_path / name)
    assert (tmp_path / name).read_text() == "Someone's work"
    WRITERS[name](case, tmp_path / name, overwrite=True)
    assert (tmp_path / name).stat().st_size > 1000


def test_a_second_video_is_not_turned_into_a_report(face_clip, faceless_clip, tmp_path, command):
    other = Path(shutil.copy(face_clip, tmp_path))
    for words in ("analyze", "--report", other, faceless_clip), ("frame", faceless_clip, 0, other):
        assert command(*words)[:2] == (1, "") and other.read_bytes() == face_clip.read_bytes()
    assert command("analyze", faceless_clip, "--report", other, "--overwrite")[0] == 0
    assert other.read_bytes().startswith(b"%PDF")


def test_an_older_case_says_who_judged_it_and_keeps_withdrawn_words_out(tmp_path):
    case = open_case(FIXTURES / "format-1-people.fwcase")
    text = " ".join(pages(case, tmp_path))
    assert "as Framewitness 0.2.1 recorded it" in text and "Made by Framewitness 0.2.1" in text
    assert all(digest in text.replace(" ", "") for digest in case.analysis.calibration.models.values())
    case.weigh("spatial", 1.3)
    export.write_json(case, tmp_path / "a.json")
    export.write_csv(case, tmp_path / "a.csv")
    written = [" ".join(pages(case, tmp_path)), *((tmp_path / name).read_text("utf-8") for name in ("a.json", "a.csv"))]
    assert "today's rules" in written[0] and "today's rules" in written[1]
    assert not any("WITHDRAWN" in each for each in [text, *written])
    made_by = json.loads(written[1])["made_by"]
    assert made_by["verdict"]["rules"] == RULES != made_by["default_verdict"]["rules"]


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
    samples = np.concatenate(list(video.sound.chunks(0, 1, 16000)))
    assert np.argmax(np.abs(samples) > 0.3) == pytest.approx(8000, abs=320)


def test_annotations_keep_their_place_when_the_frame_size_changes(tmp_path):
    for side in 64, 256:
        ffmpeg("-f", "lavfi", "-i", f"color=black:s={side}x{side}:d=0.2", tmp_path / f"{side}.h264")
    (tmp_path / "call.h264").write_bytes((tmp_path / "64.h264").read_bytes() + (tmp_path / "256.h264").read_bytes())
    case = examine(tmp_path / "call.h264")
    case.annotate(0, "", 9, "box", (16, 16, 48, 48))
    export.write_video(case, tmp_path / "out.mp4")
    with Video(tmp_path / "out.mp4") as video:
        for frame, edges in (0, (64, 192)), (9, (16, 48)):
            inked = np.flatnonzero(video.read(frame).image[:256, :, 0].max(axis=0) > 128)
            assert (inked[0], inked[-1]) == pytest.approx(edges, abs=3)
