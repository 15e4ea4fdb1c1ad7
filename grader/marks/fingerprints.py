"""Which work a row's marks were entered for.

The record lives in the row, so that it is sorted, copied and saved with the marks. If the TA saves
an old copy of the sheet over a new one, the old record comes back too, and the flag with it.
"""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from grader.intake.model import EARLIER
from grader.marks.columns import WHOLE
from grader.marks.entries import Cell
from grader.marks.model import Work

FORM = re.compile(r"w[0-9a-f]{8}( \S+=[0-9a-f]{8}(>[0-9a-f]{8}>[0-9a-f]{8})?)*")
"""The whole submission, then `problem=marked`, or while flagged `problem=marked>now>marks`."""


def fingerprints(work: Work, written: Collection[str]) -> dict[str, str]:
    """By problem, and for the whole. Names do not count: an LMS renames a file sent twice."""
    claimed = {path for match in work.matches.values() for path in match.files + match.candidates}
    contents = {
        path: hashlib.sha256(file.read_bytes()).hexdigest()
        for path, file in work.submission.files.items()
        if path in claimed or not path.startswith(EARLIER)
    }
    modules = [path for path in contents if path not in claimed]
    found = {WHOLE: _digest(c for path, c in contents.items() if not path.startswith(EARLIER))}
    for problem, match in work.matches.items():
        paths = [*match.files, *match.candidates, *(() if problem in written else modules)]
        found[problem] = _digest(contents[path] for path in paths)
    return found


def review(
    record: str, now: Mapping[str, str], cells: Sequence[Cell], flagged: Collection[str]
) -> tuple[str, list[str]]:
    """A row's new record, and the problems whose marks were entered for other work.

    `flagged` are the problems that the row's `changed` cell names. The TA accepts new work by
    taking its problem out of that cell, or by changing its marks.
    """
    whole, *parts = record.split() if FORM.fullmatch(record) else [""]
    seen = {problem: rest.split(">") for problem, _, rest in (p.partition("=") for p in parts)}
    same_files = whole == f"w{now[WHOLE]}"
    new, stale = {}, []
    for problem, digest in now.items():
        own = [cell for cell in cells if cell.column.problem == problem]
        if any(cell.column.holds == "file" for cell in own):
            digest = now[WHOLE]  # Any new file may be a better choice.
        marks = _digest(
            f"{cell.column.key} {cell.entry.points} {cell.entry.comment}" for cell in own
        )
        marked, *flag = seen.get(problem, [digest])
        if flag and (problem not in flagged or marks != flag[1]):
            marked, flag = flag[0], []
        # With the same files, only the TA's own choice among them can have moved a digest.
        if not own or marked == digest or (same_files and not flag):
            new[problem] = digest
        else:
            new[problem] = f"{marked}>{digest}>{marks}"
            stale.append(problem)
    return " ".join([f"w{now[WHOLE]}", *(f"{p}={digest}" for p, digest in new.items())]), stale


def _digest(parts: Iterable[str]) -> str:
    words = " ".join(sorted(set(parts))).split()
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:8]
