"""`grader check`"""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from grader.errors import BadInput
from grader.grading.answers import open_assignment
from grader.grading.check import check_one, exit_status
from grader.report.github import report_to_github
from grader.report.junit import write_junit
from grader.report.terminal import show_student


def check(
    assignment: Annotated[
        str | None, typer.Argument(help="A YAML file or a bundled name. A kit needs none.")
    ] = None,
    path: Annotated[Path, typer.Argument(help="The work: a folder, archive or file.")] = Path(),
    problem: Annotated[
        list[str] | None, typer.Option("--problem", "-p", help="Check only this problem.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(help="Write JUnit XML to this file.")] = None,
) -> None:
    """Check one submission, in the terminal."""
    if assignment is None:
        raise BadInput("This folder is not a kit. Name an assignment: grader check coin-game")
    checked, result = check_one(open_assignment(assignment), path, problem or ())
    show_student(result, checked, Console())
    if junit:
        write_junit([result], junit)
    report_to_github([result], checked)
    raise typer.Exit(exit_status(result))
