"""A file for the Import button of Canvas's gradebook.

To Canvas an empty cell means "remove the mark", so a student who has none to upload either keeps
the cell that the gradebook had, or has no row.
"""

import re

from grader.errors import BadInput
from grader.export.gradebook import Account, factor, find_column, mark_text, ready
from grader.export.results import Results
from grader.intake.listing import Listing, Person
from grader.intake.table import csv_text
from grader.marks.cells import as_text, read_number

_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")


def canvas_csv(
    results: Results, gradebook: Listing | None, column: str, scale: bool, account: Account
) -> str:
    heading, at, most = column or results.title, None, None
    rows = {}
    if gradebook:
        at, most = _assignment(gradebook, heading)
        heading = gradebook.table.headings[at]
        rows = {person.row: _row(person, person.cells[at]) for person in gradebook.people}
    times = factor(results, most, scale)
    for number, (person, graded) in enumerate(ready(results, gradebook, account)):
        old = "" if at is None else person.cells[at]
        if old.strip().upper() == "EX":
            account.leave(graded.student.id, "excused in Canvas")
        elif not person.keys.keys() & {"canvas", "sid", "id", "username"}:
            account.leave(graded.student.id, "has no id that Canvas knows; add --gradebook")
        else:
            mark = account.enter(person, mark_text(graded, times), old)
            rows[person.row if gradebook else number] = _row(person, mark)
    head = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", as_text(heading)]
    possible = ["Points Possible", "", "", "", "", f"{most or results.max_score:g}"]
    return csv_text([head, possible, *rows.values()])


def _assignment(gradebook: Listing, wanted: str) -> tuple[int, float | None]:
    if not any("canvas" in person.keys for person in gradebook.people):
        raise BadInput(f"{gradebook.path} is not Canvas's gradebook. Get it from Grades > Export.")
    found = enumerate(map(_ASSIGNMENT.fullmatch, gradebook.table.headings))
    at = find_column(gradebook, {at: title[1] for at, title in found if title}, wanted)
    possible = (row[at] for row in gradebook.table.rows if "Points Possible" in row[0])
    return at, read_number(next(possible, ""))


def _row(person: Person, mark: str) -> list[str]:
    keys = {"sid": person.keys.get("id", ""), **person.keys}
    kinds = ("name", "canvas", "sid", "username", "section")
    return [*(as_text(keys.get(kind, "")) for kind in kinds), mark]
