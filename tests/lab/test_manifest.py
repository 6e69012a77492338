import pytest

from framewitness import FramewitnessError
from framewitness.lab.data.manifest import read_manifest

CLEAN = "file,label,split\nclips/a 1.mp4,real,test\nb.mp4,fake,test\nc.mp4,fake,val\n"
SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows lines and folders": CLEAN.replace("\n", "\r\n").replace("/", "\\"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "upper case": CLEAN.replace("file,label,split", "File,LABEL,Split").replace("real", "REAL").replace("test", "Test"),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "title row": "My clips, March; draft,,\n\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": "\n".join(",".join(f'"{cell}"' for cell in line.split(",")) for line in CLEAN.splitlines()),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "two files joined": CLEAN + CLEAN,
}


def read(tmp_path, text, split=None, encoding="utf-8"):
    (tmp_path / "list.csv").write_bytes(text.encode(encoding))
    return [(clip.path, clip.fake, clip.split) for clip in read_manifest(tmp_path / "list.csv", split)]


@pytest.mark.parametrize("name", SAVED)
def test_a_spreadsheets_copy_reads_like_the_clean_file(name, tmp_path):
    assert read(tmp_path, SAVED[name], "TEST") == [
        (tmp_path / "clips" / "a 1.mp4", False, "test"),
        (tmp_path / "b.mp4", True, "test"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,label\na,real\n", "columns file and label"),
        ("file,label\n\na,1\n", "Line 3 .* must be real or fake"),
        ("file,label\n,real\n", "names no file"),
        ("file,label\na,real\na,fake\n", "again, with another label"),
        ("file,label,label\na,real,fake\n", "two columns called label"),
        ("file,label\n", "lists no clips"),
    ],
)
def test_what_is_ambiguous_is_refused_by_name(text, cause, tmp_path):
    with pytest.raises(FramewitnessError, match=cause):
        read(tmp_path, text)


def test_other_encodings_and_unknown_splits_are_named(tmp_path):
    with pytest.raises(FramewitnessError, match="CSV UTF-8"):
        read(tmp_path, CLEAN, encoding="utf-16")
    with pytest.raises(FramewitnessError, match="it has test, val"):
        read(tmp_path, CLEAN, "train")


def test_folders_of_real_and_fake_clips(tmp_path, faceless_clip):
    for name in "Real/one/a.mp4", "Real/one/b.MOV", "fake/c.mp4", "fake/notes.txt", "fake/.hidden.mp4":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"notes" if name.endswith(".txt") else faceless_clip.read_bytes())
    assert [(clip.path.name, clip.fake, clip.identity) for clip in read_manifest(tmp_path)] == [
        ("a.mp4", False, "one"),
        ("b.MOV", False, "one"),
        ("c.mp4", True, "c.mp4"),
    ]
