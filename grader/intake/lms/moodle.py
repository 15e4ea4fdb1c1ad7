"""Moodle: `<name>_<participant>_assignsubmission_<plugin>`, as a folder or before a file's name."""

import re
from collections.abc import Mapping, Sequence

from grader.intake.gather import Upload
from grader.intake.model import TYPED, Student, Wanted
from grader.intake.people import slug
from grader.intake.tree import Folder

_ENTRY = re.compile(
    r"(?P<who>.*?)(?:_(?P<number>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<name>.*))?"
)


def read(download: Folder, wanted: Sequence[Wanted]) -> dict[str, Upload]:
    uploads = {}
    for entry, content in download.items():
        if not (found := _ENTRY.fullmatch(entry)):
            continue
        who, number, name = found["who"], found["number"] or "", found["name"] or ""
        # For a team the number is the group's, which may also be some participant's.
        keys = {"download": who, "moodle": number} if number else {"download": who}
        typed = f"{TYPED}.html"
        if found["plugin"] == "onlinetext" and isinstance(content, Mapping):
            content = {typed if n == "onlinetext.html" else n: c for n, c in content.items()}
        elif found["plugin"] == "onlinetext" and name == "onlinetext.html":
            name = typed
        uploads[entry] = Upload(Student(slug(who, number), who, keys), name, content)
    return uploads
