"""Puts questions to z3, which gives up at the same point on every machine."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Thread
from typing import Any

from grader.conjecture.formula import Position
from grader.conjecture.prover.smtlib import symbol

QUERY_UNITS = 8_000_000
"""z3's own count of its work, for one question."""
TOTAL_UNITS = 30_000_000
SECONDS = 60.0
"""The outer limit, for the work that z3 fails to count."""


class GaveUp(Exception):
    """The solver cannot tell."""


@dataclass
class Solver:
    """Its limits are shared by all the questions that it is asked."""

    units: int = field(default_factory=lambda: TOTAL_UNITS)
    deadline: float = field(default_factory=lambda: time.monotonic() + SECONDS)

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self.deadline

    def model(self, script: str, variables: Sequence[str]) -> Position | None:
        """Values that satisfy the script, or None if there are none."""
        import z3

        if self.units <= 0 or self.out_of_time:
            raise GaveUp
        # In a context that has been used, the count of units depends on what came before.
        context = z3.Context()
        solver = z3.Solver(ctx=context)
        solver.set(rlimit=min(self.units, QUERY_UNITS), ctrl_c=False)
        solver.from_string(script)
        answer: list[Any] = []
        # z3 runs in a thread so that it can be left behind, should it ignore the interrupt too.
        thread = Thread(target=lambda: answer.append(solver.check()), daemon=True)
        thread.start()
        thread.join(max(0.0, self.deadline - time.monotonic()))
        if not answer:
            context.interrupt()
            thread.join(1)
            raise GaveUp
        self.units -= solver.statistics().get_key_value("rlimit count")
        if answer[0] == z3.unknown:
            raise GaveUp
        if answer[0] == z3.unsat:
            return None
        model = solver.model()
        values = {name.name(): model[name] for name in model.decls()}
        return tuple(values[symbol(name)].as_long() for name in variables)
