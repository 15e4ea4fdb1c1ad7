"""Moodle's grading worksheet, filled in, and a zip for "Upload multiple feedback files".

Both need the worksheet. The number in a download's folder name is a group's if the work was done
in teams, and Moodle would give that team's page to the participant who has the same number.
"""

import io
import re
import zipfile

from grader.errors import BadInput
from grader.export.gradebook import Account, factor, mark_text, ready
from grader.export.results import Results
from grader.intake.listing import Listing
from grader.intake.names import squash
from grader.intake.table import csv_text
from grader.marks.cells import as_text, read_number


def filled_worksheet(results: Results, worksheet: Listing, scale: bool, account: Account) -> str:
    _check(worksheet)
    headings = [squash(heading) for heading in worksheet.table.headings]
    at, most = _grade_column(worksheet)
    times = factor(results, most, scale)
    # Moodle stores the feedback cell as it finds it, and ignores what students wrote.
    kept = {at, len(headings) - 1, *(n for n, h in enumerate(headings) if "feedback" in h)}
    rows = {
        number: [cell if n in kept or cell == "-" else as_text(cell) for n, cell in enumerate(row)]
        for number, row in worksheet.table.numbered()
    }
    for person, graded in ready(results, worksheet, account):
        if dict(zip(headings, person.cells, strict=False)).get("gradecanbechanged") == "No":
            account.leave(graded.student.id, "the grade is locked in Moodle")
        else:
            rows[person.row][at] = account.enter(person, mark_text(graded, times), person.cells[at])
    return csv_text([worksheet.table.headings, *rows.values()])


def feedback_zip(results: Results, worksheet: Listing, account: Account) -> bytes:
    _check(worksheet)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for person, graded in ready(results, worksheet, account):
            if not graded.page.is_file():
                raise BadInput(f"{graded.page} is not there. Run `grader grade` again.")
            # Moodle splits the name at underscores. Every version accepts the last one.
            name = " ".join(re.findall(r"[^\W_]+", person.keys.get("name", ""))) or "Participant"
            folder = f"{name}_{person.keys['moodle']}_assignsubmission_file_"
            archive.writestr(f"{folder}/feedback.html", graded.page.read_bytes())
            account.count += 1
    return data.getvalue()


def _check(worksheet: Listing) -> None:
    if not all("moodle" in person.keys for person in worksheet.people):
        raise BadInput(
            f'{worksheet.path} is not a grading worksheet, with rows like "Participant 4711". '
            'Turn on "Offline grading worksheet" in the assignment\'s settings, and download it.'
        )


def _grade_column(worksheet: Listing) -> tuple[int, float]:
    """Headings are translated. In any language the maximum follows the grade, and never varies."""
    headings = [squash(heading) for heading in worksheet.table.headings]
    named = "maximumgrade" in headings and "grade" in headings
    for at in [headings.index("maximumgrade")] if named else range(len(headings) - 1, 1, -1):
        grade = headings.index("grade") if named else at - 1
        values = {read_number(person.cells[at]) for person in worksheet.people}
        grades = (person.cells[grade].strip() for person in worksheet.people)
        numeric = all(not text or read_number(text) is not None for text in grades)
        if len(values) == 1 and (most := values.pop()) and (named or numeric):
            return grade, most
    raise BadInput(
        f"{worksheet.path} has no columns for a grade and its maximum. Set the assignment's grade "
        'type to "Point", and download the worksheet again.'
    )
