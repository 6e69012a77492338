"""The PDF report."""

import hashlib
import json
import shutil
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import typst

from framewitness.case.keyframes import capture, key_frames
from framewitness.case.locate import protect
from framewitness.case.model import Case
from framewitness.case.state import State
from framewitness.fusion.verdict import frame_lrs
from framewitness.media import pictures
from framewitness.media.crop import crop
from framewitness.modalities import MODALITIES
from framewitness.present import wording
from framewitness.present.charts import BLUE, GREY, ORANGE, OUTCOME_COLOURS, Chart, Curve, by_frame, charts
from framewitness.present.export.draw import add_heat, annotated
from framewitness.present.export.plots import plot_data
from framewitness.present.export.typeset import TEMPLATES, fonts
from framewitness.present.facts import file_facts
from framewitness.present.wording import signed, timecode
from framewitness.records import Analysis, Outcome, Person, Settings, Verdict
from framewitness.series import stretches
from framewitness.storage import replacing

MOST_PEOPLE = 24
MOST_TIMELINES = 4
MOST_SEGMENTS = 20
METHOD = (
    "Faces were found with MTCNN and followed from frame to frame. Frames in which a face was too small, dark, "
    "blurred, turned away or damaged were left out, and frozen or smeared ones given less weight. "
    "Each kind of evidence was then measured for each person.",
    "The measurements were combined into a likelihood ratio (LR): how much likelier they are for a manipulated face "
    "than for an unaltered one. It is given as its base-10 logarithm. Under 0.5 either way is no useful support, up "
    "to 1 is weak, up to 2 moderate, and above that strong. The finding is “signs of manipulation” from +1 upwards "
    "and “no signs found” from −0.5 downwards. It follows the most suspect person, and is lowered for the number of "
    "people and stretches looked at.",
)


def write_report(case: Case, path: str | Path) -> None:
    protect(case, Path(path))
    with TemporaryDirectory() as name:
        folder = Path(name)
        for template in TEMPLATES.glob("*.typ"):
            shutil.copyfile(template, folder / template.name)
        (folder / "data.json").write_text(json.dumps(_data(case, folder), allow_nan=False), "utf-8")
        pdf = typst.compile(str(folder / "report.typ"), font_paths=fonts())
    assert isinstance(pdf, bytes)
    with replacing(Path(path)) as draft:
        draft.write_bytes(pdf)


def _data(case: Case, folder: Path) -> dict[str, Any]:
    state, analysis, details = case.state, case.analysis, case.state.details
    source, calibration, default = analysis.source, analysis.calibration, state.default_verdict
    people = state.ranked_people
    leader = analysis.person(default.person or 0)
    verdicts = [_finding("Finding with the default settings", default)]
    if state.settings != Settings():
        verdicts.append(
            _finding(f"With the examiner's settings: {'; '.join(wording.choices(state.settings))}", state.verdict)
        )
    length = f"{timecode(source.duration)} long, {source.frames:,} frames" if source.frames > 1 else "1 frame"
    about = {
        "File": source.name,
        "SHA-256": source.sha256,
        "Video": f"{length}, {source.width} × {source.height} pixels",
        "Case number": details.number,
        "Examiner": details.examiner,
        "Report made": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
    }
    provenance = analysis.provenance
    return {
        "sha256": source.sha256,
        "case": [item for item in about.items() if item[1]],
        "verdicts": verdicts,
        "limits": _limits(state),
        "conclusion": details.conclusion,
        "provenance": {"summary": provenance.summary, "prominent": provenance.status != "absent"},
        "people": [_person(state, person, folder) for person in people[:MOST_PEOPLE]],
        "more_people": f"{len(people) - MOST_PEOPLE} less suspect people are not listed." * (len(people) > MOST_PEOPLE),
        "timelines": [
            _timeline(analysis, person, default.people[person.id])
            for person in people[:MOST_TIMELINES]
            if default.people[person.id].log10_lr is not None and source.frames > 1
        ],
        "segments": [
            (
                f"Person {s.person}",
                f"{timecode(s.start)} to {timecode(s.end)}",
                f"{s.first}-{s.last}",
                signed(s.log10_lr),
            )
            for s in default.segments[:MOST_SEGMENTS]
        ],
        "frames": _frames(case, folder),
        "notes": [(f"{timecode(analysis.times[n.first])}, {n.frames}", n.shape, n.text) for n in state.annotations],
        "evidence_of": f" for {leader.label}" if leader and len(people) > 1 else "",
        "modalities": [_modality(state, leader, name) for name in MODALITIES],
        "error_rates": calibration.error_rates or ["No error rates have been measured for this calibration."],
        "method": [*METHOD, calibration.basis, wording.WEIGHTS_TERMS],
        "file": list(file_facts(analysis).items()),
        "versions": [
            ("Program", f"Framewitness {analysis.program}, at {analysis.options.depth} depth"),
            *((f"Model “{name}”", digest) for name, digest in calibration.models.items()),
            ("Calibration", hashlib.sha256(json.dumps(asdict(calibration), sort_keys=True).encode()).hexdigest()),
        ],
        "log": [(str(n), e.time[:19].replace("T", " "), e.words, e.hash[:12]) for n, e in enumerate(case.log, 1)],
    }


