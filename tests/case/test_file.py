"""A case's round trip through its file, what `verify` proves of it, and files that must be refused."""

import json
import shutil
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from case_files import contents, edited, members, rewrite
from framewitness import ErrorCode, FramewitnessError, open_case
from framewitness.case import archive, signing
from framewitness.case.file import save_case
from framewitness.case.model import Case
from framewitness.case.verify import verify
from records_for_tests import analysis_of, person_of


@pytest.fixture
def saved(case, tmp_path):
    case.annotate(3, "a note")
    save_case(case, tmp_path / "a.fwcase")
    return tmp_path / "a.fwcase"


EDITS = st.one_of(
    st.tuples(st.just("annotate"), st.integers(0, 9), st.text()),
    st.tuples(
        st.just("annotate"), st.just(0), st.text(), st.just(9), st.just("box"), st.tuples(*[st.floats(0, 99)] * 4)
    ),
    st.tuples(st.just("switch"), st.sampled_from(["spatial", "pulse"]), st.booleans()),
    st.tuples(st.just("weigh"), st.just("temporal"), st.floats(0, 2)),
    st.tuples(st.just("exclude"), st.just(1), st.booleans()),
    st.sampled_from([("undo",), ("redo",), ("reset",)]),
)


@given(st.lists(st.floats(-9, 9), min_size=10, max_size=60), st.lists(EDITS, max_size=8), st.text())
def test_any_case_round_trips_and_undoes(tmp_path_factory, scores, edits, text):
    case = Case(analysis_of(person_of(1, spatial=scores, temporal=scores), name=text), None)
    fresh = contents(case)[0]
    case.describe(conclusion=text)
    for name, *arguments in edits:
        getattr(case, name)(*arguments)
    save_case(case, path := tmp_path_factory.mktemp("case") / "a.fwcase")
    assert contents(open_case(path)) == contents(case) and not verify(path).altered
    while case.undoable:
        case.undo()
    assert contents(case)[0] == fresh


def test_every_edit_is_on_the_log(case):
    case.switch("temporal", False)
    case.weigh("spatial", 1.5)
    case.amend(replace(case.annotate(1, "first"), text="second"))
    case.undo()
    assert [entry.action for entry in case.log] == [
        "open",
        "analyse",
        "toggle",
        "weight",
        "annotate",
        "annotate",
        "undo",
    ]
    assert case.state.annotations[0].text == "first" and case.verdict != case.default_verdict


def test_notes_stay_on_their_pictures_when_frames_turn_out_to_be_missing():
    whole = analysis_of(person_of(1, spatial=np.zeros(10)))
    case = Case(replace(whole, stamps=np.arange(10) * 10, complete=False), None)
    case.annotate(7, "here")
    case.conclude(replace(whole, stamps=np.array([0, 10, 40, 50, 60, 70, 80, 90, 100, 110])))
    assert case.state.annotations[0].first == 5


def test_changing_or_removing_any_member_fails_verification(case, tmp_path, command):
    save_case(case, path := tmp_path / "a.fwcase", embed=True, key=signing.create_key(tmp_path / "key.pem"))
    assert command("verify", path)[0] == 0
    files = members(path)
    for name, data in files.items():
        for changed in {**files, name: data + b" "}, {key: value for key, value in files.items() if key != name}:
            status, printed, complaint = command("verify", rewrite(tmp_path / "b.fwcase", changed))
            assert status == 1 and name in printed + complaint
    assert "extra was added" in command("verify", rewrite(path, {**files, "extra": b""}))[1]


def test_a_forger_who_fixes_the_hashes(saved):
    files = members(saved)
    log = json.loads(files["log.json"])
    rewrite(saved, {**files, "log.json": json.dumps([log[0], log[2]]).encode()}, reseal=True)
    assert verify(saved).altered == ["the audit log's chain breaks at entry 2"]
    rewrite(saved, edited(files, lambda m: m["verdicts"]["default"].update(log10_lr=-1.23)), reseal=True)
    assert "do not follow" in verify(saved).altered[0]


