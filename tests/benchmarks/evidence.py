"""How well pulse, sync and joined clips work on the corpus. Name parts to run only those."""

from collections import Counter
from itertools import cycle

import cv2
import numpy as np

from common import CORPUS, ORIGINALS, WORK, corpus, run_named
from framewitness import examine
from framewitness.evidence.face.lipsync import OFFSETS_MS
from framewitness.faces.detect import detect_faces
from framewitness.lab.data.manifest import with_originals
from framewitness.media import Video
from framewitness.records import Outcome
from measures import main_tracklet, measure
from videos import PULSE_COLOUR, ffmpeg, write

AMPLITUDE = 0.005


def images(path):
    return [frame.image for frame in Video(path).frames()]


def pulse():
    """Each real face is played forwards and backwards for 10 s; its own pulse, if any survives, stays in."""
    rng, results = np.random.default_rng(0), Counter()
    sources = [clip.path for clip in corpus("test") if not clip.fake and clip.dataset in ("ffpp", "dhfacevid")]
    rates = {f"{fps} fps": np.arange(10 * fps) / fps for fps in (24, 30, 60)}
    rates["variable"] = np.cumsum(rng.choice([1 / 60, 1 / 30, 1 / 15], 257))
    for path, (name, times) in zip(sources[::2][:16], cycle(rates.items())):
        tracklet, bpm = main_tracklet(path), rng.uniform(50, 140)
        own = np.array([observation.frame.time for observation in tracklet]) - tracklet[0].frame.time

        def frames(tracklet=tracklet, own=own, times=times, bpm=bpm):
            for time in times:
                observation = tracklet[np.abs(own - (own[-1] - abs(time % (2 * own[-1]) - own[-1]))).argmin()]
                image, box = observation.frame.image, observation.face.box
                mask = np.zeros(image.shape[:2], np.float32)
                cv2.ellipse(mask, (((box[:2] + box[2:]) / 2).tolist(), (box[2:] - box[:2]).tolist(), 0), 1, -1)
                beat = np.float32(AMPLITUDE * np.sin(2 * np.pi * bpm / 60 * time)) * PULSE_COLOUR
                dither = rng.random(image.shape, np.float32)
                yield (image * (1 + beat * mask[..., None]) + dither).clip(0, 255).astype(np.uint8)

        write(WORK / "lossless.mp4", frames(), times, pixels="yuv444p", crf="0", preset="ultrafast")
        ffmpeg(
            "-i",
            WORK / "lossless.mp4",
            *["-fps_mode", "passthrough", "-pix_fmt", "yuv420p", "-preset", "veryfast", "-crf", "18"],
            WORK / "crf18.mp4",
        )
        for kind in "lossless", "crf18":
            read = measure(WORK / f"{kind}.mp4", "pulse").features.get("bpm")
            results[kind, name, "no rate" if read is None else "within 3 bpm" if abs(read - bpm) <= 3 else "wrong"] += 1
    print("pulse:", *sorted(results.items()), sep="\n  ")
    for path in sorted((CORPUS / "pulse").iterdir()):
        evidence = measure(path, "pulse")
        print(f"  {path.name}, untouched: {evidence.remark or evidence.reason}")


def sync():
    """A clip may be out of step to begin with, so each reading is also compared with its own unshifted one."""
    rng, counts = np.random.default_rng(0), Counter()
    for clip in corpus("test", "unseen"):
        if clip.fake or Video(clip.path).sound is None:
            continue
        tracklet = main_tracklet(clip.path)
        own = measure(clip.path, "sync", tracklet)
        if not own.plots:
            counts[f"clips left out: {own.reason}"] += 1
            continue
        counts["talking clips"] += 1
        for shift in rng.integers(-400, 401, 2):
            delay = f"adelay={shift}:all=1" if shift > 0 else f"atrim=start={-shift / 1000},asetpts=PTS-STARTPTS"
            ffmpeg("-i", clip.path, "-c:v", "copy", "-af", delay, "-c:a", "pcm_s16le", WORK / "sync.mov")
            found = measure(WORK / "sync.mov", "sync", tracklet)
            counts["cases"] += 1
            if found.plots:
                peak, before = (OFFSETS_MS[each.plots["match"].argmax()] for each in (found, own))
                counts["the plot's peak is within 80 ms of the shift"] += abs(peak - shift) <= 80
                counts["the plot's peak moves by the shift, within 80 ms"] += abs(peak - before - shift) <= 80
            if found.measured:
                counts["an offset is stated"] += 1
                counts["it is within 80 ms of the shift plus the clip's own"] += (
                    abs(found.features["offset_ms"] - before - shift) <= 80
                )
                counts["it is within 80 ms of the shift"] += abs(found.features["offset_ms"] - shift) <= 80
    print("sync:", *counts.items(), sep="\n  ")


