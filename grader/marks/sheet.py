"""Reads the marks sheet, and adds to it what the class and the assignment need.

The grader adds rows and columns, fills an empty name, and keeps its own words in `handed in`,
`changed` and `fingerprint`. It changes no other cell, and leaves a complete sheet untouched.
"""

import copy
import difflib
import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.assignment.model import Assignment, WrittenProblem
from grader.errors import BadInput
from grader.intake.model import Match, Student
from grader.intake.table import Table, csv_text
from grader.marks import place
from grader.marks.cells import as_id, as_text, read_text
from grader.marks.columns import (
    CHANGED,
    FINGERPRINT,
    HANDED_IN,
    NAME,
    STUDENT,
    Column,
    bracketed_number,
    columns_of,
    key_of,
)
from grader.marks.entries import Cell, doubts, staff_marks
from grader.marks.fingerprints import fingerprints, review
from grader.marks.model import Sheet, StaffMarks, Work
from grader.marks.rows import owned_rows, parse_sheet

_HANDED_IN = re.compile(r"((nothing|late|no document|on [\dT:+Z-]+)( - |$))*")


def read_choices(path: Path, students: Sequence[Student] = ()) -> dict[str, dict[str, str]]:
    """The files that the TA chose, by student and then by problem, its id in lower case."""
    table = parse_sheet(path, place.load(path))
    keys = [key_of(heading) for heading in table.headings]
    choices: dict[str, dict[str, str]] = {}
    for _, row, written, student in owned_rows(table, students):
        for key, cell in zip(keys, row, strict=False):
            if key.endswith(" file") and cell.strip():
                own = choices.setdefault(student or written, {})
                own[key.removesuffix(" file")] = read_text(cell)
    return choices


def update_sheet(path: Path, assignment: Assignment, work: Sequence[Work]) -> Sheet:
    written = {p.id: len(p.rubric) for p in assignment.problems if isinstance(p, WrittenProblem)}
    digests = {each.submission.student.id: fingerprints(each, written) for each in work}
    general = place.newer_workbooks(path)
    for _ in range(5):
        data = place.load(path)
        table = parse_sheet(path, data)
        before = copy.deepcopy(table)
        marks, notices = _Revision(table, columns_of(assignment), written).apply(work, digests)
        if table != before:
            # The byte order mark tells Excel that the text is UTF-8.
            text = csv_text([*table.above, table.headings, *table.rows], table.separator)
            new = text.encode("utf-8-sig")
            try:
                if not place.replace_sheet(path, data, new):
                    continue
                if data:
                    general.append(f"{path.name} was brought up to date. If it is open, reopen it.")
                data = new
            except OSError as error:
                general.append(
                    f"{path} could not be written: {error.strerror}. Close it if it is open, or "
                    "choose another place with --marks, and grade again."
                )
        said = (*(f"{path.name}, {notice}" for notice in notices), *general)
        return Sheet(marks, said, hashlib.sha256(data).hexdigest(), digests)
    raise BadInput(f"{path} keeps changing. Let the spreadsheet finish saving, and grade again.")


