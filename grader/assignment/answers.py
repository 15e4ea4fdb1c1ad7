"""Expected answers as text."""

from collections.abc import Iterator

from grader.assignment.model import Expected, Outcomes, Text

WORD = {"W": "winning", "L": "losing", "?": "winning"}
PLAYER = {"W": "I", "L": "II", "?": "I"}


def answer_lines(outcomes: Outcomes) -> Iterator[str]:
    """What a model program prints. An undefined position is a misère ending, so it wins."""
    if not outcomes.table:
        return iter([WORD[outcomes.cells]])
    players = (PLAYER[cell] for cell in outcomes.cells)
    if len(outcomes.high) == 1:
        return players
    row = "%d " * len(outcomes.high) + "%s"
    return (row % (*at, player) for at, player in zip(outcomes.positions(), players, strict=True))


def expected_text(expected: Expected) -> str:
    if isinstance(expected, Outcomes):
        return "\n".join(answer_lines(expected))
    return expected.text if isinstance(expected, Text) else expected.literal
