"""What the TA has entered, and the work that it was entered for."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.intake.model import Match, Submission


@dataclass(frozen=True)
class Entry:
    points: float | None = None
    comment: str = ""
    stale: bool = False
    """Whether the work has changed since this was entered."""
    fault: str = ""
    """Why what the TA typed cannot be used. There is then no mark. For staff only."""


@dataclass(frozen=True)
class StaffMarks:
    rubric: Mapping[tuple[str, str], Entry] = field(default_factory=dict)
    """By problem and rubric item."""
    problems: Mapping[str, Entry] = field(default_factory=dict)
    """By problem: a comment, and points that replace the automatic ones or the rubric's sum."""
    deduction: Entry = Entry()
    """Points off the total, with the reason; or only a comment on the whole."""
    files: Mapping[str, str] = field(default_factory=dict)
    """By problem: the file that the TA chose to answer it."""


@dataclass(frozen=True)
class Work:
    submission: Submission
    matches: Mapping[str, Match]
    """By problem."""


@dataclass(frozen=True)
class Sheet:
    marks: Mapping[str, StaffMarks]
    """By student id, for every student."""
    notices: tuple[str, ...]
    digest: str
    """The SHA-256 of the file that holds these marks."""
    work: Mapping[str, Mapping[str, str]]
    """By student and problem: the fingerprint of what was handed in."""
