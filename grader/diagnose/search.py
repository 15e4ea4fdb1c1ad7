"""Runs a failing program on inputs of our choosing, within a budget of runs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from grader.assignment.games import game_case
from grader.assignment.model import Case, Position
from grader.diagnose.asking import Ask
from grader.diagnose.observation import EXHAUSTED, NOT_RUN, Observation, Record
from grader.diagnose.order import Order
from grader.diagnose.probes import Scale, probes
from grader.judge.verdict import LIMITS
from reference.rules import Game, GameError

LONGEST_SWEEP = 20_000
"""The most inputs that a sweep passes over, run or not."""


@dataclass
class Search:
    """Every choice depends on the program's answers alone, never on the clock."""

    game: Game
    order: Order
    record: Record
    ask: Ask
    budget: int
    spent: int = 0
    strikes: int = 2
    """How many more runs may hit a limit. Each costs as much as a thousand ordinary ones."""
    varied: tuple[Observation, Observation] | None = field(default=None, init=False)
    """Two runs of one input that differed."""

    def least(self) -> Observation | None:
        faults = self.record.faults()
        return min(faults, key=lambda each: self.order.size(each.numbers), default=None)

    def minimise(self, scale: Scale) -> None:
        """Looks for the smallest input that fails."""
        self._sweep(self.budget // 7, scale)
        if not self.least() and self.record.hidden_faults():
            any(self._fails(n) for n in _spread(probes(self.game, scale), self.budget // 4))
        if self.least() and not self.settled():
            self._follow_wrong_cells()
            if self._left_to_try() > self.budget // 7:
                self._shrink()
            within_reach = self._left_to_try() <= self.budget - self.spent
            self._sweep(self.budget if within_reach else self.budget // 5, scale)

    def settled(self) -> bool:
        """Whether the program passes every input below the least that it fails."""
        least = self.least()
        return least is not None and all(
            self.record.passed(numbers) or _case(self.game, numbers) is None
            for numbers in self.order.below(least.numbers)
        )

    def repeat(self, seen: Observation, times: int) -> None:
        """Runs an input again, to see whether the answer stays, and for all that it printed."""
        for _ in range(0 if seen.verdict in LIMITS else times):
            again = Observation(seen.case, self.ask(seen.case)[1])
            if again.verdict in (*NOT_RUN, *EXHAUSTED):
                return
            if again.answer != seen.answer:
                self.varied = (seen, again)
                return
            self.record.visible[seen.numbers] = again

    def survey(self, scale: Scale) -> None:
        """Gathers enough answers to test a mistake or a region against."""
        runs = self.budget // (28 if self.game.table else 7)
        small = (n for n in islice(self.order.inputs(), max(runs, 8)) if scale.holds(n))
        self.observe_all([*_spread(probes(self.game, scale), max(runs // 3, 8)), *small])

    def observe_all(self, inputs: Iterable[Position]) -> None:
        for numbers in inputs:
            self.observe(numbers)

    def observe(self, numbers: Position) -> Observation | None:
        """What the program does on an input, or None if that may not or cannot be found out."""
        if numbers in self.record.visible or numbers in self.record.secret:
            return self.record.visible.get(numbers)
        if self.spent >= self.budget or self.strikes <= 0:
            return None
        if (case := _case(self.game, numbers)) is None:
            return None
        self.spent += 1
        seen = Observation(case, self.ask(case)[1])
        self.strikes -= seen.verdict in (*LIMITS, *NOT_RUN)
        if seen.verdict in NOT_RUN:
            return None
        self.record.visible[numbers] = seen
        return seen

    def _fails(self, numbers: Position) -> bool:
        seen = self.observe(numbers)
        return seen is not None and seen.fault

    def _sweep(self, runs: int, scale: Scale) -> None:
        least, stop = self.least(), min(self.spent + runs, self.budget)
        inputs = self.order.below(least.numbers) if least else self.order.inputs()
        for numbers in islice(inputs, LONGEST_SWEEP):
            if self.spent >= stop or self.strikes <= 0:
                return
            if (least or scale.holds(numbers)) and self._fails(numbers):
                return

    def _left_to_try(self) -> int:
        least = self.least()
        assert least
        below = islice(self.order.below(least.numbers), LONGEST_SWEEP)
        untried = (numbers for numbers in below if not self.record.passed(numbers))
        return len(list(islice(untried, self.budget + 1)))

    def _follow_wrong_cells(self) -> None:
        """A table that ends at a wrong cell is most likely wrong as well."""
        firsts = [
            cell[0] for each in self.record.faults() for cell in islice(each.wrong_cells(), 1)
        ]
        if firsts:
            self.observe(min(firsts, key=self.order.size))

    def _shrink(self) -> None:
        from grader.diagnose.shrink import shrink  # Hypothesis takes 0.2 s to load.

        least, stop = self.least(), self.spent + self.budget // 3
        assert least

        def fails(numbers: Position) -> bool:
            return (self.spent < stop or numbers in self.record.visible) and self._fails(numbers)

        numbers = shrink(least.numbers, fails)
        if self.game.arity is None and 0 in numbers and any(numbers):
            self.observe(tuple(filter(None, numbers)))


@lru_cache(maxsize=4096)
def _case(game: Game, numbers: Position) -> Case | None:
    """None for an input that has no graded answer, such as the empty misère position."""
    try:
        case = game_case(game, numbers)
    except GameError:
        return None
    return case if case.expected.cells.strip("?") else None  # type: ignore[union-attr]


def _spread(inputs: tuple[Position, ...], most: int) -> list[Position]:
    """At most so many, evenly spaced and ending with the last."""
    if len(inputs) <= most:
        return list(inputs)
    return [inputs[(i + 1) * len(inputs) // most - 1] for i in range(most)]
