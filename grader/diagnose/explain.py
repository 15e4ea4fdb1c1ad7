"""Finds out what is wrong with a program, or with a table typed by hand."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

from grader.assignment.model import GameChoice, ProgramProblem
from grader.diagnose.asking import QUICK_RUNS, Ask, run_budget
from grader.diagnose.clues import Clues
from grader.diagnose.counterexample import Why
from grader.diagnose.feedback import feedback, too_slow, varies
from grader.diagnose.first_failure import first_failure
from grader.diagnose.model import Diagnosis
from grader.diagnose.naming import suspects_in
from grader.diagnose.observation import NOT_RUN, Record
from grader.diagnose.order import Order
from grader.diagnose.outcome_map import window
from grader.judge.verdict import Judgement, Verdict
from grader.program import Program

if TYPE_CHECKING:
    from reference.rules import Game

REPEATS = 12
"""A coin toss gives the same answer in so many more runs once in 4,096 times."""
DEAR_REPEATS = 5


def diagnose(
    problem: ProgramProblem, program: Program, judgements: Sequence[Judgement], ask: Ask
) -> Diagnosis:
    """`judgements` has one for each of the problem's cases."""
    if problem.game is None:
        return first_failure(problem, program, judgements, ask)
    if all(judgement.verdict in NOT_RUN for judgement in judgements):
        return Diagnosis()
    from grader.diagnose.growth import measure_growth, starts_heavy

    growth = measure_growth(problem.game, program, ask)
    if all(judgement.verdict in (Verdict.CORRECT, *NOT_RUN) for judgement in judgements):
        return Diagnosis(growth=growth)
    budget = run_budget(program, len(problem.cases), heavy=starts_heavy(growth))
    found = _investigate(problem.game, program, Record.of(problem.cases, judgements), ask, budget)
    gives_up = found.mistake and found.mistake.name == "constant"
    return replace(found, growth=None if gives_up else growth)


def diagnose_table(
    problem: ProgramProblem, judgement: Judgement, clues: Clues | None = None
) -> Diagnosis:
    """With `clues`, it needs no solver."""
    if problem.game is None or problem.by_hand is None:
        return Diagnosis()
    record = Record.of([problem.by_hand], [judgement])
    if not record.faults():
        return Diagnosis()
    if clues:
        why, suspects = clues.why, clues.suspects()
    else:
        game = problem.game.load()
        why, suspects = _why(game), suspects_in(game)  # type: ignore[assignment]
    (seen,) = record.faults()
    return feedback(
        problem.game, record, seen, smallest=False, why=why, suspects=suspects, program=None
    )


def _investigate(
    choice: GameChoice, program: Program, record: Record, ask: Ask, budget: int
) -> Diagnosis:
    from grader.diagnose.probes import Scale
    from grader.diagnose.search import Search

    game = choice.load()
    search = Search(game, Order.of(choice, game.arity), record, ask, budget)
    search.minimise(Scale.of(game, [*record.visible, *record.secret]))
    if (least := search.least()) is None:
        return Diagnosis(pattern=too_slow(record))
    search.repeat(least, REPEATS if budget == QUICK_RUNS else DEAR_REPEATS)
    conclude = partial(feedback, choice, record, why=_why(game), program=program)
    if search.varied:
        found = conclude(least, smallest=False, suspects=[])
        return replace(found, pattern=varies(*search.varied), map=None)

    search.survey(Scale.of(game, [n for n, seen in record.visible.items() if not seen.slow]))
    least = search.least() or least
    if not game.table and least.verdict is Verdict.WRONG_ANSWER:
        around = list(product(*window(least.numbers, table=False)))
        # A gap in a map that is otherwise full would point to a hidden case.
        if record.secret.isdisjoint(around):
            search.observe_all(around)
    return conclude(search.least() or least, smallest=search.settled(), suspects=suspects_in(game))


def _why(game: "Game") -> Why:
    from reference.explain import explain

    return partial(explain, game)
