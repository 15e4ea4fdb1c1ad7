"""Whether the cases tell a right program from a mistaken one, and from a guess."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from math import inf

from grader.assignment.games import game_case
from grader.assignment.model import Case, Group, Outcomes, ProgramProblem
from grader.diagnose.naming import predict
from grader.diagnose.order import Order
from grader.verify.check import Check
from reference.mistakes import Mistake, mistakes_of
from reference.rules import Game, GameError

MOST_FOR_A_GUESS = 0.1
SEARCHED = 3000
"""How many of the smallest inputs are tried, to find one that catches a mistake."""


def check_mistakes(problem: ProgramProblem, game: Game) -> Iterator[Check]:
    """One check for each name, on the form of that mistake that loses least."""
    forms: dict[str, list[tuple[float, Check]]] = {}
    for mistake in mistakes_of(game):
        lost = [g for g in problem.groups if any(_catches(c, mistake) for c in g.cases)]
        if share := _share(problem, lost.__contains__):
            names = ", ".join(dict.fromkeys(group.name or "single cases" for group in lost))
            where = "every group" if len(lost) == len(problem.groups) else names
            check = Check(True, f"{mistake.name} loses at least {share:.0%}: {where}.")
        elif case := _catching_case(problem, game, mistake):
            said = f"{mistake.name} loses nothing: a program that {mistake.does} gets full marks."
            check = Check(False, f"{said} Add this case:\n- input: {case.input.text}")
        else:
            share = inf
            check = Check(None, f"{mistake.name} changes no answer on {SEARCHED:,} small inputs.")
        forms.setdefault(mistake.name, []).append((share, check))
    return (min(found, key=lambda form: form[0])[1] for found in forms.values())


def check_guessing(problem: ProgramProblem) -> Check:
    if problem.game is None:
        common, _ = Counter(case.expected for case in problem.cases).most_common(1)[0]
        share = _share(problem, lambda group: all(c.expected == common for c in group.cases))
        return Check(None, f"Always giving the commonest answer earns {share:.0%}.")
    coin = _share(problem, lambda group: 0.5 ** len(_cells(group)))
    constant = max(
        _share(problem, lambda group: "L" not in _cells(group)),
        _share(problem, lambda group: "W" not in _cells(group)),
    )
    text = f"A constant earns {constant:.0%}, and tossing a coin {coin:.1%} on average."
    if max(coin, constant) > MOST_FOR_A_GUESS:
        advice = "Put winning and losing cases together in all-or-nothing groups."
        return Check(False, f"{text} That is over {MOST_FOR_A_GUESS:.0%}. {advice}")
    return Check(True, text)


def _share(problem: ProgramProblem, part: Callable[[Group], float]) -> float:
    whole = sum(group.weight for group in problem.groups)
    return sum(group.weight * part(group) for group in problem.groups) / whole


def _cells(group: Group) -> str:
    outcomes = (case.expected for case in group.cases if isinstance(case.expected, Outcomes))
    return "".join(each.cells for each in outcomes).replace("?", "")


def _catches(case: Case, mistake: Mistake) -> bool:
    assert isinstance(case.expected, Outcomes)
    return predict(mistake, case.expected) not in (None, case.expected.cells)


def _catching_case(problem: ProgramProblem, game: Game, mistake: Mistake) -> Case | None:
    assert problem.game
    secret = {case.input for case in problem.cases if case.hidden}
    for numbers in islice(Order.of(problem.game, game.arity).inputs(), SEARCHED):
        with suppress(GameError):
            case = game_case(game, numbers)
            if case.input not in secret and _cells(Group("", (case,))) and _catches(case, mistake):
                return case
    return None
