"""Brightspace: `<user>-<assignment> - <name> - <time>`, as a folder or before a file's name."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from grader.intake.gather import Upload
from grader.intake.model import Student, Wanted
from grader.intake.people import slug
from grader.intake.tree import Folder

_ENTRY = re.compile(
    r"(?P<user>\d+)-\d+ - (?P<who>.+?) ?- (?P<day>(?:(?! - ).){0,20}\d{4}(?:-\d\d-\d\d)?),?"
    r"\s(?P<hour>\d\d?)[:_.h]?(?P<minute>\d\d)\s?(?P<half>[AaPp]\.?[Mm]\.?)?(?: - (?P<name>.+))?"
)
_DAYS = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d")


def read(download: Folder, wanted: Sequence[Wanted]) -> dict[str, Upload]:
    uploads = {}
    for entry, content in download.items():
        if found := _ENTRY.fullmatch(entry):
            who, user = found["who"], found["user"]
            student = Student(slug(who, user), who, {"brightspace": user, "download": who})
            uploads[entry] = Upload(student, found["name"] or "", content, _when(found))
    # Attempts that cannot be put in order stand side by side, and the TA chooses among them.
    unordered = {upload.student.id for upload in uploads.values() if not upload.when}
    for entry, upload in uploads.items():
        if upload.student.id in unordered:
            date = entry.partition(upload.student.name)[2].split(" - ")[-2 if upload.name else -1]
            uploads[entry] = replace(upload, name=f"{date}/{upload.name}".strip("/"), when="")
    return uploads


def _when(found: re.Match[str]) -> str:
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"][0] in "Pp" else 0)
    day = re.sub(r"[,.]|(?<=Sep)t\b", "", found["day"])
    for form in _DAYS:
        with suppress(ValueError):
            time = datetime.strptime(f"{day} {hour} {found['minute']}", f"{form} %H %M")
            return time.isoformat()
    return ""
