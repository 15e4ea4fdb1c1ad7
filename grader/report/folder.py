"""The output folder."""

from pathlib import Path

from grader.files import write_whole
from grader.report.documents import is_copy
from grader.report.overview import overview
from grader.report.records import grades_csv, page_of, results_json
from grader.report.staff import staff_view
from grader.report.stamps import stamp, write_page
from grader.report.visible import visible
from grader.score.model import ClassResult


def write_reports(result: ClassResult, out: Path) -> None:
    """Writes every page, then `results.json`: a reader who finds that finds the rest."""
    title, copies = result.assignment.title, out / "staff" / "documents"
    order = [None, *(each.submission.student for each in result.students), None]
    pages, documents = set(), set()
    (out / "students").mkdir(parents=True, exist_ok=True)
    for index, each in enumerate(result.students):
        student = visible(each)
        staff = staff_view(each, student, (order[index], order[index + 2]), copies)
        name = f"{student.id}.html"
        _write(out / page_of(student.id), "student.html", title=title, student=student)
        _write(out / "staff" / name, "staff.html", title=title, student=student, staff=staff)
        pages.add(name)
        documents.update(document.copy for document in staff.documents)
    _write(out / "index.html", "class.html", view=overview(result))

    for page in [*out.glob("students/*.html"), *out.glob("staff/*.html")]:
        if page.name not in pages and stamp(page):
            page.unlink()
    for copy in list(copies.glob("*")):
        if copy.name not in documents and is_copy(copy):
            copy.unlink()

    write_whole(out / "grades.csv", grades_csv(result))
    write_whole(out / "results.json", results_json(result))


def _write(path: Path, template: str, **values: object) -> None:
    def render() -> str:
        from grader.report import pages  # An unchanged regrade never pays to import jinja2.

        return pages.render(template, **values)

    write_page(path, values, render)
