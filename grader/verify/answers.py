"""Compares the DP's answers with brute force over the rules, and with a proved rule."""

from collections.abc import Iterator
from functools import cache

from grader.assignment.model import ConjectureProblem, Outcomes, Position, ProgramProblem
from grader.conjecture.formula import evaluator
from grader.conjecture.prover.discover import discover_rule
from grader.conjecture.prover.known import known_rule
from grader.conjecture.prover.subject import MAX_PILES, Subject, namings, pile_names, subjects_of
from grader.verify.check import Check
from reference.own import OwnGame
from reference.rules import BruteForce, Game, GameError


def check_answers(problem: ProgramProblem, game: Game) -> Iterator[Check]:
    cases = [*problem.cases, *filter(None, [problem.by_hand])]
    answers = {
        position: cell == "W"
        for case in cases
        if isinstance(case.expected, Outcomes)
        for position, cell in zip(case.expected.positions(), case.expected.cells, strict=True)
        if cell != "?"
    }
    if isinstance(game, OwnGame):
        yield Check(None, f"Its {len(answers):,} answers come straight from {game.name}.")
        return
    yield _agreement("Brute force", answers, _by_brute_force(game, answers))
    if by_rule := _by_rule(game, answers):
        yield _agreement("The proved rule", answers, by_rule)
    else:
        yield Check(None, "No rule is proved for this game, so there is none to compare.")


def check_conjecture(problem: ConjectureProblem) -> Iterator[Check]:
    for subject in subjects_of(problem):
        if discover_rule(subject).finding.status == "proved":
            yield Check(True, f"A true rule for {subject.title} exists, and the prover proves it.")
        else:
            yield Check(None, f"No rule is known for {subject.title}: a true one may need a TA.")


def _agreement(method: str, answers: dict[Position, bool], others: dict[Position, bool]) -> Check:
    if wrong := sum(answers[position] != wins for position, wins in others.items()):
        return Check(False, f"{method} disagrees with the DP on {wrong:,} positions.")
    if left := len(answers) - len(others):
        return Check(None, f"{method} agrees on {len(others):,} positions; {left:,} are too large.")
    return Check(True, f"{method} agrees with the DP on all {len(answers):,} positions.")


def _by_brute_force(game: Game, answers: dict[Position, bool]) -> dict[Position, bool]:
    search, found = BruteForce(game), {}
    for position in sorted(answers, key=sum):
        try:
            found[position] = search.wins(position)
        except GameError:
            break  # The rest are larger still.
    return found


def _by_rule(game: Game, answers: dict[Position, bool]) -> dict[Position, bool]:
    found: dict[Position, bool] = {}
    for length in sorted(set(map(len, answers))):
        subject = Subject(game, (namings(game) or [pile_names(length)])[0])
        if (
            length <= MAX_PILES
            and _is_proved(subject)
            and (rule := known_rule(subject)) is not None
        ):
            says = evaluator(rule, subject.variables)
            found |= {at: bool(says(at)) for at in answers if len(at) == length}
    return found


@cache
def _is_proved(subject: Subject) -> bool:
    return discover_rule(subject).finding.status == "proved"
