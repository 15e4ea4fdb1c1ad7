"""How diagnosis runs the student's program, and how often it can afford to."""

import re
from typing import Protocol

from grader.assignment.model import Case
from grader.judge.verdict import Judgement
from grader.program import Program
from grader.run.outcome import Run

QUICK_LANGUAGES = ("python", "c", "c++", "cpp")
QUICK_RUNS = 700
FEWEST_RUNS = 40


class Ask(Protocol):
    def __call__(
        self, case: Case, *, cpu: float | None = None, max_steps: int | None = None
    ) -> tuple[Run, Judgement]: ...


def run_budget(program: Program, cases: int, heavy: bool) -> int:
    """Where even the smallest run is dear, diagnosis gets as many runs as grading had.

    A run is dear if it starts a virtual machine, loads a package or is known to be `heavy`.
    """
    if program.language.name in QUICK_LANGUAGES and not heavy and not loads_packages(program):
        return QUICK_RUNS
    return min(max(cases, FEWEST_RUNS), QUICK_RUNS)


def loads_packages(program: Program) -> bool:
    source = program.files[program.main]
    return any(
        re.search(rb"\b(?:import|from)\b.*\b%b\b" % re.escape(package.encode()), source)
        for package in program.packages
    )
