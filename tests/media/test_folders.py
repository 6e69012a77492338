"""Content decides what is media, and no part of a folder is passed over in silence."""

import errno
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from framewitness.errors import FramewitnessError
from framewitness.media.folders import is_media, videos_in, walk
from videos import PICTURE, ffmpeg


def test_content_decides_and_not_the_name(faceless_clip, tmp_path):
    for kind in "h264", "mpeg2video", "mpegts", "f4v":
        ffmpeg("-i", faceless_clip, "-frames", 5, "-f", kind, tmp_path / f"{kind}.txt")
    for kind in "HEIF", "AVIF", "JPEG", "BMP":
        Image.fromarray(PICTURE[:64, :64]).save(tmp_path / f"{kind}.doc", kind)
    (tmp_path / "cut short").write_bytes(faceless_clip.read_bytes()[:500])
    pictures = sorted(tmp_path.iterdir())
    ffmpeg("-f", "lavfi", "-i", "sine=d=0.5", "-f", "mp3", tmp_path / "voice.mp4")
    (tmp_path / "notes.mp4").write_text("The widest shot is the first.\n" * 99)
    (tmp_path / "list.mp4").write_text("#EXTM3U\n#EXTINF:1,\nmpegts.txt\n")
    (tmp_path / "noise.264").write_bytes(np.random.default_rng(0).bytes(50_000))
    (tmp_path / "empty.png").touch()
    with zipfile.ZipFile(tmp_path / "archive.mkv", "w") as archive:
        archive.writestr("a.txt", "text")
    assert {path for path in tmp_path.iterdir() if is_media(path)} == {*pictures, tmp_path / "voice.mp4"}
    assert videos_in(tmp_path) == pictures


def test_links_are_followed_once_and_what_cannot_be_read_is_named(tmp_path, monkeypatch):
    root = tmp_path / "root"
    for name in "root/z/1", "root/.hidden/2", "root/locked/3", "elsewhere/4":
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    links = {"a": "z", "z/up": "..", "out": "../elsewhere", "file": "z/1", "gone": "nothing", "self": "self"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    iterdir = Path.iterdir

    def refusing(folder):  # Permissions do not bind the superuser, who may be running the tests.
        if folder.name == "locked":
            raise PermissionError(errno.EACCES, "Permission denied")
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", refusing)
    files, unreadable = walk(root)
    assert files == [root / "file", root / "out/4", root / "z/1"]
    assert list(unreadable) == [root / "gone", root / "locked", root / "self"]
    assert "permission denied" in unreadable[root / "locked"] and "does not exist" in unreadable[root / "gone"]
    with pytest.raises(FramewitnessError, match="gone"):
        videos_in(root)
