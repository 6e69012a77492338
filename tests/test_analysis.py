"""From a file to a verdict, through the API and the command line."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from framewitness import FramewitnessError, examine
from framewitness.case.model import Case
from framewitness.evidence.origin.manifests import ALTERED_INGREDIENTS
from framewitness.media import pictures
from framewitness.pipeline import Run, regroup
from framewitness.records import Fit, Options, Provenance, Regrouping
from videos import CORPUS, altered, chewing, face_frames, ffmpeg, needs_corpus, portrait, write


def test_the_json_has_the_promised_shape_and_the_apis_numbers(command, pair_clip, case):
    status, printed, _ = command("analyze", pair_clip, "--json")
    result = json.loads(printed)
    assert status == 0 and result == case.summary()
    assert {"schema": 1, "frames_scored": 40}.items() <= result.items()
    assert {"frames": 40, "duration": 1.6, "width": 512, "height": 256}.items() <= result["source"].items()
    assert {name: (each["status"], each["log10_lr"] is None) for name, each in result["modalities"].items()} == {
        **dict.fromkeys(["spatial", "spectrum"], ("measured", False)),
        **dict.fromkeys(["temporal", "pulse", "sync"], ("not_assessed", True)),
    }


def test_a_face_that_moves_has_a_temporal_ratio_in_the_json(command, tmp_path):
    clip = write(tmp_path / "a.mp4", chewing(face_frames(24)))
    temporal = json.loads(command("analyze", clip, "--json")[1])["modalities"]["temporal"]
    assert temporal["status"] == "measured" and np.isfinite(temporal["log10_lr"])


def test_of_two_faces_the_altered_one_is_flagged(case):
    left, right = case.summary()["people"]
    assert right["box"][0] > 256 and case.verdict.person == right["id"]
    assert right["segments"] and not left["segments"]
    assert right["verdict"]["log10_lr"] > 0.5 > left["verdict"]["log10_lr"]


def test_a_small_fake_face_beside_a_large_real_one_gets_no_clearance(tmp_path):
    frames = [np.pad(frame, ((0, 0), (0, 128), (0, 0))) for frame in face_frames(8, who=1)]
    for frame, fake in zip(frames, face_frames(8, who=0, fake=True), strict=True):
        frame[80:176, 272:368] = pictures.shrink(fake, 96)
    analysis = examine(write(tmp_path / "a.mp4", frames)).analysis
    lenient = replace(analysis.calibration, fits={"spatial": Fit({"spatial": 1.0}, {"spatial": 9.0})})
    case = Case(analysis.with_calibration(lenient), None)  # So that the large face is cleared with any weights.
    large, small = case.summary()["people"]
    assert large["verdict"]["outcome"] == "no_signs_found" and "px are needed" in small["verdict"]["reason"]
    headline = case.summary()["verdict"]
    assert headline["outcome"] == "inconclusive" and "Person 2 could not be assessed" in headline["explanation"]
    case.exclude(2)
    assert case.verdict.outcome == "no_signs_found"


def test_sizes_thumbnails_and_regions_follow_a_recording_that_grows(tmp_path):
    frames = face_frames(8, who=1)
    for name, part in ("a", [pictures.shrink(each, 88)[:66] for each in frames]), ("b", frames):
        ffmpeg("-i", write(tmp_path / f"{name}.mp4", part), "-c", "copy", tmp_path / f"{name}.264")
    (joined := tmp_path / "joined.264").write_bytes(b"".join((tmp_path / f"{name}.264").read_bytes() for name in "ab"))
    analysis = examine(joined).analysis
    source = analysis.source
    assert (source.size_at(7), source.size_at(8), source.width) == ((88, 66), (256, 256), 256)
    assert analysis.frames_scored == 8 and analysis.thumbnails.shape == (3, 60, 80, 3)
    assert Run(joined, Options(span=(8, 15), region=(100, 100, 250, 250))).finish().complete
    with pytest.raises(FramewitnessError, match="at least 16 x 16"):
        Run(joined, Options(span=(0, 7), region=(100, 100, 250, 250)))


@pytest.mark.parametrize(
    ("provenance", "findings"),
    [
        (Provenance("valid", "Fine."), 0),
        (Provenance("unreadable", "Unconfirmed."), 0),
        (Provenance("valid", "Generated.", declares_ai=True), 1),
        (Provenance("altered", "Changed."), 1),
        (Provenance("valid", "From changed material.", details={ALTERED_INGREDIENTS: "a.jpg"}), 1),
    ],
)
def test_credentials_that_declare_ai_or_were_altered_are_a_finding(provenance, findings, faceless_clip, monkeypatch):
    monkeypatch.setattr("framewitness.evidence.origin.analyzer.provenance_of", lambda *_: provenance)
    analysis = examine(faceless_clip).analysis
    found = [(each.kind, each.text, bool(each.innocent_causes)) for each in analysis.findings]
    assert analysis.provenance == provenance and found == [("origin", provenance.summary, True)] * findings


def test_a_bad_file_does_not_stop_the_others(command, faceless_clip, tmp_path):
    status, printed, complaint = command("analyze", tmp_path / "gone.mp4", faceless_clip, "--json")
    assert status == 1 and "gone.mp4 does not exist" in complaint
    assert {"outcome": "could_not_assess", "log10_lr": None, "reason": "no face was found"}.items() <= json.loads(
        printed
    )["verdict"].items()


def test_without_depth_and_model(command, face_clip):
    result = json.loads(command("analyze", face_clip, "--json", "--without", "Spatial", "--depth", "quick")[1])
    assert 0 < result["frames_scored"] < 12 and result["verdict"]["log10_lr"] != result["default_verdict"]["log10_lr"]
    assert json.loads(command("analyze", face_clip, "--json", "--model", "keen")[1])["frames_scored"] == 3
    assert "the models are swift, keen" in command("analyze", face_clip, "--model", "other")[2]
    assert "Person" not in command("analyze", face_clip)[1].splitlines()[0]


def test_a_still_picture(tmp_path):
    pictures.write(altered(portrait(0)), tmp_path / "a.png")
    modalities = examine(tmp_path / "a.png").summary()["modalities"]
    assert [name for name, each in modalities.items() if each["status"] == "measured"] == ["spatial", "spectrum"]


def test_a_spliced_stretch_is_located(tmp_path):
    real, fake = face_frames(125, who=0), face_frames(125, who=0, fake=True)
    (segment,) = examine(write(tmp_path / "a.mp4", real[:50] + fake[50:100] + real[100:])).verdict.segments
    assert (segment.start, segment.end) == pytest.approx((2, 4), abs=0.4)


@pytest.mark.parametrize("source", ["synthetic", pytest.param("lipsync-with-sound.mp4", marks=needs_corpus)])
def test_lossless_disguises_keep_the_verdict(source, face_clip, tmp_path):
    path = face_clip if source == "synthetic" else CORPUS / "originals" / source
    lossless = "-qp", "0", "-preset", "ultrafast", "-c:a", "copy"
    ffmpeg("-i", path, "-c", "copy", tmp_path / "remuxed.mkv")
    ffmpeg("-i", path, "-c", "copy", "-an", tmp_path / "muted.mp4")
    ffmpeg("-i", path, "-vf", "pad=iw+300:ih+124:170:62", *lossless, tmp_path / "padded.mp4")
    ffmpeg("-i", path, "-vf", "transpose=1", *lossless, tmp_path / "sideways.mp4")
    set_rotation(tmp_path / "sideways.mp4")
    plain = examine(path).summary()
    for name in "remuxed.mkv", "muted.mp4", "padded.mp4", "sideways.mp4":
        disguised = examine(tmp_path / name).summary()
        assert disguised["verdict"]["outcome"] == plain["verdict"]["outcome"], name
        assert disguised["modalities"]["spatial"]["log10_lr"] == pytest.approx(
            plain["modalities"]["spatial"]["log10_lr"], abs=0.3 if name == "padded.mp4" else 0.05
        )


def set_rotation(path):
    """Write a quarter turn anticlockwise into the first track's header."""
    data = bytearray(path.read_bytes())
    matrix = data.index(b"tkhd", data.rindex(b"moov")) + 44
    data[matrix : matrix + 20] = np.array([0, -65536, 0, 65536, 0], ">i4").tobytes()
    path.write_bytes(data)


