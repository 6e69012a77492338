"""Words that the analyst withdrew stay nowhere, and neither does a hash that a guess could be checked against."""

import json
import subprocess
from dataclasses import replace

import pytest

from case_files import FIXTURES, members
from framewitness import open_case
from framewitness.case import export, signing
from framewitness.case.file import save_case
from framewitness.case.log import first_break
from framewitness.case.model import Case
from framewitness.case.recovery import Autosave
from framewitness.case.verify import verify
from records_for_tests import analysis_of


def withdraw(case, words):
    case.annotate(1, words)
    case.undo()
    case.redo()
    case.undo()
    case.remove(case.annotate(2, words, 3, "box", (0, 0, 9, 9)))
    case.amend(replace(case.annotate(4, words), text="kept"))
    case.describe(number=words, examiner=words, conclusion=words)
    case.describe(number="", examiner="kept", conclusion="kept")
    return case


def everything_written(case, folder):
    """The text of a signed save, an autosave and the JSON and CSV exports."""
    autosave = Autosave()
    autosave.write(case)
    saved = save_case(case, folder / "a.fwcase", key=signing.create_key(folder / "key.pem"))
    assert not verify(saved, signer=open_case(saved).signer).altered and not verify(autosave.path).altered
    export.write_json(case, folder / "a.json")
    export.write_csv(case, folder / "a.csv")
    files = [*members(saved).values(), *members(autosave.path).values()]
    return b"".join([*files, (folder / "a.json").read_bytes(), (folder / "a.csv").read_bytes()]).decode("latin-1")


def test_a_new_log_does_not_depend_on_the_words_at_all(tmp_path):
    first, second = (withdraw(Case(analysis_of(), None), words) for words in ("WITHDRAWN source", "another name"))
    assert [(entry.action, entry.detail) for entry in first.log] == [(e.action, e.detail) for e in second.log]
    assert "Remove the box on frames 2-3" in [entry.words for entry in first.log]
    assert "WITHDRAWN" not in everything_written(first, tmp_path)


@pytest.fixture
def old_log():
    return json.loads(members(FIXTURES / "format-1-people.fwcase")["log.json"])


def test_an_older_case_gives_away_neither_the_words_nor_their_hashes(old_log, tmp_path):
    case = open_case(FIXTURES / "format-1-people.fwcase")
    assert [(entry.time, entry.action) for entry in case.log] == [(e["time"], e["action"]) for e in old_log]
    assert case.log[4].words == "Undo: Add the note on frame 5 [words withdrawn]" and not first_break(case.log)
    export.write_report(case, tmp_path / "a.pdf")
    report = subprocess.run(["pdftotext", tmp_path / "a.pdf", "-"], capture_output=True, check=True).stdout.decode()
    written = report + everything_written(case, tmp_path)
    assert "WITHDRAWN" not in written and "A source confirms the date." in report
    first = next(number for number, entry in enumerate(old_log) if "WITHDRAWN" in entry["detail"])
    assert [entry["hash"][:12] in written for entry in old_log] == [number < first for number in range(len(old_log))]


def test_words_withdrawn_from_an_older_case_today_leave_its_log(tmp_path):
    case = open_case(FIXTURES / "format-1-people.fwcase")
    case.remove(case.state.annotations[-1])
    case.describe(examiner="")
    written = everything_written(case, tmp_path)
    assert "A source confirms" not in written and "Desk 2" not in written and "The jaw line" in written
