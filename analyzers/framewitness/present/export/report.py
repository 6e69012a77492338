"""The PDF report. This gathers its words and figures, and `report.typ` lays them out."""

import hashlib
import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from framewitness.case.locate import protect
from framewitness.case.model import Case
from framewitness.case.state import State
from framewitness.fusion.verdict import LEANS_AT, SIGNS_AT
from framewitness.modalities import questions
from framewitness.present import wording
from framewitness.present.answers import answers
from framewitness.present.colours import OUTCOME_COLOURS
from framewitness.present.export.report_pictures import key_frame_figures
from framewitness.present.export.report_questions import question_section
from framewitness.present.export.typeset import typeset_report
from framewitness.present.facts import file_facts
from framewitness.present.figures import STRONG_ABOVE, signed, timecode
from framewitness.present.summary import counted_models
from framewitness.records import Analysis, Settings, Verdict
from framewitness.storage import replacing
from framewitness.version import __version__

METHOD = (
    "Faces were found with MTCNN and followed from frame to frame. Frames in which a face was too small, dark, "
    "blurred, turned away or damaged were left out, and frozen or smeared ones given less weight. "
    "Each kind of evidence was then measured for each person.",
    "The measurements were combined into a likelihood ratio (LR): how much likelier they are for manipulated material "
    f"than for unaltered material. It is given as its base-10 logarithm. Under {LEANS_AT:g} either way is no useful "
    f"support, under {SIGNS_AT:g} is weak, up to {STRONG_ABOVE:g} moderate, and above that strong.",
)
_HASH_DIGITS = 12
"""How much of each log entry's hash is printed: enough to compare with the case by eye."""


def write_report(case: Case, path: str | Path, overwrite: bool = False) -> None:
    """`overwrite` allows replacing a file that is not an earlier report. The evidence is never replaced."""
    protect(case, Path(path))
    with replacing(Path(path), overwrite) as draft:
        draft.write_bytes(typeset_report(_report_data(case)))


def _report_data(case: Case) -> dict[str, Any]:
    state, analysis = case.state, case.analysis
    calibrations = analysis.calibrations.values()
    verdicts = [_verdict_box(analysis, "Verdict with the default settings", state.default_verdict)]
    if choices := "; ".join(wording.choices(state.settings, analysis)):
        verdicts.append(_verdict_box(analysis, f"With the examiner's settings: {choices}", state.verdict))
    return {
        "sha256": analysis.source.sha256,
        "case": _case_facts(state),
        "verdicts": verdicts,
        "findings": [
            (wording.finding_title(each), wording.finding_time(each, analysis), wording.finding_text(each))
            for each in analysis.findings
        ],
        "about_findings": wording.ABOUT_FINDINGS,
        "credentials": wording.credentials_line(analysis),
        "limits": _limits(state),
        "conclusion": state.details.conclusion,
        "questions": [question_section(state, each) for each in answers(analysis, state.default_verdict).values()],
        "has_pictures": analysis.source.has_pictures,
        "frames": key_frame_figures(case) if analysis.source.has_pictures else [],
        "notes": [
            (f"{timecode(analysis.times[note.first])}, {note.frames}", note.shape, note.text)
            for note in state.annotations
        ],
        "error_rates": [rate for calibration in calibrations for rate in calibration.error_rates]
        or ["No error rates have been measured for this calibration."],
        "method": [
            *METHOD,
            _thresholds(state),
            *(calibration.basis for calibration in calibrations),
            wording.WEIGHTS_TERMS,
        ],
        "file": list(file_facts(analysis).items()),
        "versions": _versions(state),
        "log": [
            (str(number), entry.time[:19].replace("T", " "), entry.words, entry.hash[:_HASH_DIGITS])
            for number, entry in enumerate(case.log, 1)
        ],
    }


def _case_facts(state: State) -> list[tuple[str, str]]:
    source = state.analysis.source
    extent = [f"{timecode(source.duration)} long"] if source.frames != 1 else ["1 frame"]
    if source.frames > 1:
        extent.append(f"{source.frames:,} frames")
    extent.append(f"{source.width} × {source.height} pixels" if source.has_pictures else "sound only")
    facts = {
        "File": source.name,
        "SHA-256": source.sha256,
        "Content": ", ".join(extent),
        "Case number": state.details.number,
        "Examiner": state.details.examiner,
        "Report made": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
    }
    return [(name, value) for name, value in facts.items() if value]


def _verdict_box(analysis: Analysis, heading: str, verdict: Verdict) -> dict[str, Any]:
    answered = answers(analysis, verdict)
    return {
        "heading": heading,
        "title": wording.TITLES[verdict.outcome],
        "figure": wording.figure(verdict),
        "explanation": wording.explanation(verdict, analysis),
        "answers": [
            f"{questions(analysis)[name].title}: {wording.brief(answer)}"
            for name, answer in answered.items()
            if len(answered) > 1
        ],
        "colour": OUTCOME_COLOURS[verdict.outcome],
    }


def _limits(state: State) -> list[str]:
    analysis, verdict = state.analysis, state.default_verdict
    limits = [wording.MEANINGS[verdict.outcome], *state.history_notes, *wording.caveats(analysis, verdict)]
    limits.append(wording.not_examined(analysis))
    if verdict.log10_lr is not None:
        limits += analysis.calibrations[verdict.question].error_rates[-1:]  # The last one sums the others up.
    return [*dict.fromkeys(limits), "This report claims no compliance with any forensic standard."]


def _thresholds(state: State) -> str:
    """Those that the verdict was made with, which in an older case need not be today's."""
    no_signs_at, signs_at = state.default_origin.thresholds
    return (
        f"The verdict is “signs of manipulation” from {signed(signs_at)} upwards, and can be “no signs found” only "
        f"from {signed(no_signs_at)} downwards. It follows the most suspect person or stretch, and is lowered for the "
        "time taken by the others, which gave further chances of a false alarm."
    )


def _versions(state: State) -> list[tuple[str, str]]:
    """Which release, rules, models and calibrations made the evidence and each verdict."""
    analysis = state.analysis
    origins = {"Default verdict": state.default_origin}
    if state.settings != Settings():
        origins["Examiner's verdict"] = state.origin
    digests = {
        f"Calibration, {question}": hashlib.sha256(json.dumps(asdict(each), sort_keys=True).encode()).hexdigest()
        for question, each in analysis.calibrations.items()
    }
    return [
        ("Evidence", f"Measured by Framewitness {analysis.program}, at {analysis.options.depth} depth"),
        *((name, f"Made by Framewitness {each.release}, under rules {each.rules}") for name, each in origins.items()),
        ("This report", f"Written by Framewitness {__version__}"),
        *((f"Model “{name}”", digest) for name, digest in counted_models(analysis).items()),
        *(
            (
                f"Model “{name}”, not counted",
                analysis.uncalibrated_models.get(name, "Its hash was not recorded."),
            )
            for name in analysis.options.uncalibrated
        ),
        *digests.items(),
    ]