def test_only_a_signature_stops_a_thorough_forger(saved, tmp_path, command):
    def forge():
        files = edited(members(saved), lambda m: m["state"]["annotations"][0].update(text="forged"))
        return rewrite(tmp_path / "forged.fwcase", files, reseal=True)

    assert "it is not signed" in command("verify", forge())[1]
    fingerprint = command("keygen", tmp_path / "key.pem")[1].split()[-1]
    assert command("verify", saved, "--signer", fingerprint)[0] == 1
    assert command("sign", saved, "--key", tmp_path / "key.pem")[0] == 0
    assert command("verify", saved, "--signer", fingerprint.upper())[0] == 0
    assert command("verify", saved, "--signer", "ab" * 32)[0] == 1
    assert "signature" in verify(forge()).altered[0]
    assert "exists" in command("keygen", tmp_path / "key.pem")[2]


def test_rerun_repeats_corrections_and_catches_invented_evidence(case, pair_clip, tmp_path, command):
    from framewitness.pipeline import regroup
    from framewitness.records import Regrouping

    case.conclude(regroup(case.analysis, Regrouping("split", 2, 20)), "Split")
    save_case(case, tmp_path / "a.fwcase")
    assert "A new analysis gives" in command("verify", tmp_path / "a.fwcase", "--rerun")[1]
    left, right, third = case.analysis.people
    invented = replace(left.evidence["spatial"], score=5.0, series={"score": np.full(len(left.track.frames), 5.0)})
    swapped = replace(left, evidence={**left.evidence, "spatial": invented})
    save_case(Case(replace(case.analysis, people=(swapped, right, third)), pair_clip), tmp_path / "b.fwcase")
    assert command("verify", tmp_path / "b.fwcase")[0] == 0
    assert "Person 1's log10 LR" in command("verify", tmp_path / "b.fwcase", "--rerun")[1]


def test_a_moved_video_is_found_and_another_is_refused(pair_analysis, pair_clip, face_clip, tmp_path, command):
    case = Case(pair_analysis, Path(shutil.copy(pair_clip, tmp_path)))
    save_case(case, path := tmp_path / "a.fwcase")
    (tmp_path / "sub").mkdir()
    moved = case.video.rename(tmp_path / "sub" / "renamed")
    assert open_case(path).video == moved
    moved.unlink()
    shutil.copy(face_clip, case.video)
    orphan = open_case(path)
    assert orphan.video is None and orphan.verdict == case.verdict and orphan.pictures == case.pictures != {}
    with pytest.raises(FramewitnessError, match="different file"):
        open_case(path, face_clip)
    assert command("verify", path)[0] == command("verify", path, "--video", face_clip)[0] == 1
    assert command("verify", path, "--video", pair_clip)[0] == 0


def test_bad_cases_are_refused_in_a_sentence(saved, tmp_path, monkeypatch):
    files, bad = members(saved), tmp_path / "bad.fwcase"
    pickled = tmp_path / "pickled.npy"
    np.save(pickled, np.array([print], object))
    vast = files["arrays/analysis/times.npy"].replace(b"(40,), }" + b" " * 10, b"(400000000000,), }")
    attempts = {
        "newer Framewitness": edited(files, lambda m: m.update(format=3)),
        "other than numbers": {**files, "arrays/analysis/times.npy": pickled.read_bytes()},
        "buffer is smaller": {**files, "arrays/analysis/times.npy": vast},
        "empty array is vast": {
            **files,
            "arrays/analysis/times.npy": vast.replace(b"(400000000000,)", b"(4000000000, 0)"),
        },
        "not a PNG of at most": {
            **files,
            "frames/3.png": files["frames/3.png"][:16] + b"\0\1" + files["frames/3.png"][18:],
        },
        "out of range": edited(files, lambda m: m["state"]["annotations"][0].update(last=10**6)),
        "sha256: string should match": edited(
            files, lambda m: m["state"]["analysis"]["source"].update(sha256="../../x")
        ),
        "source: field required": edited(files, lambda m: m["state"]["analysis"].pop("source")),
    }
    for cause, changed in attempts.items():
        with pytest.raises(FramewitnessError, match=cause):
            open_case(rewrite(bad, changed, reseal=True))
    for data in b"", b"text", saved.read_bytes()[:5000]:
        bad.write_bytes(data)
        with pytest.raises(FramewitnessError, match="damaged or is not"):
            open_case(bad)
    monkeypatch.setattr(archive, "MAX_BYTES", 10**7)
    with pytest.raises(FramewitnessError, match="more than a case may hold"):
        open_case(rewrite(bad, {**files, "bomb": bytes(10**7)}))


