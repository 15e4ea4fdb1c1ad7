"""Games, their inputs and their expected answers, in the grader's terms."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from grader.assignment.model import Case, GameChoice, Outcomes, Position
from grader.errors import BadInput
from grader.files import decode
from grader.program import Input

if TYPE_CHECKING:
    from reference.rules import Game


def choose_game(
    name: str, piles: int | None = None, moves: str | None = None, folder: Path = Path()
) -> GameChoice:
    """A game by name, or from a file of rules in `folder`. `moves` is as typed: `1,3,4`."""
    from reference.rules import GameError

    source = None
    if name.endswith(".py"):
        try:
            source = decode((folder / name).read_bytes(), "strict")
        except (OSError, UnicodeError) as error:
            raise BadInput(f'cannot read the rules in "{name}": {error}') from error
        name = Path(name).name
    move_set = None
    if moves is not None:
        move_set = tuple(sorted(set(read_numbers(re.sub(r"[][{},]", " ", moves)))))
    choice = GameChoice(name, piles, move_set, source)
    try:
        choice.load()
    except GameError as error:
        raise BadInput(str(error)) from error
    return choice


def read_numbers(text: str) -> Position:
    for word in text.split():
        if not re.fullmatch(r"[0-9]{1,30}", word):
            raise BadInput(f'"{word[:40]}" is not a whole number from 0 up, of at most 30 digits')
    return tuple(map(int, text.split()))


def game_case(game: "Game", numbers: Position, hidden: bool = False) -> Case:
    cells, low = game.solve(numbers), game.lowest(numbers)
    # Only the empty position is ever undefined, and it comes first.
    if cells and game.undefined(low):
        cells = "?" + cells[1:]
    return Case(
        Input(" ".join(map(str, numbers))), Outcomes(low, numbers, cells, game.table), hidden
    )


def numbers_of(case: Case) -> Position:
    assert isinstance(case.expected, Outcomes)
    return case.expected.high
