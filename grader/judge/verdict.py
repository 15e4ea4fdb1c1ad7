"""The result of one case."""

from dataclasses import dataclass
from enum import Enum


class Verdict(str, Enum):
    CORRECT = "correct"
    WRONG_ANSWER = "wrong_answer"
    UNREADABLE = "unreadable"
    CRASHED = "crashed"
    COMPILE_ERROR = "compile_error"
    TIME_LIMIT = "time_limit"
    MEMORY_LIMIT = "memory_limit"
    OUTPUT_LIMIT = "output_limit"
    SKIPPED = "skipped"
    GRADER_ERROR = "grader_error"


LIMITS = (Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT, Verdict.OUTPUT_LIMIT)


@dataclass(frozen=True, slots=True)
class Judgement:
    """Every field but the verdict can betray a hidden case. A correct one has no others."""

    verdict: Verdict
    reason: str = ""
    """What went wrong, in a sentence that points to the first difference."""
    cells: str = ""
    """A wrong answer to a game as it was read, like `Outcomes.cells`; `-` where none was given."""
    output: str = ""
    """The start and the end of what the program printed or returned."""
    errors: str = ""
    """The same of its standard error."""
