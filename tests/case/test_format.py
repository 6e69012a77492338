"""Cases outlive the code that made them: old formats, changed rules, and content from later releases."""

import json
from dataclasses import replace

import numpy as np
import pytest

from case_files import FIXTURES, contents, edited, members, plain, rewrite
from framewitness import FramewitnessError, __version__, open_case
from framewitness.case import export
from framewitness.case.file import save_case
from framewitness.case.format import pack_analysis, unpack_analysis
from framewitness.case.model import Case
from framewitness.case.state import VerdictOrigin
from framewitness.case.verify import differences, verify
from framewitness.fusion import subject
from framewitness.fusion.verdict import judge
from framewitness.records import Evidence, Finding, Fit, Omission, Outcome, Regrouping, Skill, Stretch
from records_for_tests import CALIBRATION, analysis_of, person_of

NAMES = "format-1", "format-1-people", "format-2"
VERDICT_KEYS = "outcome", "log10_lr", "reason", "calibrated", "person"


def numbers(summary):
    """What a JSON export says of the verdicts, without the wording."""
    verdicts = [summary["verdict"], summary["default_verdict"], *(person["verdict"] for person in summary["people"])]
    return (
        [[verdict[key] for key in VERDICT_KEYS] for verdict in verdicts],
        [[person[key] for key in ("id", "frames", "box", "segments")] for person in summary["people"]],
        [
            [modality[key] for key in ("status", "enabled", "contribution", "features")]
            for person in summary["people"]
            for modality in map(person["modalities"].get, ("spatial", "temporal", "spectrum", "pulse", "sync"))
        ],
    )


@pytest.fixture
def other_rules(monkeypatch):
    """From here on, every ratio above 0.1 is a finding."""
    return lambda: monkeypatch.setattr(subject, "SIGNS_AT", 0.1)


@pytest.mark.parametrize("name", NAMES)
def test_a_fixture_opens_with_its_recorded_numbers_whatever_the_rules(name, other_rules, tmp_path):
    other_rules()
    path, expected = FIXTURES / f"{name}.fwcase", json.loads((FIXTURES / f"{name}.json").read_text("utf-8"))
    case, result = open_case(path), verify(path)
    assert numbers(case.summary()) == numbers(expected) and len(case.log) == len(expected["log"])
    assert [note.text for note in case.state.annotations] == [note["text"] for note in expected["annotations"]]
    assert case.pictures and case.analysis.calibration.models == expected["models"]
    assert not result.altered and case.signer in result.proved[-1]
    assert (case.embedded is not None, len(case.analysis.people)) == ((False, 1) if name == "format-1" else (True, 3))

    again = open_case(save_case(case, tmp_path / "a.fwcase"))
    assert contents(again) == contents(case) and again.state.origin == case.state.origin != VerdictOrigin.today()
    assert not verify(tmp_path / "a.fwcase").altered


def test_an_older_case_with_nothing_withdrawn_keeps_its_log_to_the_letter():
    expected = json.loads((FIXTURES / "format-1.json").read_text("utf-8"))
    assert plain(open_case(FIXTURES / "format-1.fwcase").log) == expected["log"]


def test_changed_rules_neither_flip_a_verdict_nor_fail_it(other_rules, tmp_path):
    case = Case(replace(analysis_of(person_of(1, spatial=np.full(50, 0.3))), program=__version__), None)
    path = save_case(case, tmp_path / "a.fwcase")
    assert case.verdict.outcome == Outcome.INCONCLUSIVE and not open_case(path).state.history_notes
    other_rules()
    result = verify(path)
    assert open_case(path).verdict == case.verdict and not result.altered
    assert "today's rules give Signs of manipulation" in result.unproved[0]


def test_switches_on_an_older_case_go_by_todays_rules_and_say_so(other_rules, tmp_path):
    other_rules()
    case = open_case(FIXTURES / "format-1.fwcase")
    recorded = case.verdict
    case.switch("spectrum", on=False)
    assert case.verdict == judge(case.analysis, case.state.settings) and case.verdict.outcome == Outcome.SIGNS
    assert (case.default_verdict.outcome, round(case.default_verdict.log10_lr, 2)) == (Outcome.INCONCLUSIVE, 0.6)
    default, analyst = case.state.history_notes
    assert "as Framewitness 0.1.0 recorded it" in default and "today's rules" in analyst
    assert {default, analyst} <= set(case.summary()["caveats"]) and "+0.91" in case.log[-1].detail
    reopened = open_case(save_case(case, tmp_path / "a.fwcase"))
    assert reopened.state.history_notes == [default, analyst] and reopened.verdict == case.verdict
    case.undo()
    assert case.verdict == recorded


def test_split_and_merge_use_the_models_that_ran():
    from framewitness.pipeline import regroup

    before = open_case(FIXTURES / "format-1.fwcase").analysis
    after = regroup(regroup(before, Regrouping("split", 1, 55)), Regrouping("merge", 1, 2))
    assert before.options.models == ("keen", "swift")
    stored, again = (each.people[0].evidence["spatial"].series["score"] for each in (before, after))
    assert again == pytest.approx(stored, abs=1e-3, nan_ok=True)
    assert judge(after).log10_lr == pytest.approx(judge(before).log10_lr, abs=1e-3)


