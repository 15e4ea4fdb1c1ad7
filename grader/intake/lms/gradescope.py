"""Gradescope: `submission_<number>` folders, and their authors in `submission_metadata.yml`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from grader.errors import BadInput
from grader.intake.gather import Upload
from grader.intake.model import Student, Wanted
from grader.intake.people import slug, team
from grader.intake.tree import Folder, Refused, legible

METADATA = "submission_metadata.yml"


def read(download: Folder, wanted: Sequence[Wanted]) -> dict[str, Upload]:
    if not isinstance(file := download.get(METADATA), Path):
        return {}
    try:
        return {entry: _upload(entry, record, download) for entry, record in _load(file).items()}
    except (AttributeError, TypeError, ValueError) as error:
        raise BadInput(
            f"{METADATA} is not as Gradescope writes it; export the submissions again."
        ) from error


def _load(file: Path) -> Any:
    import yaml

    # Some exports end a YAML document between entries. The base loader keeps 0042 as text.
    text = re.sub(r"(?m)^(\.\.\.|---)[ \t]*$", "", file.read_text("utf-8-sig", "replace"))
    try:
        return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise ValueError from error


def _upload(entry: str, record: Any, download: Folder) -> Upload:
    people = [
        {key: legible(value) for key in ("name", "sid", "email") if (value := _get(person, key))}
        for person in _get(record, "submitters") or ()
    ]
    people.sort(key=lambda person: sorted(person.items()))
    # The submission's number changes with every attempt, so it cannot be the id.
    ids = [slug(p.get("name", ""), p.get("sid") or p.get("email", "")) for p in people]
    name = " & ".join(person.get("name", "") for person in people)
    student = Student("+".join(ids) or slug(entry), name, team(people))
    content = download.get(entry, Refused("it is listed in the export, but is not there"))
    when = re.sub(r"\.\d+| ", "", _get(record, "created_at").replace(" ", "T", 1))
    attempts = len(_get(record, "history")) + 1
    note = f"This is the active one of {attempts} attempts." if attempts > 1 else ""
    return Upload(student, entry if isinstance(content, Path) else "", content, when, note=note)


def _get(record: Any, key: str) -> Any:
    value = record.get(f":{key}", "")
    return "" if value in ("~", "null") else value
