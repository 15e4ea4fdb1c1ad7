import csv
import hashlib
import io
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignment.model import Assignment, ProgramProblem, RubricItem, WrittenProblem
from grader.errors import BadInput
from grader.intake.match import match_files
from grader.intake.model import Student, Submission
from grader.marks import place
from grader.marks.model import Entry, StaffMarks, Work
from grader.marks.sheet import read_choices, update_sheet
from tests.grader.intake.layouts import WANTED, write

RUBRIC = (RubricItem("base", 2, ""), RubricItem("step", 3, ""))
BASE, STEP, OVERRIDE = "proof/base (2)", "proof/step (3)", "squares points (10)"
FILES = {"squares.py": "program", "proof.pdf": "document"}


def student_of(id, name="", canvas=None):
    return Student(id, name, keys={"canvas": canvas} if canvas else {})


class Marking:
    """A class, and a TA who edits its sheet as a spreadsheet would."""

    def __init__(self, folder):
        self.folder, self.path, self.rubric = folder, folder / "marks.csv", RUBRIC
        self.files = {("ada", "Ada"): dict(FILES), ("007", "=1+1"): dict(FILES)}
        self.adas = self.files["ada", "Ada"]

    def grade(self):
        squares = ProgramProblem(id="squares", points=10, groups=())
        proof = WrittenProblem(id="proof", points=5, rubric=self.rubric)
        students = [student_of(*each) for each in self.files]
        choices, work = read_choices(self.path, students), []
        for student, files in zip(students, self.files.values(), strict=True):
            own = write(self.folder / student.id, files)
            submission = Submission(student, {name: own / name for name in files})
            matches = match_files(submission, WANTED[::3], choices.get(student.id, {}))
            work.append(Work(submission, matches))
        self.matches = work[0].matches
        return update_sheet(self.path, Assignment("hw", "HW", (squares, proof)), work)

    def rows(self):
        return list(csv.DictReader(io.StringIO(self.path.read_bytes().decode("utf-8-sig"), "")))

    def save(self, rows, **dialect):
        with self.path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]), **dialect)
            writer.writeheader()
            writer.writerows(rows)

    def enter(self, cells, row=0):
        rows = self.rows()
        rows[row] |= cells
        self.save(rows)


@pytest.fixture
def ta(tmp_path):
    marking = Marking(tmp_path)
    marking.grade()
    return marking


def test_a_new_sheet_has_a_row_each_with_ids_and_names_kept_as_text(ta):
    assert [(row["student"], row["name"]) for row in ta.rows()] == [
        ("ada", "Ada"),
        ("'007", "'=1+1"),
    ]
    assert ta.grade().marks == {"ada": StaffMarks(), "007": StaffMarks()}


def test_marks_typed_in_full_width_characters_are_read(ta):
    ta.enter({BASE: "１．５： thin"})
    ta.path.write_bytes(ta.path.read_bytes().replace(b"base (2)", "base（2）".encode()))
    assert ta.grade().marks["ada"].rubric == {("proof", "base"): Entry(1.5, "thin")}


def test_marks_are_read_and_the_sheet_is_left_as_the_ta_saved_it(ta):
    ta.enter({BASE: "1,5", STEP: "2: no case n = 1", "deduction": "1", "comment": "A day late"})
    saved = ta.path.read_bytes()
    sheet = ta.grade()
    assert sheet.marks["ada"] == StaffMarks(
        {("proof", "base"): Entry(1.5), ("proof", "step"): Entry(2, "no case n = 1")},
        deduction=Entry(1, "A day late"),
    )
    assert (ta.path.read_bytes(), sheet.notices) == (saved, ())
    assert sheet.digest == hashlib.sha256(saved).hexdigest()


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("above", ["", "\ufeff", "Table 1\r\n\r\n", "sep=;\n"])
def test_the_sheet_is_read_as_spreadsheets_save_it(ta, separator, above):
    ada, bond = ({key.upper(): row[key] for key in reversed(row)} for row in ta.rows())
    ta.save([bond | {"STUDENT": "7", BASE.upper(): " 0,50 "}, {}, ada], delimiter=separator)
    ta.path.write_bytes(above.encode() + ta.path.read_bytes())
    sheet = ta.grade()
    assert (sheet.marks["007"].rubric, sheet.notices) == ({("proof", "base"): Entry(0.5)}, ())


