"""Compares a returned value with the expected one, outside the student's process."""

import math

from grader.assignment.literals import read_literal
from grader.assignment.model import Value
from grader.judge.prose import shorten


def compare_value(returned: str, expected: Value) -> str | None:
    """None if the values are equal, else what differs."""
    try:
        if _equal(read_literal(returned), read_literal(expected.literal), expected.tolerance):
            return None
    except ValueError:
        pass  # It is an object of the student's own, which no literal equals.
    return f"It returns {shorten(returned)} where {shorten(expected.literal)} is expected."


def _equal(got: object, want: object, tolerance: float | None) -> bool:
    """Python's equality, except that True is not 1 and that nan equals itself."""
    if isinstance(got, bool) or isinstance(want, bool):
        return got is want
    if isinstance(got, int | float) and isinstance(want, int | float):
        if got == want or (got != got and want != want):
            return True
        if tolerance is None or max(abs(got), abs(want)) > 1e308:
            return False
        return math.isclose(got, want, rel_tol=tolerance, abs_tol=tolerance)
    if isinstance(got, list | tuple) and isinstance(want, type(got)):
        pairs = zip(got, want, strict=False)
        return len(got) == len(want) and all(_equal(a, b, tolerance) for a, b in pairs)
    if isinstance(got, dict) and isinstance(want, dict):
        return got.keys() == want.keys() and all(_equal(got[k], want[k], tolerance) for k in want)
    return got == want
