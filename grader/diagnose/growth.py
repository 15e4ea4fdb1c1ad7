"""How the lines that a Python program executes grow with its input: the same on any machine."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise, product
from math import ceil, log

from grader.assignment.games import game_case
from grader.assignment.model import GameChoice
from grader.diagnose.asking import Ask, loads_packages
from grader.diagnose.model import Growth
from grader.program import Program
from grader.run.outcome import Ending
from reference.rules import Game, GameError

MOST_STEPS = 1_000_000
HEAVY_START = 5_000
SIDES = {1: (8, 16, 32, 64, 128, 256), 2: (3, 6, 12, 24, 48), 3: (2, 3, 4, 6, 8, 12)}
"""By the count of numbers in a position: the sides of the tables tried, each one more than n."""
UNKNOWN = "inconclusive"

Series = Sequence[tuple[int, int]]


def measure_growth(choice: GameChoice, program: Program, ask: Ask) -> Growth | None:
    game = choice.load()
    numbers = game.arity or 3
    if not program.language.is_python or numbers not in SIDES:
        return None
    steps: list[tuple[int, int]] = []
    try:
        reference = _reference(game, numbers)
        largest = SIDES[numbers][-1]
        for side in (*SIDES[numbers], largest * 4 // 3):
            # One more size tells a steep polynomial from the start of an exponential.
            if side > largest and _slopes(steps)[-1] < _slopes(reference)[-1] + 1:
                break
            run = ask(game_case(game, (side - 1,) * numbers), max_steps=MOST_STEPS)[0]
            if run.steps is None or (run.steps <= MOST_STEPS and run.ending is not Ending.FINISHED):
                break
            steps.append((side - 1, run.steps))
            if run.steps > MOST_STEPS:
                break
    except GameError:
        return None
    if not steps:
        return None
    rate = rate_of(steps, numbers, game.table)
    technique = UNKNOWN if loads_packages(program) else _technique(rate, steps[-1], game, numbers)
    finished = tuple(each for each in steps if each[1] <= MOST_STEPS) or tuple(steps)
    size = f"the input {' '.join('n' * numbers)}"
    reference_rate = rate_of(reference, numbers, game.table)
    return Growth(rate, technique, finished, reference_rate, reference, size)


def starts_heavy(growth: Growth | None) -> bool:
    return growth is not None and growth.steps[0][1] > HEAVY_START


def rate_of(series: Series, numbers: int, table: bool) -> str:
    """A count above `MOST_STEPS` was cut short, and is only a lower bound."""
    slopes = _slopes(series)
    # On logarithmic axes a polynomial straightens out, and an exponential keeps getting steeper.
    steep = min(max(numbers + 2.2, 1.25 * min(slopes[-4:], default=0)), 2 * numbers + 2.5)
    if len(slopes) > 1 and max(slopes[-2:]) > steep:
        return "exponential"
    finished = [each for each in series if each[1] <= MOST_STEPS]
    if len(finished) < 4:
        return UNKNOWN
    (slope,) = _slopes([finished[-3], finished[-1]])
    if slope < 0.1:
        return "constant"
    if not 0.7 < slope < numbers + 2.2:
        return UNKNOWN
    # At these sizes lower terms keep the slope under the degree. In NIM with cash it is over the
    # degree instead, since more of the moves become legal as the stones and purses grow.
    degree = ceil(2 * slope - 0.25) / 2 if numbers == 1 else ceil(slope - (0.55 if table else 0.35))
    return "n" if degree == 1 else f"n^{degree:g}"


def _slopes(series: Series) -> list[float]:
    points = [(log(n + 1), log(max(steps, 1))) for n, steps in series]
    return [(y - down) / (x - left) for (left, down), (x, y) in pairwise(points)]


def _technique(rate: str, last: tuple[int, int], game: Game, numbers: int) -> str:
    n, steps = last
    cells = (n + 1) ** numbers
    if rate == "exponential":
        return "recursion with no memo"
    if not game.table and steps < cells / 4 and not rate.startswith("n"):
        return "closed form"
    # Printing a table takes a few steps for each cell, however its cells were found.
    if game.table and steps <= 5 * cells:
        return "closed form" if steps < 2.5 * cells else UNKNOWN
    if rate.startswith("n") and (rate != "n" or numbers == 1):
        return "table or memo"
    return UNKNOWN


@cache
def _reference(game: Game, numbers: int) -> tuple[tuple[int, int], ...]:
    """The plain DP takes a step for each cell of its table, and one for each move from it."""

    def steps(side: int) -> int:
        cells = product(range(side), repeat=numbers)
        return sum(1 + sum(1 for _ in game.options(cell)) for cell in cells)

    return tuple((side - 1, steps(side)) for side in SIDES[numbers])
