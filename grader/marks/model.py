"""What the TA has entered for one student."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Entry:
    points: float | None = None
    comment: str = ""
    stale: bool = False
    """Whether the work has changed since these points were entered."""


@dataclass(frozen=True)
class StaffMarks:
    rubric: Mapping[tuple[str, str], Entry] = field(default_factory=dict)
    """By problem and rubric item."""
    problems: Mapping[str, Entry] = field(default_factory=dict)
    """By problem: a comment, and points that replace the automatic ones."""
    deduction: Entry = Entry()
    """Points off the total, with the reason; or only a comment on the whole."""
    files: Mapping[str, str] = field(default_factory=dict)
    """By problem: the file that the TA chose to answer it."""