def test_opening_writes_nothing_where_a_case_says(saved, tmp_path):
    files = edited(members(saved), lambda m: m["state"]["analysis"]["source"].update(name="../x", sha256="f" * 64))
    (folder := tmp_path / "in" / "side").mkdir(parents=True)
    rewrite(folder / "a.fwcase", {**files, "../escape": b"x", str(tmp_path / "escape"): b"x"}, reseal=True)
    before = set(tmp_path.rglob("*"))
    assert open_case(folder / "a.fwcase").video is None and set(tmp_path.rglob("*")) == before


def test_an_examined_clip_round_trips_with_every_field(saved, case):
    assert contents(open_case(saved)) == contents(case)


@pytest.mark.parametrize(
    ("name", "unit", "count"),
    [
        ("manifest.json", b"{},", 40_000_000),
        ("manifest.json", b"[],", 3_000_000),
        ("log.json", b"{},", 3_000_000),
        ("seal.json", b"{},", 3_000_000),
        ("arrays/analysis/times.npy", bytes(1000), 160_000),
    ],
    ids=range(5),
)
def test_a_small_file_that_unpacks_to_a_vast_one_is_refused_in_little_memory(name, unit, count, tmp_path):
    save_case(Case(analysis_of(), None), path := tmp_path / "a.fwcase")
    rewrite(path, {**members(path), name: b"[" + unit * count + b"0]"})
    tracemalloc.start()
    with pytest.raises(FramewitnessError) as refusal:
        open_case(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert refusal.value.code == ErrorCode.LIMIT_EXCEEDED and peak < 10 * 1024**2


@pytest.mark.parametrize("junk", [[{}] * 1000, dict.fromkeys(map(str, range(1000)), 0)], ids=["list", "object"])
def test_checking_stops_at_the_first_of_many_bad_values(junk, tmp_path):
    save_case(Case(analysis_of(), None), path := tmp_path / "a.fwcase")
    key = "subjects" if isinstance(junk, list) else "calibrations"
    rewrite(path, edited(members(path), lambda m: m["state"]["analysis"].update({key: junk})), reseal=True)
    with pytest.raises(FramewitnessError, match=f"{key}.0") as refusal:
        open_case(path)
    assert refusal.value.__cause__.__cause__.error_count() < 10


def test_a_case_that_packs_too_well_is_still_written_so_that_it_opens(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "FREE_BYTES", 1000)
    black = {"thumbnails": np.zeros((1, 1000, 1000, 3), np.uint8), "thumbnail_frames": np.zeros(1, int)}
    save_case(Case(replace(analysis_of(), **black), None), path := tmp_path / "a.fwcase")
    assert open_case(path).analysis.thumbnails.shape == (1, 1000, 1000, 3)


def test_an_annotation_that_could_not_be_saved_is_refused_when_it_is_made(tmp_path):
    case = Case(analysis_of(), None)
    for shape, points in ("circle", (0, 0, 1, 1)), ("box", (0, 0)), ("box", None), ("note", (0, 0, 1, 1)):
        with pytest.raises(FramewitnessError, match=r"shape|points"):
            case.annotate(0, "", None, shape, points)
    case.annotate(0, "", None, "box", np.float32([0, 0, 2, 3]))
    assert open_case(save_case(case, tmp_path / "a.fwcase")).state.annotations[0].points == (0, 0, 2, 3)
