"""Verdicts in plain words, the same in the window, on the command line and in the report."""

from framewitness.fusion.verdict import has_skill
from framewitness.modalities import MODALITIES
from framewitness.records import Analysis, Calibration, Options, Outcome, Settings, Verdict

TITLES = {
    Outcome.SIGNS: "Signs of manipulation",
    Outcome.NO_SIGNS: "No signs found",
    Outcome.INCONCLUSIVE: "Inconclusive",
    Outcome.NOT_ASSESSED: "Could not assess",
}
NOT_EXAMINED = "Not examined: the voice, recutting, context, and scenes without a face."
WEIGHTS_TERMS = (
    "The detectors were trained on public research data (FaceForensics++, UADFV, DFDC and others), whose terms allow "
    "research and non-commercial use only. The weights inherit those terms."
)


def timecode(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    hours = f"{minutes // 60}:" if minutes >= 60 else ""
    return f"{hours}{minutes % 60:02d}:{milliseconds / 1000:06.3f}"


def as_sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def signed(log10_lr: float) -> str:
    return f"{round(log10_lr, 2) + 0.0:+.2f}".replace("-", "−")


def strength(log10_lr: float) -> str:
    size = abs(log10_lr)
    return "no useful" if size < 0.5 else "weak" if size < 1 else "moderate" if size <= 2 else "strong"


def figure(verdict: Verdict) -> str:
    if verdict.log10_lr is None:
        return ""
    return f"log10 LR {signed(verdict.log10_lr)}{'' if verdict.calibrated else ', uncalibrated'}"


def brief(verdict: Verdict) -> str:
    if verdict.log10_lr is None:
        return TITLES[verdict.outcome]
    return f"{TITLES[verdict.outcome]} ({figure(verdict)})"


def explanation(verdict: Verdict) -> str:
    if verdict.log10_lr is None:
        return as_sentence(verdict.reason or "nothing could be measured")
    face = f"the face of Person {verdict.person}" if len(verdict.people) > 1 else "the face"
    if abs(verdict.log10_lr) < 0.5:
        return f"The measurements of {face} give no useful support either way."
    times = float(f"{10 ** abs(verdict.log10_lr):.2g}")
    likelier, other = ("a manipulated", "an unaltered") if verdict.log10_lr > 0 else ("an unaltered", "a manipulated")
    text = (
        f"The measurements of {face} are about {times:.0f} times likelier for {likelier} face than for {other} one: "
        f"{strength(verdict.log10_lr)} support"
    )
    return f"{text}, not enough for a finding." if verdict.outcome == Outcome.INCONCLUSIVE else f"{text}."


def model_caveats(options: Options) -> list[str]:
    notes = {
        "Shown but not counted, because not calibrated: {}.": options.uncalibrated,
        "The authors of {} say that their weights are not for forensic use.": options.not_forensic,
    }
    return [note.format(", ".join(models)) for note, models in notes.items() if models]


def caveats(analysis: Analysis, verdict: Verdict) -> list[str]:
    """What a reader must know about this verdict on this file."""
    notes, options, times = [], analysis.options, analysis.times
    if not analysis.complete:
        notes.append(f"Provisional: the analysis has reached frame {analysis.reached:,} of {len(times):,}.")
    if analysis.damage:
        notes.append(analysis.damage)
    if options.span:
        notes.append(f"Only frames {options.span[0]} to {options.span[1]} were analysed, at the analyst's choice.")
    if options.region:
        notes.append("Only part of the picture was analysed, at the analyst's choice.")
    if options.depth == "quick":
        notes.append("A quick analysis samples the video and can miss a short manipulated stretch.")
    notes += model_caveats(options)
    if options.seeds or analysis.regroupings:
        notes.append("The analyst corrected the face tracks.")
    if verdict.segments and verdict.outcome != Outcome.SIGNS:
        top = verdict.segments[0]
        notes.append(
            f"Look at Person {top.person} from {timecode(top.start)} to {timecode(top.end)}: that stretch is flagged, "
            "though not strongly enough for a finding."
        )
    person = analysis.person(verdict.person or 0)
    if person and person.evidence["spatial"].features.get("softness", 0) > 0.4:
        notes.append("The face is soft or heavily compressed, which makes the detectors less reliable.")
    if person and person.evidence["spatial"].features.get("integrity", 1) < 0.7:
        notes.append("Many frames are black, frozen or smeared, and were given less weight.")
    skipped = sum(person.log10_lr is None for person in verdict.people.values())
    if skipped and verdict.log10_lr is not None:
        notes.append(f"{skipped} of the {len(verdict.people)} people could not be assessed.")
    if verdict.outcome == Outcome.NO_SIGNS:
        notes.append(NOT_EXAMINED)
    return notes


def trust(calibration: Calibration, modality: str) -> str:
    """How far a modality can be relied on, as measured."""
    skill = calibration.skill[modality]
    if skill.auc is None:
        return "No weight: too few clips to calibrate it."
    if not has_skill(calibration, modality):
        return f"No weight: no reliable skill (AUC {skill.auc:.2f})."
    return f"Ranks a fake above a real clip {skill.auc:.0%} of the time."


def choices(settings: Settings) -> list[str]:
    """How the analyst's verdict differs from the default one."""
    return [
        *(f"{MODALITIES[name].title} switched off" for name in settings.off),
        *(f"{MODALITIES[name].title} weighted ×{weight:g}" for name, weight in settings.weights.items()),
        *(f"Person {person} excluded" for person in settings.excluded),
    ]
