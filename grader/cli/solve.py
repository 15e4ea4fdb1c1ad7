"""`grader solve`"""

import sys
from typing import Annotated

import typer

from grader.assignment.answers import answer_lines
from grader.assignment.games import choose_game, game_case, read_numbers
from grader.assignment.model import Outcomes
from grader.cli.arguments import Moves, Piles
from grader.errors import BadInput
from reference.explain import explain as explain_position
from reference.rules import GameError


def solve(
    game: Annotated[str, typer.Argument(help="A game's name, or a .py file of rules.")],
    numbers: Annotated[list[str], typer.Argument(metavar="INPUT...", help="The input's numbers.")],
    piles: Piles = None,
    moves: Moves = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Say why, with a winning move.")
    ] = False,
) -> None:
    """Print the expected output for an input."""
    rules = choose_game(game, piles, moves).load()
    position = read_numbers(" ".join(numbers))
    try:
        expected = game_case(rules, position).expected
        why = explain_position(rules, position) if explain else ()
    except GameError as error:
        raise BadInput(str(error)) from error
    assert isinstance(expected, Outcomes)
    sys.stdout.writelines(f"{line}\n" for line in answer_lines(expected))
    sys.stdout.writelines(f"{sentence}\n" for sentence in why)