def side_by_side():
    """Up to ten caught fakes of test, each beside its original."""
    leads = []
    for real, fake in with_originals(corpus("test")):
        if len(leads) < 10 and examine(fake.path).verdict.outcome == Outcome.SIGNS:
            clean, fake_right = images(real.path), len(leads) % 2
            forged = [cv2.resize(image, clean[0].shape[1::-1]) for image in images(fake.path)]
            columns = (clean, forged) if fake_right else (forged, clean)
            fps = round(len(clean) / Video(real.path).duration)
            case = examine(write(WORK / "sides.mp4", map(np.hstack, zip(*columns, strict=False)), fps=fps))
            on_right = case.analysis.person(case.verdict.person).track.boxes[0, 0] > clean[0].shape[1]
            leads.append(bool(case.verdict.segments) and on_right == fake_right)
    print(f"side by side: the fake is flagged and leads in {sum(leads)} of {len(leads)}")


def joined():
    """Real clips of val, test and unseen in a row. The fake is the face swap in originals/, cut like the clips."""

    def excerpt(path, name, crop=""):
        if not (WORK / name).exists():
            filters = f"{crop}fps=25,scale=320:320,setsar=1,format=yuv420p"
            ffmpeg("-i", path, "-t", 4, "-an", "-vf", filters, "-preset", "veryfast", "-crf", 16, "-bf", 0, WORK / name)
        return WORK / name

    reals = [
        excerpt(clip.path, f"joined-{clip.path.name}") for clip in corpus("val", "test", "unseen") if not clip.fake
    ]
    face = detect_faces(Video(ORIGINALS / "swap-720p.mp4").read(0).image, 60)[0]
    left, top = np.maximum((face.box[:2] + face.box[2:]) / 2 - face.size, 0).astype(int)
    fake = excerpt(
        ORIGINALS / "swap-720p.mp4", "joined-fake.mp4", f"crop={2 * face.size:.0f}:{2 * face.size:.0f}:{left}:{top},"
    )
    (WORK / "list.txt").write_text("".join(f"file {path.name}\n" for path in [*reals[:90], fake, *reals[90:]]))
    ffmpeg("-f", "concat", "-i", WORK / "list.txt", "-c", "copy", WORK / "joined.mp4")
    case, start = examine(WORK / "joined.mp4"), sum(Video(path).duration for path in reals[:90])
    analysis, top = case.analysis, case.verdict.segments[0]
    print(
        f"joined: {analysis.source.duration:.0f} s, {len(reals) + 1} clips, {len(analysis.cuts)} cuts, {len(analysis.people)} people"
    )
    print(f"  the fake is at {start:.1f} s; the top segment at {top.start:.1f}-{top.end:.1f} s; {case.verdict.outcome}")
    print(
        f"  its rank: {[n for n, s in enumerate(case.verdict.segments, 1) if start - 1 < s.start < start + 4]} of {len(case.verdict.segments)}"
    )
    for person in analysis.people:
        if ((analysis.times[person.track.frames] - start - 2) ** 2 < 1).any():
            case.exclude(person.id)
    print(f"  without the fake's person: {case.verdict.outcome}, log10 LR {case.verdict.log10_lr:.2f}")


if __name__ == "__main__":
    run_named({part.__name__: part for part in (pulse, sync, side_by_side, joined)})
