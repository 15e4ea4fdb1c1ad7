"""What was found out about a program. None of it betrays a hidden case."""

from dataclasses import dataclass

from grader.judge.verdict import Verdict


@dataclass(frozen=True)
class Counterexample:
    input: str
    verdict: Verdict
    smallest: bool
    """Whether every smaller input was tried."""
    summary: str
    """`You answer winning for (0, 0, 1).` For a table, it names the first wrong cell."""
    position: tuple[int, ...] = ()
    """The position that is wrong: for a table, the first wrong cell."""
    variables: tuple[str, ...] = ()
    """What each number of the position counts: `pile 1`, `stones`, `your dollars`."""
    why: tuple[str, ...] = ()
    """The winning move, or the reply to every move, in sentences."""
    output: str = ""
    command: str = ""
    """A shell command that reproduces the failure."""


@dataclass(frozen=True)
class NamedMistake:
    name: str
    explanation: str
    """`On all 215 positions tried, your program solves the game in which the last coin wins.`"""
    hint: str
    from_sheet: bool = False
    """Whether the sheet's own hint leads to it."""


@dataclass(frozen=True)
class Crash:
    """A crash or a compile error, trimmed to the student's own lines."""

    message: str
    explanation: str = ""
    file: str = ""
    line: int | None = None


@dataclass(frozen=True)
class OutcomeMap:
    """A slice of the game's table.

    A cell is the true outcome: `W` or `L`, in lower case where the program was wrong, and `.`
    where it was not tried.
    """

    title: str
    rows: tuple[str, ...]
    row_axis: str
    column_axis: str
    row_labels: tuple[str, ...]
    column_labels: tuple[str, ...]


@dataclass(frozen=True)
class Growth:
    """How the steps that a program executes grow with its input. It never changes a mark."""

    rate: str
    """`constant`, `n`, `n^1.5`, `n^4`, `exponential` or `inconclusive`."""
    technique: str
    """`table or memo`, `recursion with no memo`, `closed form` or `inconclusive`."""
    steps: tuple[tuple[int, int], ...]
    """Pairs of n and the steps counted."""
    reference_rate: str
    reference_steps: tuple[tuple[int, int], ...]
    size: str
    """What n stands for: `three piles of n coins`."""


@dataclass(frozen=True)
class Diagnosis:
    counterexample: Counterexample | None = None
    mistake: NamedMistake | None = None
    pattern: str = ""
    """Where no mistake is named: `Wrong only when a pile is empty.`, or that answers vary."""
    crash: Crash | None = None
    map: OutcomeMap | None = None
    growth: Growth | None = None