def test_analysing_again_keeps_the_notes_and_logs_the_old_verdict():
    from framewitness import examine

    case = open_case(FIXTURES / "format-1-people.fwcase")
    before, old = case.state, case.default_verdict
    case.conclude(examine(case.video, depth="quick", cache=False).analysis)
    assert (case.state.annotations, case.state.details) == (before.annotations, before.details)
    assert "The verdict before, by Framewitness 0.2.1: Inconclusive (log10 LR +0.80)" in case.log[-1].detail
    assert case.state.origin == VerdictOrigin.today() and case.analysis.source.name == "people.mp4"
    case.undo()
    assert case.default_verdict is old


@pytest.fixture
def later_analysis():
    """With a question, two modalities, a kind of subject and a kind of finding that no release has."""
    person, scores = person_of(1, spatial=np.zeros(50)), np.full(4, 1.5, np.float32)
    person = replace(person, evidence={**person.evidence, "iris": Evidence(0.5, features={"glint": 2.0})})
    evidence = {"gait": Evidence(1.5, series={"score": scores})}
    fits, skill = {"gait": Fit({"gait": 1.0}, {"gait": 0.0})}, {"gait": Skill(0.9, 5, 5)}
    return replace(
        analysis_of(person),
        stretches=(Stretch(1, "body", "stride", np.arange(4) / 2, 2.0, evidence),),
        findings=(Finding("limp", 0.5, 1.0, "The stride halts.", ("a stone in the shoe",), "gait"),),
        omissions=(Omission("the feet are hidden", "body", "gait"),),
    ).with_calibration(replace(CALIBRATION, fits=fits, skill=skill), "body")


def test_unknown_questions_modalities_subjects_and_findings_open_and_show(later_analysis, tmp_path):
    made = Case(later_analysis, None)
    case = open_case(save_case(made, tmp_path / "a.fwcase"))
    assert contents(case) == contents(made) and not verify(tmp_path / "a.fwcase").altered
    summary = case.summary()
    assert summary["questions"]["body"]["outcome"] == summary["verdict"]["outcome"] == "signs_of_manipulation"
    assert summary["findings"][0]["kind"] == "limp" and {"iris", "gait"} <= summary["modalities"].keys()
    export.write_report(case, tmp_path / "a.pdf")
    case.switch("gait", on=False)
    assert open_case(save_case(case, tmp_path / "a.fwcase")).verdict.question == "face"
    assert plain(unpack_analysis(pack_analysis(later_analysis))) == plain(later_analysis)


def test_keys_from_a_later_release_survive_a_save(later_analysis, tmp_path):
    case = Case(later_analysis, None)
    case.annotate(1, "kept")
    path = save_case(case, tmp_path / "a.fwcase")

    def places(manifest):
        state = manifest["state"]
        analysis = state["analysis"]
        inner = analysis["subjects"][1], analysis["findings"][0], analysis["calibrations"]["body"]
        return state, analysis, *inner, state["details"], state["annotations"][0], manifest["verdicts"]["default"]

    rewrite(path, edited(members(path), lambda m: [place.update(later=[1]) for place in places(m)]), reseal=True)
    case = open_case(path)
    case.describe(number="7")
    case.annotate(2, "new")
    save_case(case, path)
    assert all(place["later"] == [1] for place in places(json.loads(members(path)["manifest.json"])))


def test_a_case_without_pictures_round_trips(later_analysis, tmp_path):
    source, nothing = replace(later_analysis.source, frames=0, width=0, height=0), np.zeros(0, int)
    case = Case(replace(later_analysis, source=source, times=nothing / 1, stamps=nothing, people=()), None)
    assert contents(open_case(save_case(case, tmp_path / "a.fwcase"))) == contents(case)


@pytest.mark.parametrize(
    ("failed", "status"), [("signingCredential.expired", "unreadable"), ("assertion.dataHash.mismatch", "altered")]
)
def test_an_older_case_repeats_no_claim_that_its_release_never_checked(failed, status, tmp_path):
    old = {
        "status": "altered",
        "summary": "altered after signing",
        "details": {"Signed by": "X", "Checks failed": failed},
    }
    files = edited(members(FIXTURES / "format-1.fwcase"), lambda m: m["state"]["analysis"]["provenance"].update(old))
    files = edited({**files, "seal.json": b'{"signature": null}'}, lambda m: m.update(signer=None))
    provenance = open_case(rewrite(tmp_path / "a.fwcase", files, reseal=True)).analysis.provenance
    assert provenance.status == status and ("altered" in provenance.summary) == (status == "altered")
    assert provenance.details == {"Claimed signer (not confirmed)": "X", "Checks failed": failed}


def test_a_rerun_by_another_release_is_never_called_an_alteration():
    stored, again = (analysis_of(person_of(1, spatial=np.full(50, score))) for score in (0.3, 1.3))
    assert differences(stored, again) and not differences(stored, replace(stored, program="9"))
    with pytest.raises(FramewitnessError, match="check it with Framewitness 0"):
        differences(stored, replace(again, program="9"))
