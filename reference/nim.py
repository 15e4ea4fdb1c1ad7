"""Nim: a move takes one or more coins from one pile."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod

from reference.rules import Game, GameError, Position, count, show

MAX_LINES = 5_000_000
MAX_BITS = 8_000_000_000


@dataclass(frozen=True)
class Nim(Game):
    misere: bool = False
    """Whether the player who takes the last coin loses."""
    piles: int | None = None

    @property
    def title(self) -> str:
        return "misère Nim" if self.misere else "Nim"

    @property
    def arity(self) -> int | None:
        return self.piles

    def options(self, position: Position) -> Iterator[Position]:
        for pile, coins in enumerate(position):
            for left in range(coins):
                yield (*position[:pile], left, *position[pile + 1 :])

    def wins_at_end(self, position: Position) -> bool:
        return self.misere

    def undefined(self, position: Position) -> bool:
        return self.misere and not any(position)

    def describe_move(self, position: Position, option: Position) -> str:
        pile = next(i for i, coins in enumerate(position) if coins != option[i])
        return f"take {count(position[pile] - option[pile], 'coin')} from pile {pile + 1}"

    def _solve(self, numbers: Position) -> str:
        """A position loses iff no losing position lies below it along any axis.

        Fix every pile but the largest, and call that a line of the table. Its one losing cell is
        the first that has no losing cell below it on another axis. `below` holds, for each axis
        and each line across it, the losing cells seen so far as a bit set. The cost is k steps
        for each line.
        """
        *others, largest = sorted(coins for coins in numbers if coins) or [0]
        lines = prod(coins + 1 for coins in others)
        if lines > MAX_LINES or lines * max(others, default=0) > MAX_BITS:
            raise GameError(
                f"the table for {show(numbers)} is too large: the piles other than the largest "
                f"may make at most {MAX_LINES:,} combinations"
            )
        # The lines across an axis that are in progress at one time differ in later axes only.
        below = [[0] * prod(c + 1 for c in others[axis + 1 :]) for axis in range(len(others))]
        losing = 0
        for index, line in enumerate(product(*(range(coins + 1) for coins in others))):
            winning = int(self.misere and index == 0)
            for coins, seen in zip(line, below, strict=True):
                if coins == 0:
                    seen[index % len(seen)] = 0
                winning |= seen[index % len(seen)]
            losing = ~winning & (winning + 1)
            for seen in below:
                seen[index % len(seen)] |= losing
        return "L" if losing.bit_length() - 1 == largest else "W"
