"""A student's source as numbered lines of tokens."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from grader.report.visible import VisibleProblem

if TYPE_CHECKING:
    from pygments.lexer import Lexer

MOST_LINES = 1500
LONGEST_LINE = 500
MOST_HIGHLIGHTED = 20_000
"""Characters. Some lexers take more than linear time, so longer files are shown plain."""
STYLES = {
    "Keyword": "k",
    "Operator.Word": "k",
    "Comment": "c",
    "Literal": "s",
    "Name.Function": "f",
}


@dataclass(frozen=True)
class Listing:
    lines: list[list[tuple[str, str]]]
    """Each line as pairs of a style and its text."""
    failing: int | None
    left_out: int


def listing(problem: VisibleProblem) -> Listing:
    rows = re.split(r"\r\n?|\n", problem.source.rstrip())
    text = "\n".join(
        row if len(row) <= LONGEST_LINE else f"{row[:LONGEST_LINE]} …" for row in rows[:MOST_LINES]
    )
    lexer = _lexer(problem.language) if len(text) <= MOST_HIGHLIGHTED else None
    tokens = [("", text)]
    if lexer:
        tokens = [(_style(kind), piece) for kind, piece in lexer.get_tokens(text)]
    lines: list[list[tuple[str, str]]] = [[]]
    for style, piece in tokens:
        for index, part in enumerate(piece.split("\n")):
            if index:
                lines.append([])
            if lines[-1] and lines[-1][-1][0] == style:
                part = lines[-1].pop()[1] + part
            lines[-1].append((style, part))
    return Listing(lines, failing_line(problem), max(len(rows) - MOST_LINES, 0))


def failing_line(problem: VisibleProblem) -> int | None:
    """The line of the problem's own file that failed. None if the fault is in a neighbour."""
    crash = problem.diagnosis.crash
    if not crash:
        return None
    own = {PurePosixPath(name).name for name in problem.files}
    return crash.line if not crash.file or PurePosixPath(crash.file).name in own else None


@cache
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language, stripnl=False, ensurenl=False) if language else None
    except ClassNotFound:
        return None


@cache
def _style(kind: tuple[str, ...]) -> str:
    name = ".".join(kind)
    return next((style for start, style in STYLES.items() if name.startswith(start)), "")
