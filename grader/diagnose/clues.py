"""Diagnosis where there is no solver, as in the students' kit: from the public cases alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice

from grader.assignment.games import numbers_of
from grader.assignment.model import Case, Outcomes, Position, ProgramProblem
from grader.diagnose.feedback import feedback, too_slow
from grader.diagnose.first_failure import first_failure
from grader.diagnose.model import Diagnosis
from grader.diagnose.naming import Charge, Suspect, charge_of, predict
from grader.diagnose.observation import Observation, Record
from grader.diagnose.order import Order
from grader.judge.verdict import Judgement
from grader.program import Program

MOST_REASONS = 300
MOST_BY_HAND = 100
DIGEST = 8


@dataclass(frozen=True)
class Fingerprint:
    charge: Charge
    digests: str
    """The start of the SHA-256 of the mistake's answer to each of `Clues.inputs`, in a row."""


@dataclass(frozen=True)
class Clues:
    """What the solvers say of a problem's public cases, and of nothing else."""

    inputs: tuple[Position, ...] = ()
    mistakes: tuple[Fingerprint, ...] = ()
    reasons: tuple[tuple[Position, tuple[str, ...]], ...] = ()
    """Why the smallest positions win or lose."""
    arity: int | None = None

    def why(self, position: Position) -> tuple[str, ...]:
        return dict(self.reasons).get(position, ())

    def suspects(self) -> list[Suspect]:
        starts = {numbers: i * DIGEST for i, numbers in enumerate(self.inputs)}

        def suspect(mistake: Fingerprint) -> Suspect:
            def fits(seen: Observation) -> bool:
                start = starts.get(seen.numbers, len(mistake.digests))
                return mistake.digests.startswith(_digest(seen.answer), start)

            return mistake.charge, fits

        return [suspect(mistake) for mistake in self.mistakes]


def prepare_clues(problem: ProgramProblem) -> Clues:
    if problem.game is None:
        return Clues()
    from reference.explain import explain
    from reference.mistakes import mistakes_of

    game = problem.game.load()
    by_hand = _public([problem.by_hand] if problem.by_hand else [])
    public = {**_public(problem.cases), **by_hand}
    inputs = sorted(public, key=Order.of(problem.game, game.arity).size)
    mistakes = (
        Fingerprint(charge_of(m), "".join(_digest(predict(m, public[n])) for n in inputs))
        for m in mistakes_of(game)
    )
    # The smallest table that is wrong is most often wrong in its last cell.
    positions = inputs[:MOST_REASONS]
    for table in by_hand.values():
        positions += islice(table.positions(), MOST_BY_HAND)
    reasons = ((position, explain(game, position)) for position in dict.fromkeys(positions))
    return Clues(tuple(inputs), tuple(mistakes), tuple(reasons), game.arity)


def diagnose_from_clues(
    problem: ProgramProblem, program: Program, judgements: Sequence[Judgement], clues: Clues
) -> Diagnosis:
    if problem.game is None:
        return first_failure(problem, program, judgements)
    record = Record.of(problem.cases, judgements)
    record.hidden.clear()
    if not record.faults():
        return Diagnosis(pattern=too_slow(record))
    order = Order.of(problem.game, clues.arity)
    least = min(record.faults(), key=lambda each: order.size(each.numbers))
    # With no solver, all that is known to have no graded answer is the empty misère position.
    ungraded = problem.game.name.startswith("misere") or problem.game.name == "squares"
    below = (numbers for numbers in order.below(least.numbers) if any(numbers) or not ungraded)
    return feedback(
        problem.game,
        record,
        least,
        smallest=all(map(record.passed, below)),
        why=clues.why,
        suspects=clues.suspects(),
        program=program,
    )


def _public(cases: Sequence[Case]) -> dict[Position, Outcomes]:
    return {
        numbers_of(case): case.expected
        for case in cases
        if isinstance(case.expected, Outcomes) and not case.hidden
    }


def _digest(answer: str | None) -> str:
    return "-" * DIGEST if answer is None else sha256(answer.encode()).hexdigest()[:DIGEST]
