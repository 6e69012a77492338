import csv
import json
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest

from framewitness.evidence.face.impairments import CLEAN_NOISE, noise_level
from framewitness.lab.data.edits import EDITS, Edit, spliced_frames, write_edited, write_spliced
from framewitness.lab.data.manifest import Clip, read_manifest, with_originals
from framewitness.lab.evaluate import analyses, robustness
from framewitness.lab.evaluate.calibrate import UNCALIBRATED
from framewitness.lab.evaluate.joined import Appearances, overlap, share_accused
from framewitness.lab.train.recipe import withheld_methods
from framewitness.media import Video
from framewitness.records import Options
from records_for_tests import analysis_of, person_of
from videos import number_of, numbered, write

ROOT = Path(__file__).parents[2]


def images(path):
    return [frame.image for frame in Video(path).frames()]


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_changes_the_picture_and_keeps_its_length(name, face_clip, tmp_path):
    write_edited(Clip(face_clip, False), Edit(), tmp_path / "plain.mp4")
    write_edited(Clip(face_clip, False), EDITS[name], tmp_path / "edited.mp4")
    plain, edited = (images(tmp_path / f"{each}.mp4")[5] for each in ("plain", "edited"))
    assert Video(tmp_path / "edited.mp4").duration == pytest.approx(1, abs=0.05)
    assert plain.shape != edited.shape or np.abs(plain.astype(int) - edited).mean() > 0.5


def test_a_splice_holds_exactly_two_seconds_of_the_fake(tmp_path):
    frames = list(numbered(200))
    real, fake = (Clip(write(tmp_path / f"{n}.mp4", frames[100 * n :][:100]), bool(n)) for n in (0, 1))
    write_spliced(real, fake, truth := spliced_frames(real, fake, 0.5), tmp_path / "splice.mp4")
    assert truth == range(25, 75)
    assert list(map(number_of, images(tmp_path / "splice.mp4"))) == [*range(25), *range(125, 175), *range(75, 100)]


def test_a_fake_is_paired_with_the_original_that_is_compressed_alike():
    reals = [Clip(Path(level), False, dataset="d", source_id="a", compression=level) for level in ("c23", "c40")]
    fakes = [
        Clip(Path(source), True, dataset="d", source_id=source, compression="c40") for source in ("a_b", "b_a", "")
    ]
    assert with_originals([*reals, *fakes]) == [(reals[1], fakes[0])]


def test_overlap_and_compilations_on_known_values():
    scores = np.repeat([-1.0, 2.0, -1.0], 100)
    assert overlap(analysis_of(person_of(1, spatial=scores)), range(100, 300)) == pytest.approx(0.5, abs=0.03)
    one_in_ten = Appearances(np.array([2.0, *[-1.0] * 9]), np.ones(10))
    assert share_accused(one_in_ten, 1, 1.0) == pytest.approx(0.1, abs=0.04)
    assert share_accused(one_in_ten, 4, 1.0) == pytest.approx(1 - 0.9**4, abs=0.06)


@pytest.mark.parametrize("in_colour", [False, True])
def test_grain_is_measured_in_brightness_and_in_colour(in_colour):
    rng, box = np.random.default_rng(0), np.array([20, 20, 220, 220])
    shading = np.tile(np.linspace(60, 180, 240)[:, None, None], (1, 240, 3))
    coarse = rng.normal(0, 10, (120, 120, 1)).repeat(2, 0).repeat(2, 1) * [1, -0.5, 0]
    grain = coarse if in_colour else rng.normal(0, 4, (240, 240, 1))
    clean, grainy = (noise_level(each.round().astype(np.uint8), box) for each in (shading, shading + grain))
    assert clean < 0.1 and grainy > 2 * CLEAN_NOISE


def test_a_labelled_clip_is_analysed_once_for_each_alteration(face_clip, tmp_path, monkeypatch):
    monkeypatch.setattr(analyses, "method_of", lambda options: (options, tmp_path))
    runs, run = [], analyses.Run
    monkeypatch.setattr(analyses, "Run", lambda *arguments: runs.append(arguments) or run(*arguments))
    analyse, clip = analyses.ClipAnalyser(Options(), UNCALIBRATED), Clip(face_clip, False)
    copies = None, analyses.edited(clip, EDITS["messenger"])
    assert [analyse(clip, copy).source.width for copy in copies * 2] == [256, 170] * 2 and len(runs) == 2


def test_evaluate_reports_edits_and_joined_clips(folders, command, monkeypatch):
    monkeypatch.setattr(robustness, "EDITS", {"grain": EDITS["grain"]})
    results = json.loads(command("evaluate", folders, "--edits", "--joined", "--json")[1])
    grain = results["edits"]["grain"]
    assert grain["fakes_cleared"] == 0 and grain["auc_lost"] == pytest.approx(results["auc"] - grain["auc"])
    assert results["joined"]["splices"] == 0 and results["joined"]["compilations_accused"] is not None
    status, printed, _ = command("evaluate", folders, "--edits", "--joined")
    assert status == 0 and "fakes cleared" in printed and "compilations accused" in printed


def test_no_listed_source_or_generator_serves_both_training_and_calibration():
    with (ROOT / "docs" / "clips.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    train, val = ([row for row in rows if row["split"] == split] for split in ("train", "val"))
    assert not {row["repo"] for row in train} & {row["repo"] for row in val}
    assert {row["method"] for row in val if row["label"] == "fake"} <= withheld_methods()


def test_listed_clips_are_gathered_from_their_repositories(tmp_path):
    clone = tmp_path / "clones" / "owner+name"
    clone.mkdir(parents=True)
    for name, count in ("long", 150), ("other", 140):
        write(clone / f"{name}.mp4", numbered(count), bf="0")
    git = "git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.org"
    for words in ("init", "-q"), ("add", "."), ("commit", "-qm", "Add clips"):
        subprocess.run([*git, *words], check=True)
    rows = "split,label,repo,commit,path", "val,fake,owner/name,HEAD,long.mp4", "train,real,owner/name,HEAD,other.mp4"
    (tmp_path / "list.csv").write_text("\n".join(rows))
    manifest = runpy.run_path(str(ROOT / "scripts" / "reproduce"))["gather"](tmp_path / "list.csv", tmp_path)
    assert [(clip.fake, len(Video(clip.path))) for clip in read_manifest(manifest)] == [(True, 100), (False, 140)]