def test_split_and_merge_restore_the_same_evidence(pair_analysis):
    split = regroup(pair_analysis, Regrouping("split", 2, 25))
    assert [len(person.track.frames) for person in split.people] == [40, 25, 15]
    merged = regroup(split, Regrouping("merge", 2, 3))
    for name, evidence in pair_analysis.people[1].evidence.items():
        assert merged.people[1].evidence[name].score == evidence.score
    with pytest.raises(FramewitnessError, match="on screen together"):
        regroup(split, Regrouping("merge", 1, 2))


def test_evaluate(command, pair_clip, face_clip, tmp_path):
    (tmp_path / "list.csv").write_text(f"File;Label\n{pair_clip};FAKE\n{face_clip};real\n")
    results = json.loads(command("evaluate", tmp_path / "list.csv", "--json", "--plots", tmp_path / "plots.png")[1])
    assert (results["clips"], results["auc"]) == (2, 1) and pictures.decode((tmp_path / "plots.png").read_bytes()).size
    assert command("evaluate", tmp_path / "list.csv", "--depth", "quick")[1].startswith("Video AUC 1.000")


def test_help_loads_no_heavy_library_and_a_case_no_network(case, tmp_path):
    from framewitness.case.file import save_case

    save_case(case, tmp_path / "a.fwcase")
    script = (
        "import sys, framewitness.cli as cli; cli._parser(); assert 'numpy' not in sys.modules;"
        "import framewitness; framewitness.open_case(sys.argv[1]).verdict;"
        "assert not {'torch', 'onnxruntime'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "a.fwcase"]).returncode == 0


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_nothing_opens_a_network_socket(face_clip, pair_analysis, tmp_path):
    """Traced at the system call, so that native libraries are seen too. The picture points to remote credentials."""
    pictures.write(portrait(0), tmp_path / "a.jpg")
    xmp = (
        b"http://ns.adobe.com/xap/1.0/\0<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF><rdf:Description "
        b"xmlns:dcterms='http://purl.org/dc/terms/' dcterms:provenance='http://127.0.0.1:9/a.c2pa'/></rdf:RDF></x:xmpmeta>"
    )
    data = (tmp_path / "a.jpg").read_bytes()
    (tmp_path / "a.jpg").write_bytes(data[:2] + b"\xff\xe1" + (len(xmp) + 2).to_bytes(2, "big") + xmp + data[2:])
    script = (
        "import sys; from framewitness.cli import main;"
        "sys.exit(main(['analyze', 'a.jpg']) + main(['analyze', sys.argv[1], '--case', 'a.fwcase'])"
        "+ main('export a.fwcase --report a.pdf --mp4 b.mp4 --csv a.csv'.split()))"
    )
    trace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-e",
        "trace=socket",
        "-o",
        "trace",
        sys.executable,
        "-c",
        script,
        face_clip,
    ]
    printed = subprocess.run(trace, cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    assert "were not fetched" in printed and "AF_INET" not in (tmp_path / "trace").read_text()
