"""What a game's program did on the inputs tried so far."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from grader.assignment.model import Case, Outcomes, Position
from grader.judge.verdict import Judgement, Verdict

CRASH = "!"
"""The answer of a run that crashed, here and in the catalogue of mistakes."""
NOT_RUN = (Verdict.SKIPPED, Verdict.GRADER_ERROR, Verdict.COMPILE_ERROR)
EXHAUSTED = (Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT)
TINY = 6
"""With numbers that add up to no more, no method is too slow: a program that runs out is stuck."""


@dataclass(frozen=True)
class Observation:
    case: Case
    judgement: Judgement

    @property
    def expected(self) -> Outcomes:
        assert isinstance(self.case.expected, Outcomes)
        return self.case.expected

    @property
    def numbers(self) -> Position:
        return self.expected.high

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def slow(self) -> bool:
        """Whether it ran out of time or memory on an input that takes real work."""
        return self.verdict in EXHAUSTED and sum(self.numbers) > TINY

    @property
    def fault(self) -> bool:
        return self.verdict is not Verdict.CORRECT and not self.slow

    @property
    def answer(self) -> str:
        """What it did, in the form of `Outcomes.cells`, with `-` for a cell it did not give."""
        if self.verdict is Verdict.CORRECT:
            return self.expected.cells
        if self.verdict is Verdict.WRONG_ANSWER:
            return graded(self.judgement.cells, self.expected)
        if self.verdict is Verdict.UNREADABLE:
            return graded("-" * len(self.expected.cells), self.expected)
        return CRASH if self.verdict is Verdict.CRASHED else self.verdict.value

    def cells(self) -> Iterator[tuple[Position, str, str]]:
        """Each graded position that it was asked about, the true outcome, and its answer."""
        if self.verdict in (Verdict.CORRECT, Verdict.WRONG_ANSWER):
            cells = zip(self.expected.positions(), self.expected.cells, self.answer, strict=False)
            yield from (cell for cell in cells if cell[1] != "?")

    def wrong_cells(self) -> Iterator[tuple[Position, str, str]]:
        if self.verdict is Verdict.WRONG_ANSWER:
            yield from (cell for cell in self.cells() if cell[1] != cell[2])


@dataclass
class Record:
    """Feedback is built from `visible` alone. `hidden` can only keep a claim from being made."""

    visible: dict[Position, Observation] = field(default_factory=dict)
    hidden: dict[Position, Observation] = field(default_factory=dict)
    secret: frozenset[Position] = frozenset()
    """The inputs of all hidden cases, even those that were not run."""

    @classmethod
    def of(cls, cases: Sequence[Case], judgements: Sequence[Judgement]) -> "Record":
        seen = [Observation(*pair) for pair in zip(cases, judgements, strict=True)]
        record = cls(secret=frozenset(each.numbers for each in seen if each.case.hidden))
        for each in seen:
            known = record.hidden if each.numbers in record.secret else record.visible
            if each.verdict not in NOT_RUN and (each.fault or each.numbers not in known):
                known[each.numbers] = each
        return record

    def faults(self) -> list[Observation]:
        return [each for each in self.visible.values() if each.fault]

    def hidden_faults(self) -> list[Observation]:
        return [each for each in self.hidden.values() if each.fault]

    def passed(self, numbers: Position) -> bool:
        seen = self.visible.get(numbers) or self.hidden.get(numbers)
        return seen is not None and seen.verdict is Verdict.CORRECT


def graded(answer: str, expected: Outcomes) -> str:
    """The answer without what it says of an undefined position, which can only be the first."""
    return "?" + answer[1:] if expected.cells[:1] == "?" and answer != CRASH else answer


def count_positions(observations: Iterable[Observation]) -> int:
    """How many different graded positions the inputs ask about."""
    positions: set[Position] = set()
    for each in sorted(observations, key=lambda each: -len(each.expected.cells)):
        # A table that ends at a known cell lies within a larger one.
        if each.numbers not in positions:
            cells = zip(each.expected.positions(), each.expected.cells, strict=True)
            positions.update(position for position, cell in cells if cell != "?")
    return len(positions)
