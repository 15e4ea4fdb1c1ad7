"""Builds the formulas that are put to the solver."""

from collections.abc import Iterable, Mapping

from grader.conjecture.formula import Formula, Op, member, negate, op


def all_of(*conditions: Formula) -> Formula:
    return _join("and", conditions, True)


def any_of(*conditions: Formula) -> Formula:
    return _join("or", conditions, False)


def _join(name: str, conditions: Iterable[Formula], neutral: bool) -> Formula:
    parts = tuple(part for part in conditions if part is not neutral)
    return Op(name, parts) if parts[1:] else parts[0] if parts else neutral


def combined(name: str, numbers: Iterable[Formula]) -> Formula:
    """The sum or the xor of one or more numbers."""
    result, *rest = numbers
    for number in rest:
        result = op(name, result, number)
    return result


def one_of(number: Formula, choices: Iterable[int]) -> Formula:
    return member(number, ((choice, choice) for choice in choices))


def substitute(formula: Formula, values: Mapping[str, Formula]) -> Formula:
    if isinstance(formula, Op):
        args = tuple(substitute(arg, values) for arg in formula.args)
        return Op(formula.name, args, formula.members)
    return values.get(formula, formula) if isinstance(formula, str) else formula


def divides_by_zero(formula: Formula) -> Formula:
    """Where evaluating the formula fails. As in Python, `and`, `or` and `if` skip what they can."""
    if not isinstance(formula, Op):
        return False
    name, args = formula.name, formula.args
    inside = [divides_by_zero(arg) for arg in args]
    if name in ("//", "mod") and not isinstance(args[1], int):
        return any_of(*inside, op("=", args[1], 0))
    if not any(inside):
        return False
    if name == "if":
        return any_of(inside[0], op("if", args[0], inside[1], inside[2]))
    if name in ("and", "or"):
        going_on = [arg if name == "and" else negate(arg) for arg in args]
        return any_of(*(all_of(*going_on[:i], fails) for i, fails in enumerate(inside) if fails))
    return any_of(*inside)
