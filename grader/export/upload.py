"""Writes an export, and tells the TA who is not in it."""

from collections.abc import Iterator
from pathlib import Path

from grader.errors import BadInput
from grader.export.gradebook import Account
from grader.export.results import Results
from grader.files import write_whole
from grader.intake.listing import Listing
from grader.intake.tree import legible
from grader.report.text import count


def write_upload(
    path: Path, content: str | bytes, results: Results, listing: Listing | None, account: Account
) -> str:
    """Returns what to tell the TA."""
    sources = (*results.sources, *([listing.path] if listing else []))
    if path.is_dir() or any(path.exists() and path.samefile(source) for source in sources):
        raise BadInput(f"{path} is a folder, or a file that the export reads. Give another --out.")
    write_whole(path, content)
    return "\n".join(map(legible, _lines(path, account)))


def _lines(path: Path, account: Account) -> Iterator[str]:
    yield f"Wrote {path}, for {count(account.count, 'student')}."
    if account.replaced:
        yield f"Replaces {len(account.replaced)} in the LMS:"
        yield from (f"  {change}" for change in account.replaced)
    for why, students in account.left.items():
        yield f"Left blank ({len(students)}), {why}"
        yield from (f"  {student}" for student in students)