class _Revision:
    """One pass over the table, which is changed in place."""

    def __init__(self, table: Table, columns: list[Column], written: Mapping[str, int]) -> None:
        self.table, self.written = table, written
        self.notices: list[str] = []
        _add_columns(table, columns)
        by_key = {column.key: column for column in columns}
        self.columns = [by_key.get(key_of(heading)) for heading in table.headings]
        records = (STUDENT, NAME, HANDED_IN, CHANGED, FINGERPRINT)
        self.at = {column: self.columns.index(column) for column in records}

    def apply(
        self, work: Sequence[Work], digests: Mapping[str, Mapping[str, str]]
    ) -> tuple[dict[str, StaffMarks], list[str]]:
        self._check_headings()
        rows = self._rows([each.submission.student for each in work])
        marks = {}
        for each in work:
            student = each.submission.student.id
            cells, stale = [], []
            for number, row in rows[student].items():
                own = self._cells(number, row)
                cells += own
                self._describe(row, each)
                stale += self._flag(row, own, digests[student])
            marks[student] = staff_marks(cells, stale)
            self._report(student, list(rows[student]), marks[student], stale)
        return marks, self.notices

    def _check_headings(self) -> None:
        for at, column in enumerate(self.columns):
            heading = self.table.headings[at].strip()
            filled = next((n for n, row in self.table.numbered() if row[at].strip()), None)
            if column is None and filled and not heading.startswith("#"):
                self.notices.append(
                    f'row {filled}: the column "{heading}" is not part of this assignment, and '
                    "does not count. Start its heading with # if that is meant."
                )
            elif column and column.most and bracketed_number(heading) not in (None, column.most):
                if filled:
                    self.notices.append(
                        f'column "{heading}": this is now out of {column.most:g}. Check its '
                        "points, and then correct the heading."
                    )
                else:
                    self.table.headings[at] = column.heading

    def _rows(self, students: Sequence[Student]) -> dict[str, dict[int, list[str]]]:
        """Each student's rows by number. A student who has none is given one, at the end."""
        rows: dict[str, dict[int, list[str]]] = {student.id: {} for student in students}
        strangers = []
        for number, row, written, student in owned_rows(self.table, students):
            if student:
                rows[student][number] = row
            elif self._cells(number, row) or (written and not row[self.at[FINGERPRINT]]):
                strangers.append((number, written))
        for number, written in strangers:
            near = difflib.get_close_matches(written, rows, 1, 0.8) if len(strangers) < 30 else []
            hint = f' Did you mean "{near[0]}"?' if near else ""
            self.notices.append(
                f'row {number}: no student in this class is called "{written}", so the row does '
                f"not count.{hint}"
            )
        for student in (student for student, own in rows.items() if not own):
            row = [""] * len(self.columns)
            row[self.at[STUDENT]] = as_id(student)
            self.table.rows.append(row)
            rows[student][len(self.table.above) + 1 + len(self.table.rows)] = row
        return rows

    def _cells(self, number: int, row: list[str]) -> list[Cell]:
        return [
            Cell(column, number, text)
            for column, text in zip(self.columns, row, strict=False)
            if column and column.holds != "record" and text.strip()
        ]

    def _describe(self, row: list[str], work: Work) -> None:
        submission = work.submission
        row[self.at[NAME]] = row[self.at[NAME]] or as_text(submission.student.name)
        unwritten = self.written and all(work.matches.get(p) == Match() for p in self.written)
        facts = {
            "nothing": not submission.files and not submission.refused,
            "late": submission.late,
            "no document": unwritten and submission.files,
            f"on {submission.submitted}": submission.submitted,
        }
        if _HANDED_IN.fullmatch(row[self.at[HANDED_IN]]):
            row[self.at[HANDED_IN]] = " - ".join(fact for fact, holds in facts.items() if holds)

    def _flag(self, row: list[str], cells: list[Cell], now: Mapping[str, str]) -> list[str]:
        words = row[self.at[CHANGED]].removeprefix("'").split()
        flagged = [word for word in words if word in now]
        record, stale = review(row[self.at[FINGERPRINT]].strip(), now, cells, flagged)
        row[self.at[FINGERPRINT]] = record
        if stale != flagged:
            row[self.at[CHANGED]] = as_id(" ".join([*stale, *(w for w in words if w not in now)]))
        return stale

    def _report(self, student: str, rows: list[int], marks: StaffMarks, stale: list[str]) -> None:
        if len(rows) > 1:
            numbers = " and ".join(map(str, rows))
            self.notices.append(f"rows {numbers}: {student} is listed more than once. Merge them.")
        entries = (*marks.rubric.values(), *marks.problems.values(), marks.deduction)
        self.notices += [f"{entry.fault} ({student})" for entry in entries if entry.fault]
        said = doubts(marks, self.written)
        if stale:
            said.append(
                f"the work changed after it was marked: {', '.join(stale)}. Mark it again, or "
                'empty the "changed" cell to keep the marks.'
            )
        self.notices += [f"row {rows[0]} ({student}): {text}" for text in said]


def _add_columns(table: Table, columns: Sequence[Column]) -> None:
    """Puts each missing column after the one that it follows in a new sheet."""
    width = max(map(len, [table.headings, *table.rows]))
    for row in (table.headings, *table.rows):
        row += [""] * (width - len(row))
    at = -1
    for column in columns:
        keys = [key_of(heading) for heading in table.headings]
        if column.key in keys:
            at = keys.index(column.key)
            continue
        at += 1
        for row in table.rows:
            row.insert(at, column.heading if row == table.headings else "")
        table.headings.insert(at, column.heading)
