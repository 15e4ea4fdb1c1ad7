"""Says where a program goes wrong, when no known mistake says why."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from grader.assignment.model import GameChoice, Position
from grader.diagnose.observation import Observation, Record
from grader.judge.verdict import Verdict

MOST_CELLS = 30_000
"""Of any one table, for choosing a region. Whether the region holds is checked on all."""
LARGEST_SHARE = 0.7
"""A region that holds more of the positions tried says too little."""
CHANCE = 0.01
"""How likely it may be that faults strewn at random would all lie in the region."""
FEWEST_OUTSIDE = 10

Point = tuple[Position, str]
"""A position, and its true outcome; or an input, and no outcome."""
Region = tuple[str, Callable[[Position, str], bool]]


def describe_region(game: GameChoice, record: Record) -> str:
    """The tightest region that holds every fault. A hidden fault outside it leaves it unsaid."""
    faults = record.faults()
    by_cell = all(next(each.wrong_cells(), None) for each in faults)
    answered = [each for each in record.visible.values() if not each.slow]
    tried = {point for each in answered for point in islice(_points(each, by_cell), MOST_CELLS)}
    wrong = {point for each in faults for point in _faulty(each, by_cell)}
    tried |= wrong
    if not wrong or len(tried) - len(wrong) < FEWEST_OUTSIDE:
        return ""
    verb = "crashes" if {each.verdict for each in faults} == {Verdict.CRASHED} else "is wrong"
    opening = f"Of the {len(tried):,} {'positions' if by_cell else 'inputs'} tried, it {verb}"
    hidden = {point for each in record.hidden_faults() for point in _faulty(each, by_cell)}
    if len(wrong) == 1:
        return f"{opening} on this one alone." if hidden <= wrong else ""

    sized = [
        (sum(holds(*point) for point in tried), index, words, holds)
        for index, (words, holds) in enumerate(_regions(game, [at for at, _ in wrong]))
        if all(holds(*point) for point in wrong)
    ]
    if not sized:
        return ""
    size, _, words, holds = min(sized)
    share = size / len(tried)
    telling = share <= LARGEST_SHARE and share ** len(wrong) <= CHANCE
    if telling and len(tried) - size >= FEWEST_OUTSIDE and all(holds(*at) for at in hidden):
        return f"{opening} only when {words}."
    return ""


def _points(seen: Observation, by_cell: bool) -> Iterable[Point]:
    return (cell[:2] for cell in seen.cells()) if by_cell else [(seen.numbers, "")]


def _faulty(seen: Observation, by_cell: bool) -> list[Point]:
    cells = [cell[:2] for cell in seen.wrong_cells()] if by_cell else []
    return cells or [(seen.numbers, "")]


def _regions(game: GameChoice, wrong: list[Position]) -> Iterator[Region]:
    if game.source is not None:
        largest = min(map(max, wrong))
        yield "a number is 0", lambda at, _: 0 in at
        yield f"a number is {largest} or more", lambda at, _: max(at) >= largest
    elif game.name.endswith("nim"):
        yield from _nim_regions(wrong)
    else:
        fewest, most = min(at[0] for at in wrong), max(at[0] for at in wrong)
        yield "there are no stones", lambda at, _: at[0] == 0
        yield f"there are {fewest} or more stones", lambda at, _: at[0] >= fewest
        yield f"there are fewer than {most + 1} stones", lambda at, _: at[0] <= most
        if game.name == "cash":
            yield from CASH_REGIONS
    yield "the player to move should lose", lambda _, outcome: outcome == "L"
    yield "the player to move should win", lambda _, outcome: outcome == "W"


def _nim_regions(wrong: list[Position]) -> Iterator[Region]:
    piles, largest = min(map(len, wrong)), min(map(max, wrong))

    def empty(pile: int) -> Region:
        return f"pile {pile + 1} is empty", lambda at, _: at[pile : pile + 1] == (0,)

    yield "there is just one pile", lambda at, _: len(at) == 1
    yield f"there are {piles} or more piles", lambda at, _: len(at) >= piles
    yield "the number of piles is not three", lambda at, _: len(at) != 3
    yield "no pile has more than one coin", lambda at, _: max(at) <= 1
    yield f"a pile has {largest} or more coins", lambda at, _: max(at) >= largest
    yield "all the coins are in one pile", lambda at, _: max(at) == sum(at)
    yield "a pile is empty", lambda at, _: 0 in at
    yield "no pile is empty", lambda at, _: 0 not in at
    yield from map(empty, range(piles))
    yield "two piles are the same size", lambda at, _: len(set(at)) < len(at)
    yield "the piles are not in rising order", lambda at, _: list(at) != sorted(at)


CASH_REGIONS: tuple[Region, ...] = (
    ("player I has no money", lambda at, _: at[1] == 0),
    ("player II has no money", lambda at, _: at[2] == 0),
    ("a player has no money", lambda at, _: 0 in at[1:]),
    ("the purses are equal", lambda at, _: at[1] == at[2]),
    ("player I has more money than player II", lambda at, _: at[1] > at[2]),
    ("player II has more money than player I", lambda at, _: at[1] < at[2]),
    ("the purses differ", lambda at, _: at[1] != at[2]),
    ("there are more stones than a player has dollars", lambda at, _: at[0] > min(at[1:])),
)
