"""`grader export`: files to upload to an LMS."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.arguments import AssignmentName
from grader.export.brightspace import brightspace_csv
from grader.export.canvas import canvas_csv
from grader.export.gradebook import Account
from grader.export.moodle import feedback_zip, filled_worksheet
from grader.export.results import read_results
from grader.export.upload import write_upload
from grader.intake.listing import read_listing

export = typer.Typer(no_args_is_help=True, help="Write a gradebook or a bundle to upload.")

Folder = Annotated[Path, typer.Argument(help="The folder that `grader grade` wrote.")]
Gradebook = Annotated[
    Path | None,
    typer.Option(help="The LMS's gradebook export, for its ids, column and maximum."),
]
Worksheet = Annotated[Path, typer.Option(help="The grading worksheet, as Moodle gave it.")]
Column = Annotated[
    str, typer.Option(help="The assignment's name in the LMS, if it is not its title here.")
]
Scale = Annotated[bool, typer.Option("--scale", help="Convert marks to the LMS's maximum.")]
Zeros = Annotated[bool, typer.Option("--zeros", help="Include those who handed in nothing.")]
Out = Annotated[Path | None, typer.Option(help="The file to write. By default it is in FOLDER.")]
REPORTS = Path("reports")


@export.command()
def canvas(
    folder: Folder = REPORTS,
    gradebook: Gradebook = None,
    column: Column = "",
    scale: Scale = False,
    zeros: Zeros = False,
    out: Out = None,
) -> None:
    """Marks for Canvas: Grades > Import."""
    results, account = read_results(folder, zeros), Account()
    listing = read_listing(gradebook) if gradebook else None
    text = canvas_csv(results, listing, column, scale, account)
    print(write_upload(out or folder / "canvas.csv", text, results, listing, account))


@export.command()
def brightspace(
    folder: Folder = REPORTS,
    gradebook: Gradebook = None,
    column: Column = "",
    scale: Scale = False,
    zeros: Zeros = False,
    out: Out = None,
) -> None:
    """Marks for Brightspace: Grades > Import."""
    results, account = read_results(folder, zeros), Account()
    listing = read_listing(gradebook) if gradebook else None
    text = brightspace_csv(results, listing, column, scale, account)
    print(write_upload(out or folder / "brightspace.csv", text, results, listing, account))


@export.command()
def moodle(
    worksheet: Worksheet,
    folder: Folder = REPORTS,
    scale: Scale = False,
    zeros: Zeros = False,
    out: Out = None,
) -> None:
    """Marks for Moodle: Upload grading worksheet."""
    results, listing, account = read_results(folder, zeros), read_listing(worksheet), Account()
    text = filled_worksheet(results, listing, scale, account)
    print(write_upload(out or folder / "moodle.csv", text, results, listing, account))


@export.command()
def moodle_feedback(
    worksheet: Worksheet, folder: Folder = REPORTS, zeros: Zeros = False, out: Out = None
) -> None:
    """Each student's page for Moodle: Upload multiple feedback files in a zip."""
    results, listing, account = read_results(folder, zeros), read_listing(worksheet), Account()
    data = feedback_zip(results, listing, account)
    print(write_upload(out or folder / "moodle-feedback.zip", data, results, listing, account))


@export.command()
def gradescope(
    assignment: AssignmentName,
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("autograder.zip"),
) -> None:
    """An autograder for Gradescope: Configure Autograder > Zip file upload."""
    from grader.course.gradescope import build_autograder
    from grader.grading.answers import open_assignment

    print(build_autograder(open_assignment(assignment), out))
