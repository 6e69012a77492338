"""Every command of the lab follows the overwrite rule."""

import shutil

import pytest

COMMANDS = {
    "train": ("train", "likeness", "MANIFEST", "--out", "OUT"),
    "calibrate": ("calibrate", "MANIFEST", "--out", "OUT"),
    "evaluate": ("evaluate", "MANIFEST", "--split", "train", "--plots", "OUT"),
    "split": ("split", "MANIFEST", "--out", "OUT"),
    "corrupt": ("corrupt", "CLIP", "OUT", "--kind", "black"),
}


@pytest.fixture
def run(faceless_clip, tmp_path, command):
    rows = [("a.mp4", "real", "train"), ("b.mp4", "fake", "val"), ("c.mp4", "fake", "test")]
    for file, *_ in rows:
        shutil.copy(faceless_clip, tmp_path / file)
    (tmp_path / "all.csv").write_text("\n".join(map(",".join, [("file", "label", "split"), *rows])))

    def run(name, out, *more):
        paths = {"MANIFEST": tmp_path / "all.csv", "CLIP": tmp_path / "c.mp4", "OUT": tmp_path / out}
        return command(*(paths.get(word, word) for word in COMMANDS[name]), *more)

    return run


@pytest.mark.parametrize("name", COMMANDS)
def test_no_other_file_is_replaced_unasked_and_no_listed_clip_at_all(name, run, faceless_clip, tmp_path):
    shutil.copy(faceless_clip, tmp_path / "other.mp4")
    assert "already exists" in run(name, "other.mp4")[2]
    assert "never written to" in run(name, "c.mp4", "--overwrite")[2]
    assert (tmp_path / "other.mp4").read_bytes() == (tmp_path / "c.mp4").read_bytes() == faceless_clip.read_bytes()


@pytest.mark.parametrize(("name", "out"), [("split", "out.csv"), ("corrupt", "out.mp4")])
def test_a_file_is_replaced_on_request_and_then_counts_as_our_own(name, out, run, tmp_path):
    (tmp_path / out).write_text("my notes")
    assert run(name, out, "--overwrite")[0] == run(name, out)[0] == 0
    assert b"my notes" not in (tmp_path / out).read_bytes()
