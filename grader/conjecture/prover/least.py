"""Finds the least position that meets a condition, or shows that none does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grader.conjecture.formula import (
    Formula,
    Op,
    Position,
    constants,
    evaluator,
    op,
    parts_of,
    size,
)
from grader.conjecture.periodic import Repeat, repeat_of
from grader.conjecture.prover.bitwise import is_bitwise, without_bits
from grader.conjecture.prover.logic import all_of, combined
from grader.conjecture.prover.sampling import find_by_sampling
from grader.conjecture.prover.smtlib import script, width
from grader.conjecture.prover.solver import GaveUp, Solver
from grader.errors import Undecided

SHORT_PERIOD = 12
"""Beyond this, z3 is far slower at `mod` than going through a whole period is."""
MAX_EVALUATED = 60_000_000
"""Positions times the condition's size."""
BITS = 64
MAX_WIDTH = 600


@dataclass(frozen=True)
class Search:
    found: Position | None = None
    complete: bool = False
    """Whether `found` is the least, or there is certainly none."""
    bits: int | None = None
    """If the search is not complete: there is none with every number below 2 ** bits."""


def least(condition: Formula, variables: Sequence[str], solver: Solver) -> Search:
    """Least means first in `table.rising`. The condition must never divide by zero."""
    if condition is False:
        return Search(complete=True)
    meets = evaluator(condition, variables)
    repeat = repeat_of(condition) if tuple(variables) == ("n",) else None
    if repeat and repeat.count() * size(condition) > MAX_EVALUATED:
        repeat = None
    search = Search()
    if not repeat or (repeat.period <= SHORT_PERIOD and len(repeat.breaks) <= 4 * SHORT_PERIOD):
        search = _ask(condition, variables, solver, None)
    if repeat and not search.complete:
        search = _go_through(meets, repeat)
    if not search.complete and not search.found and is_bitwise(condition):
        bits = max(BITS, *(number.bit_length() + 2 for number in (0, *constants(condition))))
        if width(condition, bits) <= MAX_WIDTH:
            search = _ask(condition, variables, solver, bits)
    cross_check(search, meets, len(variables))
    return search


def cross_check(search: Search, meets: Callable[[Position], bool], arity: int) -> None:
    def contradicts(position: Position) -> bool:
        earlier = not search.found or _rank(position) < _rank(search.found)
        return earlier and meets(position)

    if search.complete or search.bits:
        missed = find_by_sampling(contradicts, arity, BITS if search.bits else 2 * BITS)
        if missed is not None:
            raise Undecided(f"the prover and hypothesis disagree about {missed}")


def _rank(position: Position) -> tuple[int, Position]:
    return sum(position), position


def _go_through(meets: Callable[[Position], bool], repeat: Repeat) -> Search:
    positions = ((n,) for stretch in repeat.stretches() for n in stretch)
    return Search(next(filter(meets, positions), None), complete=True)


def _ask(condition: Formula, variables: Sequence[str], solver: Solver, bits: int | None) -> Search:
    meets = evaluator(condition, variables)
    asked = condition if bits else without_bits(condition)
    exact = (bits or not is_bitwise(condition)) and not any(
        isinstance(part, Op) and part.name == "square" for part in parts_of(condition)
    )

    def example(*bounds: Formula) -> Position | None:
        found = solver.model(script(all_of(*bounds, asked), variables, bits), variables)
        if found is None or meets(found):
            return found
        if exact:
            raise Undecided(f"z3 and plain evaluation disagree about {found}")
        raise GaveUp

    best = None
    try:
        if (best := example()) is None:
            return Search(complete=bits is None, bits=bits)
        # Lower the sum as far as it goes, then each number in turn; the last follows from those.
        settled: list[Formula] = []
        for measure in (combined("+", variables), *variables[: len(variables) - 1]):
            value = evaluator(measure, variables)
            floor, halve = 0, False
            while floor < value(best):
                # z3's example is often the least already, so every other question asks just that.
                bound = (floor + value(best)) // 2 if halve else value(best) - 1
                if lower := example(*settled, op("<=", measure, bound)):
                    best = lower
                else:
                    floor = bound + 1
                halve = not halve
            settled.append(op("=", measure, floor))
    except GaveUp:
        return Search(best)
    return Search(best, complete=bits is None or sum(best) < 2**bits)
