"""Which of two inputs is the smaller: fewest coins or stones first."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, takewhile

from grader.assignment.model import GameChoice, Position

LEAST_PILES = 4
LEAST_PURSE = 4

Size = tuple[int, int, Position]


@dataclass(frozen=True)
class Order:
    """Empty piles and money can be added without end to any number of coins or stones.

    So a listing is made for an input: it goes as far as that input does in piles or in money, and
    at least to four piles, or to purses of $4 and of $2 more than the stones.
    """

    arity: int | None
    cash: bool = False

    @classmethod
    def of(cls, game: GameChoice, arity: int | None) -> "Order":
        return cls(arity, game.name == "cash")

    def size(self, numbers: Position) -> Size:
        if self.cash:
            return numbers[0], sum(numbers), numbers
        return sum(numbers), len(numbers), numbers

    def inputs(self, like: Position = ()) -> Iterator[Position]:
        """All inputs, from the smallest up."""
        for total in count():
            if self.cash:
                most = max(LEAST_PURSE, total + 2, *like[1:])
                for money in range(2 * most + 1):
                    yield from ((total, *two) for two in _splits(money, 2) if max(two) <= most)
            else:
                for piles in range(
                    self.arity or 1, (self.arity or max(LEAST_PILES, len(like))) + 1
                ):
                    yield from _splits(total, piles)

    def below(self, numbers: Position) -> Iterator[Position]:
        size = self.size(numbers)
        return takewhile(lambda other: self.size(other) < size, self.inputs(numbers))


def _splits(total: int, parts: int) -> Iterator[Position]:
    if parts == 1:
        yield (total,)
        return
    for first in range(total + 1):
        yield from ((first, *rest) for rest in _splits(total - first, parts - 1))
