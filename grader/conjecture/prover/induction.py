"""The games with finitely many moves, as formulas: subtraction games and NIM with cash.

The recurrence of a game has one solution. So a rule that obeys it everywhere is the truth, and the
least position at which a rule breaks it is the least at which the rule is wrong.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from grader.conjecture.formula import Formula, negate, op
from grader.conjecture.prover.logic import all_of, any_of, divides_by_zero, one_of, substitute
from grader.conjecture.prover.solver import GaveUp
from grader.conjecture.prover.subject import Subject
from reference.subtraction import Subtraction

MAX_CASH_START = 12


@dataclass(frozen=True)
class Move:
    stones: int
    legal: Formula
    wins: Formula
    """Whether the rule says that it leaves a losing position."""


def broken_step(rule: Formula, subject: Subject) -> Formula:
    """Where the rule differs from what the rules of the game make of its smaller positions."""
    moves = list(moves_under(rule, subject))
    wins = any_of(*(all_of(move.legal, move.wins) for move in moves))
    if subject.game.wins_at_end((0,) * len(subject.variables)):
        wins = any_of(negate(moves[0].legal), wins)
    return all_of(subject.covered, op("!=", rule, wins))


def failed_strategy(take: Formula, rule: Formula, subject: Subject) -> Formula:
    """Where a winner has to move, and `take` is illegal or leaves the opponent a win."""
    moves = list(moves_under(rule, subject))
    good = [all_of(op("=", take, move.stones), move.legal, move.wins) for move in moves]
    bad = any_of(divides_by_zero(take), negate(any_of(*good)))
    return all_of(subject.covered, moves[0].legal, rule, bad)


def moves_under(rule: Formula, subject: Subject) -> Iterator[Move]:
    """In rising order, so there is a legal move iff the first is legal."""
    if subject.first:
        rule = op("if", subject.covered, rule, _base_cases(subject))
    for x in subject.moves:
        legal: Formula = op(">=", "n", x)
        option: dict[str, Formula] = {"n": op("-", "n", x)}
        if not isinstance(subject.game, Subtraction):
            legal = all_of(legal, op(">=", "d", x))
            option |= {"d": "e", "e": op("-", "d", x)}
        yield Move(x, legal, negate(substitute(rule, option)))


def _base_cases(subject: Subject) -> Formula:
    """Who wins where the rule need not say."""
    game, first = subject.game, subject.first
    if isinstance(game, Subtraction):
        return one_of("n", (n for n, cell in enumerate(game.solve((first - 1,))) if cell == "W"))
    if first > MAX_CASH_START:
        raise GaveUp
    # Nobody can spend more dollars than there are stones.
    purses = (op("min", "d", first), op("min", "e", first))
    return any_of(
        *(
            all_of(op("=", "n", n), op("=", purses[0], d), op("=", purses[1], e))
            for n, d, e in product(range(first), range(first + 1), range(first + 1))
            if game.wins((n, d, e))
        )
    )
