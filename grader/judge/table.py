"""Reads a table of `I` and `II`: bare and in order, or with each position beside its winner."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from grader.assignment.model import Outcomes, Position
from grader.judge.prose import HEDGE, Unreadable, refuse_doubt, without_prompts

TOKEN = re.compile(
    r"""\b(?: (?:player\s?|p)? (?P<player>ii?) | player\s?(?P<named>1|2|one|two) | p(?P<p>[12]) )\b
    | (?<![a-z_0-9]) (?P<number>[0-9]{1,30})""",
    re.VERBOSE,
)
FIRST = {"i", "1", "one"}
NOT_A_WINNER = re.compile(r"\[i\]|\bi\s?=(?=\s?[0-9])|\b[dmn][ _]?\{?ii?\b\}?(?=\s?=)")
WITH_MOVE = re.compile(r"\(['\"]?(ii?)['\"]?,\s?(?:[0-9]+|none)\)")
"""The sheet writes one cell as the pair (I, 1): the winner and the winning move."""
HEADING = re.compile(r"^\W*i\W+(?:[dm]_?i\b|w\b|winner|result|outcome|who)")
LOSER = re.compile(r"\b(?:lose[sr]?|losing|lost)\b|\bii?\s?/\s?ii?\b")


@dataclass(frozen=True)
class Table:
    cells: str
    """`W`, `L` or `-` for each position that was asked about, then any surplus winners."""
    count: int | None = None
    """How many winners a bare table gave. They are lined up from its start."""


def read_table(output: str, expected: Outcomes) -> Table:
    text = without_prompts(output).lower()
    text = WITH_MOVE.sub(r" \1 ", NOT_A_WINNER.sub(" ", text))
    entries = list(_entries(text, len(expected.high)))
    size = len(expected.cells)
    if not entries and size:
        raise Unreadable("The output has no I or II.")
    refuse_doubt(text, HEDGE)
    labelled = [at is not None for at, _ in entries]
    # A title such as `W[1..5] =` is not the label of the first winner in a list.
    if not any(labelled[1:]) and (len(entries) != 1 or not labelled[0]):
        cells = "".join(cell for _, cell in entries)
        return Table(cells.ljust(size, "-"), len(cells))
    if not all(labelled):
        raise Unreadable("Some winners have their position beside them, and some do not.")
    given: dict[Position | None, str] = {}
    for at, cell in entries:
        if given.setdefault(at, cell) != cell:
            raise Unreadable(f"The output gives both I and II for {name_cell(at or ())}.")
    return Table("".join(given.get(position, "-") for position in expected.positions()))


def name_cell(position: Position) -> str:
    return f"W[{', '.join(map(str, position))}]"


def _entries(text: str, arity: int) -> Iterator[tuple[Position | None, str]]:
    above: list[int] = []
    for line in text.splitlines():
        if HEADING.match(line):
            continue
        winners: list[tuple[list[int], str]] = []
        numbers: list[int] = []
        for player, named, short, number in TOKEN.findall(line):
            if number:
                numbers.append(int(number))
            else:
                winners.append((numbers, "W" if (player or named or short) in FIRST else "L"))
                numbers = []
        if not winners:
            above = numbers or above
            continue
        refuse_doubt(line)
        if loser := LOSER.search(line):
            raise Unreadable(f'"{loser[0]}" leaves it unclear who wins.')
        yield from _labelled(winners, numbers, above, arity)
        above = []


def _labelled(
    winners: list[tuple[list[int], str]], after: list[int], above: list[int], arity: int
) -> Iterator[tuple[Position | None, str]]:
    """One line's winners, each with the numbers before it, and the numbers after and above."""
    bare = not any(before for before, _ in winners)
    if bare and len(winners) == 1 and after and len(after) % arity == 0:
        # `Player II wins for 1, 5, 9`
        for at in range(0, len(after), arity):
            yield tuple(after[at : at + arity]), winners[0][1]
    elif bare and arity == 1 and len(above) == len(winners):
        # A row of positions over a row of winners.
        yield from (((n,), cell) for n, (_, cell) in zip(above, winners, strict=True))
    else:
        for before, cell in winners:
            yield (tuple(before[-arity:]) if len(before) >= arity else None), cell
