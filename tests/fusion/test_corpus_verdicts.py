"""Verdicts on real footage, where an edit or its company once decided them."""

import pytest

from framewitness import examine
from framewitness.lab.data.manifest import read_manifest
from framewitness.records import Outcome
from videos import CORPUS, ffmpeg, needs_corpus

pytestmark = needs_corpus
SWAP, OTHER_SWAP, REAL, OTHER_REAL = (
    CORPUS / "clips" / f"{name}.mp4" for name in ("4a96797dbb", "0c97b0742b", "1448a660fc", "98ae6c3d2d")
)
ENCODING = "-an", "-preset", "veryfast", "-x264-params", "cpu-independent=1"


@pytest.mark.parametrize("noise", ["alls=20:allf=t", "c1s=20:c1f=t:c2s=20:c2f=t"])
def test_grain_does_not_clear_a_fake(tmp_path, noise):
    ffmpeg("-i", SWAP, "-vf", f"noise={noise}", *ENCODING, tmp_path / "grainy.mp4")
    summary = examine(tmp_path / "grainy.mp4").summary()
    assert summary["verdict"]["log10_lr"] > 0 and any("grainy" in note for note in summary["caveats"])


@pytest.mark.parametrize("filters", ["null", "fps=50"])
def test_encoding_a_real_clip_again_does_not_accuse_it(tmp_path, filters):
    ffmpeg("-i", REAL, "-vf", filters, "-crf", 18, *ENCODING, tmp_path / "again.mp4")
    assert examine(tmp_path / "again.mp4").verdict.outcome != Outcome.SIGNS


def test_looping_a_real_clip_flags_nothing(tmp_path):
    ffmpeg("-stream_loop", 6, "-i", OTHER_REAL, "-an", "-c", "copy", tmp_path / "looped.mp4")
    assert not examine(tmp_path / "looped.mp4").verdict.segments


def test_a_fake_that_lasts_throughout_is_flagged_throughout():
    case = examine(OTHER_SWAP)
    (segment,) = case.verdict.segments
    assert case.verdict.outcome == Outcome.SIGNS and segment.end - segment.start > 0.95 * case.analysis.source.duration


def test_twelve_seconds_of_a_swap_among_eight_people_are_caught_and_located(tmp_path):
    reals = [clip.path for clip in read_manifest(CORPUS / "clips.csv", "test") if not clip.fake][::7][:8]
    clips = [*reals[:4], *[SWAP] * 4, *reals[4:]]
    parts = "".join(f"[{n}]fps=25,trim=end_frame=75,scale=384:384,setsar=1[{n}v];" for n in range(len(clips)))
    joining = "".join(f"[{n}v]" for n in range(len(clips))) + f"concat={len(clips)}"
    inputs = [word for clip in clips for word in ("-i", clip)]
    ffmpeg(*inputs, "-filter_complex", parts + joining, "-crf", 16, *ENCODING, tmp_path / "joined.mp4")
    verdict = examine(tmp_path / "joined.mp4", cache=False).verdict
    first = verdict.segments[0]
    assert verdict.outcome == Outcome.SIGNS and first.end - first.start == pytest.approx(12, abs=0.5)