@pytest.mark.parametrize("typed", ["3", "-1", "1/2", "01-Feb", "1:30", "nan", "50%", "#NAME?", "?"])
def test_unusable_points_are_named_with_their_row_and_give_no_mark(ta, typed):
    ta.enter({BASE: typed}, row=1)
    sheet = ta.grade()
    entry = sheet.marks["007"].rubric["proof", "base"]
    assert entry.points is None
    assert entry.fault.startswith(f'row 3, "{BASE}": "{typed}"')
    assert entry.fault in sheet.notices[0]


@pytest.mark.parametrize(
    ("cells", "notice"),
    [
        ({"deduction": "2"}, "row 2 (ada): the deduction has no reason"),
        ({OVERRIDE: "2"}, 'row 2 (ada): "squares points" has no reason'),
        ({BASE: "2", STEP: "3", "proof points (5)": "4"}, "its items add up to 5"),
        ({"student": "adda", BASE: "2"}, 'row 2: no student in this class is called "adda"'),
        ({"deducton": "2"}, 'row 2: the column "deducton" is not part of this assignment'),
    ],
)
def test_what_looks_like_a_slip_is_pointed_out(ta, cells, notice):
    ta.enter(cells)
    assert notice in ta.grade().notices[0]


def test_duplicate_rows_are_named_and_count_only_where_they_agree(ta):
    ada, bond = ta.rows()
    ta.save([ada | {BASE: "2", STEP: "1"}, bond, ada | {BASE: "2.0", STEP: "3"}])
    sheet = ta.grade()
    assert "rows 2 and 4: ada is listed more than once" in sheet.notices[0]
    assert [entry.points for entry in sheet.marks["ada"].rubric.values()] == [2, None]


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.text(st.sampled_from("aé李 ,;\t\"'=\n1"), max_size=12))
def test_no_cell_is_lost_when_students_and_rubric_items_come_and_go(tmp_path_factory, text):
    ta = Marking(tmp_path_factory.mktemp("class"))
    ta.grade()
    rows = ta.rows()
    ta.save([row | {BASE: "2", "proof comment": text, "# mine": text, "name": "N"} for row in rows])
    before = ta.rows()
    ta.files = {("ada",): FILES, ("new",): FILES}
    ta.rubric = (RubricItem("claim", 2, ""), RUBRIC[1])
    ta.grade()
    *after, new = ta.rows()
    assert [{key: row[key] for key in before[0]} for row in after] == before
    assert (new["student"], new["proof/claim (2)"]) == ("new", "")


def test_points_entered_under_another_maximum_are_pointed_out(ta):
    ta.enter({BASE: "2"})
    ta.rubric = (RubricItem("base", 4, ""), RubricItem("step", 1, ""))
    assert f'column "{BASE}": this is now out of 4' in ta.grade().notices[0]
    assert "proof/step (1)" in ta.rows()[0]


def stale(sheet):
    marks = sheet.marks["ada"]
    entries = {**marks.rubric, **marks.problems, "deduction": marks.deduction}
    return [part for part, entry in entries.items() if entry.stale]


@pytest.mark.parametrize("answer", [{"changed": ""}, {"changed": "seen"}, {BASE: "1"}])
def test_a_mark_on_changed_work_is_flagged_until_the_ta_answers(ta, answer):
    ta.enter({BASE: "2", OVERRIDE: "9: read by eye"})
    ta.grade()
    ta.adas["proof.pdf"] = "rewritten"
    assert stale(ta.grade()) == stale(ta.grade()) == [("proof", "base")]
    assert ta.rows()[0]["changed"] == "proof"
    ta.enter(answer)
    assert stale(ta.grade()) == stale(ta.grade()) == []
    ta.adas["proof.pdf"] = "rewritten again"
    assert stale(ta.grade()) == [("proof", "base")]


