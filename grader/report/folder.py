"""The output folder."""

from pathlib import Path

from grader.errors import BadInput
from grader.files import write_whole
from grader.report.documents import is_copy
from grader.report.overview import overview
from grader.report.records import RESULTS_START, grades_csv, page_of, results_json
from grader.report.staff import staff_view
from grader.report.stamps import fingerprint, stamp, stamped
from grader.report.visible import visible
from grader.score.model import ClassResult


def write_reports(result: ClassResult, out: Path) -> None:
    """Writes every page, then `results.json`: a reader who finds that finds the rest."""
    check_folder(out)
    title, copies = result.assignment.title, out / "staff" / "documents"
    order = [None, *(each.submission.student for each in result.students), None]
    pages: set[str] = set()
    documents: set[str] = set()
    (out / "students").mkdir(parents=True, exist_ok=True)
    for index, each in enumerate(result.students):
        student = visible(each)
        staff = staff_view(each, student, (order[index], order[index + 2]), copies)
        own, seen = out / page_of(student.id), fingerprint(title, student)
        _write(own, seen, "student.html", title=title, student=student)
        _write(
            out / "staff" / own.name,
            fingerprint(seen, staff),
            "staff.html",
            title=title,
            student=student,
            staff=staff,
        )
        pages.add(own.name)
        documents.update(document.copy for document in staff.documents)
    view = overview(result)
    _write(out / "index.html", fingerprint(view), "class.html", view=view)

    for page in [*out.glob("students/*.html"), *out.glob("staff/*.html")]:
        if page.name not in pages and stamp(page):
            page.unlink()
    for copy in list(copies.glob("*")):
        if copy.name not in documents and is_copy(copy):
            copy.unlink()

    write_whole(out / "grades.csv", grades_csv(result))
    write_whole(out / "results.json", results_json(result))


def check_folder(out: Path) -> None:
    """Refuses a folder whose `index.html` or `grades.csv` is somebody else's."""
    index, results = out / "index.html", out / "results.json"
    if results.is_file():
        with results.open("rb") as file:
            if file.read(len(RESULTS_START)) == RESULTS_START:
                return
    taken = [path for path in (index, out / "grades.csv", results) if path.exists()]
    if taken and not stamp(index):
        raise BadInput(
            f"{taken[0]}: the grader did not write this file, and will not replace it; "
            "move it, or give another folder with --out"
        )


def _write(path: Path, made_from: str, template: str, **values: object) -> None:
    if stamp(path) != made_from:
        from grader.report import pages  # An unchanged regrade never pays to import jinja2.

        write_whole(path, stamped(pages.render(template, **values), path.name, made_from))
