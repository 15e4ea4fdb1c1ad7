"""Has hypothesis look for what z3 says does not exist."""

from collections.abc import Callable
from functools import cache

from grader.conjecture.formula import Position

EXAMPLES = 25
POSITIONS = 8
"""In each example: hypothesis spends more on an example than on the numbers in it."""


def find_by_sampling(wanted: Callable[[Position], bool], arity: int, bits: int) -> Position | None:
    """A position that is `wanted`, among a fixed sample of numbers below 2 ** bits."""
    return next(filter(wanted, _sample(arity, bits)), None)


@cache
def _sample(arity: int, bits: int) -> tuple[Position, ...]:
    """Drawn once, since a class asks for the same sample many times over."""
    from hypothesis import HealthCheck, Phase, configuration, given, seed, settings
    from hypothesis import strategies as st
    from platformdirs import user_cache_path

    # Otherwise it leaves a folder wherever the command was run.
    configuration.set_hypothesis_home_dir(user_cache_path("game-grader") / "hypothesis")
    number = st.integers(0, 3) | st.integers(0, 100) | st.integers(0, 2**bits - 1)
    drawn: list[Position] = []

    @seed(0)
    @settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.tuples(*[st.tuples(*[number] * arity)] * POSITIONS))
    def draw(positions: tuple[Position, ...]) -> None:
        drawn.extend(positions)

    draw()
    return tuple(dict.fromkeys(drawn))