def test_the_flag_goes_if_the_marked_work_comes_back_under_any_name(ta):
    ta.enter({BASE: "2"})
    ta.adas["proof.pdf"] = "rewritten"
    assert stale(ta.grade())
    del ta.adas["proof.pdf"]
    ta.adas["proof-1.pdf"] = "document"
    assert not stale(ta.grade())
    assert ta.rows()[0]["changed"] == ""


def test_saving_an_old_copy_over_the_sheet_does_not_clear_a_flag(ta):
    ta.enter({BASE: "2"})
    still_open = ta.rows()
    ta.adas["proof.pdf"] = "rewritten"
    ta.grade()
    ta.save(still_open)
    assert stale(ta.grade())


def test_work_that_changes_before_it_is_marked_is_not_flagged(ta):
    ta.adas["proof.pdf"] = "rewritten"
    ta.grade()
    ta.enter({BASE: "2"})
    assert not stale(ta.grade())


def test_a_choice_is_remembered_and_flagged_only_when_new_work_comes(ta):
    ta.adas["squares (1).py"] = "another"
    ta.grade()
    ta.enter({"squares file": "squares (1).py", OVERRIDE: "5: half"})
    assert not stale(ta.grade())
    assert ta.matches["squares"].files == ("squares (1).py",)
    ta.adas["squares (2).py"] = "a third"
    assert stale(ta.grade()) == ["squares"]


def test_marks_follow_a_student_whose_name_changes(ta):
    ta.files = {("quillada-41", "", "41"): FILES}
    ta.grade()
    ta.enter({BASE: "2"}, row=2)
    ta.files = {("reedada-41", "", "41"): FILES}
    assert ta.grade().marks["reedada-41"].rubric == {("proof", "base"): Entry(2)}


def test_a_save_in_the_middle_of_an_update_is_kept(ta, monkeypatch):
    replace_sheet = place.replace_sheet

    def save_first(*arguments):
        monkeypatch.undo()
        ta.enter({BASE: "2"})
        return replace_sheet(*arguments)

    monkeypatch.setattr(place, "replace_sheet", save_first)
    ta.files["new",] = FILES
    assert ta.grade().marks["ada"].rubric == {("proof", "base"): Entry(2)}
    assert [row[BASE] for row in ta.rows()] == ["2", "", ""]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"ada,Ada,,,", b"ada,Ada,,,1,5", "row 2: the cells do not line up"),
        (b"ada,Ada,", b'ada,"Ada,', "row 2: a quotation mark"),
        (b"Ada", b"Ad\xe1", "line 2: the text is not UTF-8"),
        (b"student", b"who", "no row of headings"),
        (b"format 1", b"format 2", "later release"),
    ],
)
def test_a_sheet_that_cannot_be_read_is_refused_and_left_alone(ta, old, new, message):
    broken = ta.path.read_bytes().replace(old, new)
    ta.path.write_bytes(broken)
    with pytest.raises(BadInput, match=message):
        ta.grade()
    assert ta.path.read_bytes() == broken


def test_marks_saved_as_a_workbook_are_noticed(ta):
    ta.path.with_suffix(".xlsx").touch()
    os.utime(ta.path, (0, 0))
    assert "marks.xlsx is newer" in ta.grade().notices[0]


def test_the_sheet_lives_beside_the_submissions_and_in_neither_folder(tmp_path):
    submissions, out = tmp_path / "class", tmp_path / "reports"
    assert place.sheet_path("hw", submissions, out) == tmp_path.resolve() / "hw-marks.csv"
    for folder in (submissions, out):
        with pytest.raises(BadInput, match="--marks"):
            place.sheet_path("hw", submissions, out, folder / "marks.csv")
