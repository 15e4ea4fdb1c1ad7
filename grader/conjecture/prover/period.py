"""The pre-period and period of a subtraction game, and the rule that they give."""

from dataclasses import dataclass
from functools import cache

from grader.conjecture.formula import Formula, negate, op
from grader.conjecture.prover.logic import one_of
from reference.subtraction import Subtraction

MAX_STONES = 4_000_000
"""How far the table is taken in search of a repeat."""


@dataclass(frozen=True)
class Cycle:
    preperiod: int
    period: int
    cells: str
    """The outcomes of the pre-period and of one period."""

    def wins(self, n: int) -> bool:
        if n >= self.preperiod:
            n = self.preperiod + (n - self.preperiod) % self.period
        return self.cells[n] == "W"

    @property
    def rule(self) -> Formula:
        residues = range(self.preperiod, len(self.cells))
        losing = [n % self.period for n in residues if not self.wins(n)]
        later = negate(one_of(op("mod", "n", self.period), losing))
        if not self.preperiod:
            return later
        early = negate(one_of("n", (n for n in range(self.preperiod) if not self.wins(n))))
        return op("if", op("<", "n", self.preperiod), early, later)


@cache
def cycle_of(game: Subtraction) -> Cycle | None:
    """Each outcome follows from the max(M) before it, so once those recur, all that follows does.

    The last such window of the table is looked for earlier in it. The nearest match gives the
    least period. The table doubles until there is one, so the cost is that of the last table.
    """
    window = game.moves[-1]
    stones = 2 * window
    while stones < MAX_STONES:
        stones = min(2 * stones, MAX_STONES)
        cells = game.solve((stones,))
        last = len(cells) - window
        earlier = cells.rfind(cells[last:], 0, len(cells) - 1)
        if earlier >= 0:
            period = last - earlier
            while earlier and cells[earlier - 1] == cells[earlier - 1 + period]:
                earlier -= 1
            return Cycle(earlier, period, cells[: earlier + period])
    return None
