"""Canvas: one flat folder of `<name>[_LATE]_<user>_<file id>_<file name>`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from grader.intake.gather import Upload
from grader.intake.model import EARLIER, TYPED, Student, Wanted
from grader.intake.names import named_for, split
from grader.intake.people import slug
from grader.intake.tree import Folder, Refused

_REST = r"_(?:(?P<file>\d+)_(?P<name>.+)|(?P<typed>text|link)\.html)"
_ENTRIES = (
    re.compile(r"(?P<who>)(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]{5})" + _REST),
    # A team called team_7 must not be taken for user 7.
    re.compile(r"(?P<who>[^\s.]*?_\d\d?)_(?P<late>LATE_)?(?P<user>\d{3,})(?=_\d{3,}_)" + _REST),
    re.compile(r"(?P<who>[^\s.]*?)_(?P<late>LATE_)?(?P<user>\d+)" + _REST),
)


def read(download: Folder, wanted: Sequence[Wanted]) -> dict[str, Upload]:
    uploads: dict[str, Upload] = {}
    versions: dict[tuple[str, str, str], list[tuple[int, str]]] = {}
    for entry, content in download.items():
        found = next(filter(None, (pattern.fullmatch(entry) for pattern in _ENTRIES)), None)
        if not found:
            continue
        who, user, name = found["who"], found["user"], found["name"] or f"{TYPED}.html"
        student = Student(slug(who, user), keys={"canvas": user, "download": who})
        if found.re is _ENTRIES[0]:
            student = Student(f"anon-{user}")
        if found["typed"] == "link":
            name, content = "the link", Refused("a web address was handed in, not files")
        uploads[entry] = Upload(student, name, content, late=bool(found["late"]))
        stem, suffix = split(name)
        problems = [problem for problem in named_for(stem, wanted) if not problem.document]
        if found["file"] and problems and suffix in (*problems[0].code, ".txt"):
            key = (student.id, problems[0].id, suffix)
            versions.setdefault(key, []).append((int(found["file"]), entry))

    students = {u.student.id: u.student.keys.get("canvas", u.student.id) for u in uploads.values()}
    folders = all(isinstance(upload.content, Mapping) for upload in uploads.values())
    if folders or len(set(students.values())) < len(students):
        return {}  # Names such as ada_2026_1_hw.zip, whose numbers are not Canvas's.
    for files in versions.values():
        _keep_latest(uploads, [entry for _, entry in sorted(files)])
    return uploads


def _keep_latest(uploads: dict[str, Upload], entries: list[str]) -> None:
    """Canvas numbers a name that is uploaded again: `a.py`, `a-1.py`, `a-2.py`."""
    stems = [split(uploads[entry].name)[0] for entry in entries]
    if len(stems) < 2 or stems[1:] != [f"{stems[0]}-{n}" for n in range(1, len(stems))]:
        return
    for number, entry in enumerate(entries[:-1], 1):
        uploads[entry] = replace(uploads[entry], name=f"{EARLIER}{number}/{uploads[entry].name}")
    last = uploads[entries[-1]]
    note = f"{last.name} is the latest of {len(entries)} uploads of that file."
    uploads[entries[-1]] = replace(last, note=note)
