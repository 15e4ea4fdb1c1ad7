"""The arguments and options that several commands take."""

from typing import Annotated

import typer

AssignmentName = Annotated[str, typer.Argument(help="A YAML file, or a bundled name.")]
Piles = Annotated[int | None, typer.Option(help="How many piles Nim has.")]
Moves = Annotated[str | None, typer.Option(help="The move set, such as 1,3,4.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
