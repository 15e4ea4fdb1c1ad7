"""From the cells of one student's rows to their marks."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from grader.marks.cells import read_number, read_text
from grader.marks.columns import WHOLE, Column
from grader.marks.model import Entry, StaffMarks

# What a spreadsheet saves after it has taken "- no base case" for a formula.
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[?!]|#N/A|Err:\d+")


@dataclass(frozen=True)
class Cell:
    """One that the TA has filled in."""

    column: Column
    row: int
    text: str

    @property
    def place(self) -> str:
        return f'row {self.row}, "{self.column.heading}"'

    @property
    def entry(self) -> Entry:
        text = read_text(self.text)
        if _SPREADSHEET_ERROR.fullmatch(text):
            return self._fault("is a spreadsheet's error; type it again, not starting with = + -")
        if self.column.holds != "points":
            return Entry(comment=text)
        number, comment = re.split(r"[:：](?!\d\d(?::|$))|\Z", text, maxsplit=1)
        points = read_number(number)
        if points is None:
            return self._fault("is not a number of points, such as 1.5 or 1: a comment")
        if not 0 <= points <= self.column.most:
            off = ", to be taken off the total" if self.column.problem == WHOLE else ""
            return self._fault(f"is out of range: give 0 to {self.column.most:g} points{off}")
        return Entry(points, comment.strip())

    def _fault(self, what: str) -> Entry:
        return Entry(fault=f'{self.place}: "{self.text.strip()[:60]}" {what}.')


def staff_marks(cells: Sequence[Cell], stale: Collection[str]) -> StaffMarks:
    """`stale` names the problems whose work has changed."""
    by_part: dict[tuple[str, str], list[Cell]] = {}
    for cell in cells:
        by_part.setdefault((cell.column.problem, cell.column.item), []).append(cell)
    entries = {part: replace(_merge(own), stale=part[0] in stale) for part, own in by_part.items()}
    problems = {problem: entry for (problem, item), entry in entries.items() if not item}
    deduction = problems.pop(WHOLE, Entry())
    files = {c.column.problem: c.entry.comment for c in cells if c.column.holds == "file"}
    return StaffMarks(
        {part: e for part, e in entries.items() if part[1]}, problems, deduction, files
    )


def _merge(cells: Sequence[Cell]) -> Entry:
    """Two rows for one student are one row, as long as they agree."""
    read = [(cell, cell.entry) for cell in cells]
    comments = [entry.comment for cell, entry in read if cell.column.holds != "file"]
    faults = [entry.fault for _, entry in read if entry.fault]
    points = {entry.points: cell for cell, entry in read if entry.points is not None}
    files = {entry.comment: cell for cell, entry in read if cell.column.holds == "file"}
    for rivals in (list(points.values()), list(files.values())):
        if len(rivals) > 1:
            said = " but ".join(f"{cell.place} has {cell.text.strip()[:60]}" for cell in rivals)
            faults.append(f"{said}. Keep one.")
    return Entry(
        points=None if faults else next(iter(points), None),
        comment="\n".join(dict.fromkeys(filter(None, comments))),
        fault=" ".join(faults),
    )


def doubts(marks: StaffMarks, written: Mapping[str, int]) -> list[str]:
    """Points that count, but that the student could not account for.

    `written` has the number of rubric items of each written part.
    """
    found = []
    if marks.deduction.points and not marks.deduction.comment:
        found.append('the deduction has no reason; give one in "comment".')
    for problem, entry in marks.problems.items():
        if entry.points is None or entry.comment:
            continue
        items = [e.points for (p, _), e in marks.rubric.items() if p == problem]
        total = round(sum(points or 0 for points in items), 6)
        if problem not in written:
            found.append(f'"{problem} points" has no reason; give one in "{problem} comment".')
        elif total > entry.points or (len(items) == written[problem] and total != entry.points):
            found.append(
                f'"{problem} points" is {entry.points:g}, and counts, though its items add up to '
                f'{total:g}; empty it, or give a reason in "{problem} comment".'
            )
    return found
