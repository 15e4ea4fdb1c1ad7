"""`grader grade`"""

import os
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from grader.cli.arguments import AssignmentName
from grader.cli.progress import Bar
from grader.grading.answers import open_assignment
from grader.grading.grade import Options, grade_class
from grader.report.github import report_to_github
from grader.report.junit import write_junit
from grader.report.terminal import show_class


def grade(
    assignment: AssignmentName,
    submissions: Annotated[Path, typer.Argument(help="An LMS download, or a folder of students.")],
    out: Annotated[Path, typer.Option(help="The folder for the reports.")] = Path("reports"),
    jobs: Annotated[
        int | None,
        typer.Option(min=1, max=256, help="Programs at a time.", show_default="one for each core"),
    ] = None,
    roster: Annotated[
        Path | None, typer.Option(help="A class list, or the LMS's gradebook, as CSV.")
    ] = None,
    marks: Annotated[
        Path | None, typer.Option(help="Your marks sheet.", show_default="beside the submissions")
    ] = None,
    junit: Annotated[Path | None, typer.Option(help="Write JUnit XML to this file.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the programs on a Dask cluster.")
    ] = None,
    unconfined: Annotated[
        bool, typer.Option("--unconfined", help="Go on even if programs could read the answers.")
    ] = False,
) -> None:
    """Grade a class, and write a report for each student."""
    opened = open_assignment(assignment)
    options = Options(out, jobs or _cores(), marks, roster, scheduler, unconfined)
    with Bar() as bar:
        result = grade_class(opened, submissions, options, bar)
    show_class(result, out, Console())
    if junit:
        write_junit(result.students, junit)
    report_to_github(result.students, opened)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
