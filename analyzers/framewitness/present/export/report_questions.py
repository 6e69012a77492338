"""The report's section on one question: its subjects, their timelines, and each modality's evidence."""

from typing import Any

from framewitness.case.state import State
from framewitness.declaration import Analyzer
from framewitness.modalities import modalities, questions
from framewitness.present import wording
from framewitness.present.answers import ranked_subjects, verdict_on
from framewitness.present.charts import Chart, charts, ratio_chart
from framewitness.present.export.plots import TEXT_WIDTH_MM, chart_svg
from framewitness.present.export.report_pictures import picture
from framewitness.present.figures import signed, time_span
from framewitness.records import Evidence, Person, Subject, Verdict

# A long compilation may hold hundreds of each. These many fill about a page; the JSON export has them all.
MAX_SUBJECTS = 24
MAX_TIMELINES = 4
MAX_SEGMENTS = 20

TIMELINE_HEIGHT_MM = 40
CHART_HEIGHT_MM = 33
CHARTS_PER_ROW = 2


def question_section(state: State, answer: Verdict) -> dict[str, Any]:
    """`answer` is the question's verdict with the default settings."""
    analysis = state.analysis
    question, subjects = questions(analysis)[answer.question], ranked_subjects(analysis, answer)
    leader, labels = subjects[0] if subjects else None, {subject.id: subject.label for subject in subjects}
    timelines = [
        ratio_chart(analysis, subject, verdict)
        for subject in subjects[:MAX_TIMELINES]
        if (verdict := verdict_on(subject, answer)).log10_lr is not None
    ]
    return {
        "title": question.title,
        "asks": question.asks,
        "answer": wording.brief_with_reason(answer),
        "kind": question.kind.capitalize(),
        "subjects": [_subject_row(state, subject, answer) for subject in subjects[:MAX_SUBJECTS]],
        "more_subjects": _unlisted(len(subjects) - MAX_SUBJECTS, wording.plural(question.kind)),
        "timelines": _plots(timelines, 1, TIMELINE_HEIGHT_MM),
        "segments": [
            (
                labels[segment.subject],
                time_span(segment.start, segment.end),
                "" if segment.first is None else f"{segment.first}-{segment.last}",
                signed(segment.log10_lr),
            )
            for segment in answer.segments[:MAX_SEGMENTS]
        ],
        "more_segments": _unlisted(len(answer.segments) - MAX_SEGMENTS, "stretches"),
        "evidence_title": f"Evidence for {leader.label}" if leader else "Evidence",
        "modalities": [
            _modality(state, modality, leader, answer) for modality in modalities(analysis, question.name).values()
        ],
    }


def _unlisted(count: int, what: str) -> str:
    return f"Less suspect {what} that are not listed: {count}." if count > 0 else ""


def _subject_row(state: State, subject: Subject, answer: Verdict) -> dict[str, Any]:
    times, words = state.analysis.times_of(subject), wording.brief_with_reason(verdict_on(subject, answer))
    if isinstance(subject, Person):
        portrait, end = picture(subject.portrait, "png"), times[-1]
        words += ". Excluded by the examiner." if subject.id in state.settings.excluded else ""
    else:
        portrait, end = None, subject.end
    return {"portrait": portrait, "label": subject.label, "seen": time_span(times[0], end), "verdict": words}


def _plots(candidates: list[Chart], per_row: int, height_mm: float) -> list[dict[str, Any]]:
    """Charts of a single point, as a still picture gives, are left out."""
    drawn = [chart for chart in candidates if len(chart.curves[0].x) > 1]
    return [
        {
            "title": chart.title,
            "legend": [(curve.name, curve.colour) for curve in chart.curves if curve.name],
            "svg": chart_svg(chart, TEXT_WIDTH_MM / min(per_row, len(drawn)), height_mm),
        }
        for chart in drawn
    ]


def _modality(state: State, modality: Analyzer, subject: Subject | None, answer: Verdict) -> dict[str, Any]:
    name, analysis, settings = modality.name, state.analysis, state.settings
    evidence = subject.evidence_of(name) if subject else Evidence(reason=answer.reason)
    sentences = [modality.measures, wording.evidence_text(modality, evidence)]
    standing = []
    if name in answer.contributions:
        standing.append(f"contributes {signed(answer.contributions[name])} to the default log10 LR")
        sentences.append(wording.trust(analysis.calibrations.get(answer.question), name))
    if name in settings.off:
        standing.append("switched off by the examiner")
    elif name in settings.weights:
        standing.append(f"weighted ×{settings.weights[name]:g} by the examiner")
    return {
        "title": modality.title,
        "standing": "; ".join(standing),
        "text": " ".join(filter(None, sentences)),
        "plots": _plots(charts(analysis, subject, name) if subject else [], CHARTS_PER_ROW, CHART_HEIGHT_MM),
    }
