"""Shrinks a failing input with Hypothesis."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from hypothesis import Phase, Verbosity, find, settings, strategies
from hypothesis.database import InMemoryExampleDatabase, choices_to_bytes
from hypothesis.errors import NoSuchExample

from grader.assignment.model import Position


class _KnownFailure(InMemoryExampleDatabase):
    """Hands Hypothesis the input to start from, so that it draws nothing at random."""

    def __init__(self, numbers: Position) -> None:
        super().__init__()
        self.numbers = numbers

    def fetch(self, key: bytes) -> Iterable[bytes]:
        # An example that replays exactly is taken to be shrunk already: hence the spare choice.
        return [choices_to_bytes((*self.numbers, 0))]


def shrink(numbers: Position, fails: Callable[[Position], bool]) -> Position:
    """A failing input with no number larger than here. `fails` must keep to its answers."""
    options = settings(
        database=_KnownFailure(numbers),
        phases=[Phase.reuse, Phase.shrink],
        deadline=None,
        derandomize=False,
        verbosity=Verbosity.quiet,
    )
    within = strategies.tuples(*(strategies.integers(0, number) for number in numbers))
    with suppress(NoSuchExample):
        return find(within, fails, settings=options, database_key=b"counterexample")
    return numbers
