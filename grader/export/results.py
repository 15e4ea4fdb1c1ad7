"""The marks in an output folder, and which of them are ready to upload."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.errors import BadInput
from grader.intake.model import NOTHING, Student
from grader.intake.table import read_bytes


@dataclass(frozen=True)
class Graded:
    student: Student
    score: float | None
    """None unless it may be uploaded."""
    held: str
    """Why it may not."""
    page: Path


@dataclass(frozen=True)
class Results:
    title: str
    max_score: float
    students: tuple[Graded, ...]
    sources: tuple[Path, ...]
    """The files that an export must not replace."""


def read_results(folder: Path, zeros: bool) -> Results:
    """`zeros` lets a student who handed in nothing have their 0."""
    path = folder / "results.json"
    if not path.is_file():
        raise BadInput(f"{path} is not there. Give the folder that `grader grade` wrote to.")
    try:
        record = json.loads(path.read_bytes())
        if record["format"] != 1:
            raise BadInput(f"{path} was written by a later release of the grader.")
        sheets = [Path(record["marks_sheet"])] if record["marks_sheet"] else []
        students = tuple(_graded(each, folder, zeros) for each in record["students"])
        results = Results(record["title"], float(record["max_score"]), students, (path, *sheets))
        for sheet in sheets:
            _check_fresh(sheet, record["marks_digest"])
    except (ValueError, KeyError, TypeError, AttributeError):
        raise BadInput(f"{path} is not as `grader grade` wrote it. Grade again.") from None
    return results


def _check_fresh(sheet: Path, digest: str) -> None:
    if not sheet.is_file():
        raise BadInput(
            f"The marks sheet, {sheet}, is gone, so the results cannot be checked against it. "
            "Put it back, or grade again with --marks."
        )
    if hashlib.sha256(read_bytes(sheet)).hexdigest() != digest:
        raise BadInput(
            f"The marks sheet, {sheet}, has changed since the class was graded. "
            "Run `grader grade` again, and then export."
        )


def _graded(record: Any, folder: Path, zeros: bool) -> Graded:
    problems = record["problems"]
    waiting = {
        "needs review": [p for p, own in problems.items() if own["status"] == "needs_review"],
        "unmarked": [p for p, own in problems.items() if own["status"] == "unmarked"],
        "changed since it was marked": [p for p, own in problems.items() if own["stale"]]
        + (["the deduction"] if record.get("deduction_stale") else []),
    }
    held = "; ".join(f"{why}: {', '.join(parts)}" for why, parts in waiting.items() if parts)
    if not held and record["score"] is None:
        held = "the total cannot be worked out; see their row of the marks sheet"
    # They may have an extension, or be the teammate or author of work under another name.
    if not held and not zeros and not record["score"] and NOTHING in record["notes"]:
        held = "handed in nothing (--zeros uploads a 0)"
    student = Student(record["id"], record["name"], dict(record["keys"]))
    return Graded(student, None if held else float(record["score"]), held, folder / record["page"])
