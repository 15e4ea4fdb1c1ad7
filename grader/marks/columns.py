"""The columns of the marks sheet. They are found by heading, so the TA may move or add any."""

import re
from dataclasses import dataclass
from typing import Literal

from grader.assignment.model import Assignment, Problem, RubricItem, WrittenProblem
from grader.marks.cells import read_number

FORMAT = 1
WHOLE = "(total)"
"""Stands for the submission as a whole, where a problem's id would."""


@dataclass(frozen=True)
class Column:
    heading: str
    holds: Literal["record", "points", "comment", "file"] = "record"
    problem: str = ""
    item: str = ""
    most: float = 0

    @property
    def key(self) -> str:
        return key_of(self.heading)


STUDENT = Column("student")
NAME = Column("name")
HANDED_IN = Column("handed in")
CHANGED = Column("changed")
FINGERPRINT = Column(f"fingerprint (format {FORMAT} - do not edit)")


def columns_of(assignment: Assignment) -> list[Column]:
    """In the order of marking: what is filled in for everyone comes first."""
    written = [problem for problem in assignment.problems if isinstance(problem, WrittenProblem)]
    columns = [STUDENT, NAME, HANDED_IN, CHANGED]
    for part in written:
        columns += [
            Column(item_heading(part, item), "points", part.id, item.id, item.points)
            for item in part.rubric
        ]
        columns += _points_and_comment(part)
    columns += [
        Column("deduction", "points", WHOLE, most=assignment.points),
        Column("comment", "comment", WHOLE),
    ]
    for problem in assignment.problems:
        if not isinstance(problem, WrittenProblem):
            columns += _points_and_comment(problem)
    columns += [Column(f"{p.id} file", "file", p.id) for p in assignment.problems]
    return [*columns, FINGERPRINT]


def item_heading(problem: Problem, item: RubricItem) -> str:
    return f"{problem.id}/{item.id} ({item.points:g})"


def _points_and_comment(problem: Problem) -> list[Column]:
    heading = f"{problem.id} points ({problem.points:g})"
    return [
        Column(heading, "points", problem.id, most=problem.points),
        Column(f"{problem.id} comment", "comment", problem.id),
    ]


def key_of(heading: str) -> str:
    """A heading without its brackets, letter case or extra spaces."""
    return " ".join(re.split("[(（]", heading)[0].casefold().split())


def bracketed_number(heading: str) -> float | None:
    """The most points that a heading names, or the sheet's format."""
    found = re.search(r"[(（](?:format )?([\d.,]+)", heading, re.IGNORECASE)
    return read_number(found[1]) if found else None