def _finding(heading: str, verdict: Verdict) -> dict[str, str]:
    return {
        "heading": heading,
        "title": wording.TITLES[verdict.outcome],
        "figure": wording.figure(verdict),
        "explanation": wording.explanation(verdict),
        "colour": OUTCOME_COLOURS[verdict.outcome],
    }


def _limits(state: State) -> list[str]:
    verdict = state.default_verdict
    meaning = {
        Outcome.SIGNS: "This is statistical evidence, not proof. Unaltered video is sometimes flagged, and the ratio "
        "is not the probability that the video is fake. Check the video's source and context before publishing.",
        Outcome.NO_SIGNS: "This does not show that the video is authentic. Some manipulations leave no trace "
        "that these methods find.",
        Outcome.INCONCLUSIVE: "This is neither an accusation nor a clearance.",
        Outcome.NOT_ASSESSED: "Nothing was judged, so this says nothing for or against the video.",
    }[verdict.outcome]
    limits = [meaning, *wording.caveats(state.analysis, verdict), wording.NOT_EXAMINED]
    if verdict.log10_lr is not None:
        limits += state.analysis.calibration.error_rates[-1:]
    return [*dict.fromkeys(limits), "This report claims no compliance with any forensic standard."]


def _save(image: np.ndarray, folder: Path, name: str) -> tuple[str, float]:
    (folder / name).write_bytes(pictures.encode(image, Path(name).suffix))
    return name, image.shape[1] / image.shape[0]


def _person(state: State, person: Person, folder: Path) -> dict[str, str]:
    verdict, (first, last) = state.default_verdict.people[person.id], state.analysis.times[person.track.frames[[0, -1]]]
    words = wording.brief(verdict) + (f": {verdict.reason}" if verdict.reason else "")
    return {
        "portrait": _save(person.portrait, folder, f"person-{person.id}.png")[0],
        "label": person.label,
        "seen": f"{timecode(first)} to {timecode(last)}",
        "verdict": f"{words}. Excluded by the examiner." if person.id in state.settings.excluded else words,
    }


def _timeline(analysis: Analysis, person: Person, verdict: Verdict) -> dict[str, Any]:
    times, interrupted = analysis.times, np.zeros(len(analysis.times), bool)
    interrupted[analysis.cuts] = interrupted[analysis.damaged] = True
    bands = [(segment.start, segment.end, f"{ORANGE}33") for segment in verdict.segments]
    bands += [(float(times[first]), float(times[last]), f"{GREY}88") for first, last in stretches(interrupted)]
    curve = Curve("", times, by_frame(analysis, person, frame_lrs(analysis, person)), BLUE)
    return plot_data(Chart(f"{person.label}: log10 LR, frame by frame", "Seconds", [curve]), bands, (-1, 1))


def _frames(case: Case, folder: Path) -> list[dict[str, Any]]:
    analysis, kept, frames = case.analysis, capture(case), []
    for frame, why in (key for key in key_frames(case.state) if key.frame in kept):
        image = pictures.decode(kept[frame])
        scale = image.shape[1] / analysis.source.width
        shown = [_save(annotated(image, case.state, frame, heat=False, captions=False), folder, f"{frame}.jpg")]
        present = [p for p in analysis.people if p.track.row(frame) is not None and p.evidence["spatial"].measured]
        for person in sorted(present, key=lambda p: (not why.endswith(p.label), p.id != case.default_verdict.person))[
            :1
        ]:
            heated, box = image.copy(), person.track.boxes[person.track.row(frame)] * scale
            add_heat(heated, person, frame, scale)
            shown += [
                _save(crop(each, box, 1.25, 320), folder, f"{frame}-{n}.jpg") for n, each in enumerate((image, heated))
            ]
        frames.append({"pictures": shown, "caption": f"Frame {frame}, at {timecode(analysis.times[frame])}. {why}."})
    return frames


def _modality(state: State, person: Person | None, name: str) -> dict[str, Any]:
    evidence, default = person.evidence[name] if person else None, state.default_verdict
    if evidence and evidence.measured:
        status = f"Contributes {signed(default.contributions[name])} to the default log10 LR"
        text = f"{evidence.remark} {wording.trust(state.analysis.calibration, name)}"
    else:
        status, text = "Not assessed", wording.as_sentence((evidence.reason if evidence else default.reason) or "")
    if name in state.settings.off:
        status += "; switched off by the examiner"
    elif name in state.settings.weights:
        status += f"; weighted ×{state.settings.weights[name]:g} by the examiner"
    drawn = charts(state.analysis, person, name) if person else []
    return {
        "title": MODALITIES[name].title,
        "status": status,
        "text": f"{MODALITIES[name].measures} {text}",
        "plots": [plot_data(chart) for chart in drawn if len(chart.curves[0].x) > 1],
    }
