"""`grader kit`"""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.arguments import AssignmentName
from grader.grading.answers import open_assignment


def kit(
    assignment: AssignmentName,
    out: Annotated[Path, typer.Option(help="A new folder.")],
) -> None:
    """Build the folder that students are given."""
    from grader.course.kit import build_kit

    build_kit(open_assignment(assignment), out)
    print(f"Wrote {out}. Hand out all of it, with .checker and .github, as a zip or a repository.")
