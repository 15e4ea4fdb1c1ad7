"""Inputs of growing size, for faults that small inputs do not show.

They are drawn from the game alone. An assignment's cases only set how large they may be.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from random import Random

from grader.assignment.model import Position
from reference.rules import Game, GameError

MOST_PILES = 12
MOST_CELLS = 200_000
DRAWS = 3
"""For each size and number of piles. One table of one pile holds all the smaller ones."""


@dataclass(frozen=True)
class Scale:
    """How large an assignment's inputs get. A student need not handle more."""

    piles: int
    largest: int
    cells: int

    @classmethod
    def of(cls, game: Game, inputs: Iterable[Position]) -> "Scale":
        modest = [(20,)] if game.arity == 1 else [(7, 7, 7), (3, 3, 3, 3)]
        known = [*inputs, *modest]
        return cls(max(map(len, known)), max(map(max, known)), max(map(_cells, known)))

    def holds(self, numbers: Position) -> bool:
        return max(numbers) <= self.largest and _cells(numbers) <= min(self.cells, MOST_CELLS)


@lru_cache(maxsize=64)
def probes(game: Game, scale: Scale) -> tuple[Position, ...]:
    """Smallest first. Losing positions are rare, and are where most faults show, so half lose."""
    found: set[Position] = set()
    counts = [game.arity] if game.arity else range(1, min(scale.piles, MOST_PILES) + 1)
    for piles in counts:
        for size in _sizes(min(scale.largest, MOST_CELLS), 8 if game.arity == 1 else 3):
            for numbers in filter(scale.holds, _draws(piles, size, game.table)):
                found.add(numbers)
                with suppress(GameError):
                    if not game.table and (losing := game.winning_option(numbers)):
                        found.add(losing)
    return tuple(sorted(filter(scale.holds, found), key=lambda p: (_cells(p), p)))


def _sizes(largest: int, steps: int) -> Iterator[int]:
    size = 1
    while size <= largest:
        yield size
        size += size // steps + 1


def _draws(piles: int, size: int, table: bool) -> Iterator[Position]:
    """Inputs whose largest number is `size`."""
    # `random()` is the one method whose sequence is the same in every Python release.
    draw = Random(f"{piles} {size}").random
    for turn in range(DRAWS if piles <= 3 else 2):
        # A table shows the most when no side of it is short.
        least = size // 2 if table else int(turn == 0)
        numbers = [least + int(draw() * (size + 1 - least)) for _ in range(piles)]
        numbers[(turn + size) % piles] = size
        yield tuple(numbers)


def _cells(numbers: Position) -> int:
    return prod(number + 1 for number in numbers)
