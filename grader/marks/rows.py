"""Finds the sheet's headings, and whose each row is."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.errors import BadInput
from grader.intake.model import Student
from grader.intake.people import plain_id
from grader.intake.table import Table, parse_table
from grader.marks import fingerprints
from grader.marks.columns import FINGERPRINT, FORMAT, STUDENT, bracketed_number, key_of

_OURS = re.compile(r"\S+/\S+|\S+ (points|comment|file)|deduction|comment|fingerprint")


def parse_sheet(path: Path, data: bytes) -> Table:
    if not data.removeprefix(b"\xef\xbb\xbf").strip():
        return Table([], [], [])
    table = parse_table(path, data, _known, 'a column "student", and the columns of marks')
    keys = [key_of(heading) for heading in table.headings]
    at = keys.index(FINGERPRINT.key) if FINGERPRINT.key in keys else None
    if at is not None and (bracketed_number(table.headings[at]) or FORMAT) > FORMAT:
        raise BadInput(f"{path} was written by a later release of the grader. Upgrade to read it.")
    for number, row in table.numbered():
        records = [n for n, cell in enumerate(row) if fingerprints.FORM.fullmatch(cell.strip())]
        moved = bool(records) and at is not None
        if at not in records and (moved or any(map(str.strip, row[len(keys) :]))):
            raise BadInput(
                f"{path}, row {number}: the cells do not line up with the headings. A cell was "
                f'inserted or deleted, or one that holds "{table.separator}" lacks quotation marks.'
            )
    return table


def _known(row: list[str]) -> int:
    keys = [key_of(cell) for cell in row]
    return sum(bool(_OURS.fullmatch(key)) for key in keys) if STUDENT.key in keys else 0


def owned_rows(
    table: Table, students: Sequence[Student]
) -> Iterator[tuple[int, list[str], str, str | None]]:
    """Each row with its number, the student as written there, and the id of the one meant."""
    keys = [key_of(heading) for heading in table.headings]
    rows = [
        (number, row, row[keys.index(STUDENT.key)].strip().removeprefix("'"))
        for number, row in table.numbered()
    ]
    ids = {student.id.casefold(): student.id for student in students}
    listed = {ids.get(written.casefold()) for _, _, written in rows}
    aliases = [(alias, s.id) for s in students for alias in _aliases(s, s.id not in listed)]
    counts = Counter(alias for alias, _ in aliases)
    others = {alias: student for alias, student in aliases if counts[alias] == 1}
    for number, row, written in rows:
        found = ids.get(written.casefold()) or others.get(plain_id(written))
        yield number, row, written, found or others.get("-" + written.rpartition("-")[2])


def _aliases(student: Student, rowless: bool) -> set[str]:
    """What a spreadsheet or a TA may write for the id; and its end, which outlasts a new name."""
    typed = (student.keys.get(key, "") for key in ("sid", "id", "username", "email"))
    found = {plain_id(text) for text in (student.id, *typed) if text}
    numbers = (student.keys.get(key) for key in ("canvas", "moodle", "brightspace"))
    return found | {f"-{n}" for n in numbers if rowless and student.id.endswith(f"-{n}")}
