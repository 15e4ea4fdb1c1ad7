"""The rules that are known. `theorems` proves them."""

from functools import cache

from grader.conjecture.formula import Formula, Position, evaluator
from grader.conjecture.parse import parse_condition
from grader.conjecture.prover import bouton
from grader.conjecture.prover.period import cycle_of
from grader.conjecture.prover.subject import Subject
from reference.nim import Nim
from reference.subtraction import Subtraction

CASH_MOVES = (1, 3, 4)
_ENOUGH = "5 * (n // 7) + (if n mod 7 in {0, 1, 4} then n mod 7 else n mod 7 - 1)"
CASH_RULE = (
    f"if n mod 7 in {{0, 2}} and e >= {_ENOUGH} then false "
    f"else if n mod 7 not in {{0, 2}} and d >= {_ENOUGH} then true "
    "else if 2 * e < n then d > e else (n + d + 1) // 3 > (n + e) // 3"
)
"""A player who wins without cash still wins with enough of it. Otherwise the purses decide."""


@cache
def known_rule(subject: Subject) -> Formula | None:
    game = subject.game
    if isinstance(game, Nim):
        return bouton.rule_for(subject.variables, bouton.MISERE if game.misere else bouton.NORMAL)
    if isinstance(game, Subtraction):
        return cycle.rule if (cycle := cycle_of(game)) else None
    if subject.moves == CASH_MOVES:
        return parse_condition(CASH_RULE, subject.variables)
    return None


def known_outcome(subject: Subject, position: Position) -> bool | None:
    """Who wins a position of any size, if there is a rule for the game."""
    rule = known_rule(subject)
    return None if rule is None else bool(evaluator(rule, subject.variables)(position))
