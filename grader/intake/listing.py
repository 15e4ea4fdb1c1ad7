"""Reads the people out of a roster, or out of any LMS's gradebook export."""

import re
from dataclasses import dataclass
from pathlib import Path

from grader.errors import BadInput
from grader.intake.names import squash
from grader.intake.people import Keys
from grader.intake.table import Table, parse_table, read_bytes
from grader.intake.tree import legible

_HEADINGS = {
    "name": "name, full name, student, student name, vollständiger name, nom complet, "
    "nombre completo, nome completo, volledige naam",
    "first": "first name, first, given name, forename, vorname, prénom, nombre, voornaam",
    "last": "last name, last, surname, family name, nachname, nom de famille, apellido(s), "
    "apellidos, achternaam",
    "id": "id, identifier, user id, uid",
    "sid": "sid, student id, student number, student no, id number, sis user id, org defined id, "
    "matrikelnummer, id-nummer",
    "username": "username, login, login id, sis login id, netid, anmeldename",
    "email": "email, email address, mail, e-mail-adresse, adresse de courriel, "
    "dirección de correo, e-mailadres",
    "canvas": "canvas id, canvas user id",
    "folder": "submission, folder, repo, repository, github, github username",
    "team": "team, team name, group, group name, gruppe, groupe, grupo, gruppo, groep",
    "section": "section",
    "role": "role",
    "status": "status",
}
_KINDS = {squash(name): kind for kind, names in _HEADINGS.items() for name in names.split(",")}
_PARTICIPANT = re.compile(r"([^\d@]{3,}?)\s*(\d+)")
_NOT_STUDENTS = {"pointspossible", "studenttest", "teststudent"}
_STAFF = {"ta", "teacher", "instructor", "teachingassistant", "reader", "observer", "designer"}


@dataclass(frozen=True)
class Person:
    row: int
    keys: Keys
    cells: list[str]
    late: bool = False
    """Moodle says so in its worksheet, and not in its download."""

    @property
    def label(self) -> str:
        return self.keys.get("name") or next(iter(self.keys.values()))


@dataclass(frozen=True)
class Listing:
    path: Path
    table: Table
    people: tuple[Person, ...]


def read_listing(path: Path) -> Listing:
    wanted = "a column such as name, id, username or email"
    table = parse_table(path, read_bytes(path), _known, wanted)
    kinds = _kinds(table)
    people: dict[frozenset[tuple[str, str]], Person] = {}
    for number, row in table.numbered():
        keys = _keys(kinds, row)
        if any(map(str.strip, row[len(kinds) :])):
            raise BadInput(
                f"{path}, row {number}: there are more cells than headings. A cell that holds "
                f'"{table.separator}" needs quotation marks.'
            )
        if rounded := [v for v in keys.values() if re.fullmatch(r"\d[.,]\d+E\+\d+", v, re.I)]:
            raise BadInput(
                f"{path}, row {number}: a spreadsheet has rounded the id to {rounded[0]}. "
                "Download the file again, and use it without saving it."
            )
        staff = squash(keys.pop("role", "")) in _STAFF
        late = "moodle" in keys and " late" in keys.get("status", "")
        keys.pop("status", None)
        if keys and not staff and squash(keys.get("name", "")) not in _NOT_STUDENTS:
            people.setdefault(frozenset(keys.items()), Person(number, keys, row, late))
    if not people:
        raise BadInput(f"{path} lists no students.")
    return Listing(path, table, tuple(people.values()))


def _known(row: list[str]) -> int:
    kinds = {_KINDS.get(squash(cell)) for cell in row}
    return len(kinds - {None, "section", "role", "team", "status"})


def _kinds(table: Table) -> list[str]:
    headings = [squash(heading) for heading in table.headings]
    kinds = [_KINDS.get(heading, "") for heading in headings]
    if "id" in headings and "section" in headings and headings[0] in ("student", "lastname"):
        kinds[headings.index("id")] = "canvas"
    if "first" in kinds and "last" not in kinds and "name" in kinds:
        kinds[kinds.index("name")] = "last"
    # Moodle's worksheet, in any language, starts each row with one word and a number.
    starts = [_PARTICIPANT.fullmatch(row[0].strip()) for _, row in table.numbered()]
    words = {start and start[1] for start in starts}
    if len(words) == 1 and None not in words and kinds[0] in ("", "id") and len(kinds) >= 5:
        kinds[0] = "moodle"
    return kinds


def _keys(kinds: list[str], row: list[str]) -> dict[str, str]:
    keys: dict[str, str] = {}
    for kind, cell in zip(kinds, row, strict=False):
        # Brightspace puts # before an id, and people put an apostrophe, to keep it as text.
        text = legible(" ".join(cell.split())).lstrip("#'")
        if kind == "moodle":
            text = re.sub(r"\D", "", text)
        if kind and text and text != "-":
            keys.setdefault(kind, text)
    if name := " ".join(filter(None, (keys.pop("first", ""), keys.pop("last", "")))):
        keys.setdefault("name", name)
    return keys
