"""Runs a problem's cases on one program, at a bounded cost however badly it behaves.

A limit ends its all-or-nothing group. After `FULL_TRIES` time limits, each case left gets a short
try, which is enough for a program that loops on some inputs and is quick on the rest. After
`MISSES` groups in a row end at a limit, the rest are not run.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from grader.assignment.model import Case, ProgramProblem
from grader.judge.cases import judge_run
from grader.judge.verdict import LIMITS, Judgement, Verdict
from grader.run.sandbox import Sandbox

FULL_TRIES = 3
SHORT_TRY = 1 / 20
MISSES = 20
EXCERPTS = 20
"""How many failures keep their output, among public cases and among hidden ones."""

GROUP_LOST = Judgement(Verdict.SKIPPED, "Not run: an earlier case of its group hit a limit.")
CUT_SHORT = Judgement(Verdict.SKIPPED, "Not run to the end: the program kept hitting its limits.")
GOLDEN = 0.6180339887


class _FastPathDiffers(Exception):
    """A case that failed in a forked interpreter passes in a new one."""


def run_cases(problem: ProgramProblem, sandbox: Sandbox) -> tuple[Judgement, ...]:
    """A judgement for each of the problem's cases, in their order."""
    try:
        return _Trial(problem, sandbox, fresh=False).run()
    except _FastPathDiffers:
        return _Trial(problem, sandbox, fresh=True).run()


@dataclass
class _Trial:
    problem: ProgramProblem
    sandbox: Sandbox
    fresh: bool
    time_limits: int = 0
    misses: int = 0
    slowest: float = 0
    confirmed: set[Verdict] = field(default_factory=set)
    failures: list[int] = field(default_factory=lambda: [0, 0])

    def run(self) -> tuple[Judgement, ...]:
        groups = self.problem.groups
        judged = {index: self._group(groups[index].cases) for index in self._order()}
        return tuple(judgement for index in sorted(judged) for judgement in judged[index])

    def _order(self) -> Iterator[int]:
        """As written; once limits pile up, spread out, so that a run of misses is a fair sample."""
        count = len(self.problem.groups)
        for index in range(count):
            if max(self.time_limits, self.misses) >= FULL_TRIES:
                yield from sorted(range(index, count), key=lambda i: (i - index) * GOLDEN % 1)
                return
            yield index

    def _group(self, cases: tuple[Case, ...]) -> list[Judgement]:
        if self.misses >= MISSES:
            return [CUT_SHORT] * len(cases)
        judgements = []
        for case in cases:
            judgements.append(last := self._case(case))
            if last is CUT_SHORT or last.verdict in LIMITS:
                self.misses += 1
                rest = CUT_SHORT if last is CUT_SHORT else GROUP_LOST
                return judgements + [rest] * (len(cases) - len(judgements))
        self.misses = 0
        return judgements

    def _case(self, case: Case) -> Judgement:
        cpu, limit = None, self.problem.limits.cpu
        if self.time_limits >= FULL_TRIES:
            cpu = min(limit, max(limit * SHORT_TRY, 3 * self.slowest))
        run = self.sandbox.run(case.input, cpu=cpu, fresh=self.fresh)
        judgement = judge_run(run, case)
        if judgement.verdict is Verdict.CORRECT:
            self.slowest = max(self.slowest, run.cpu)
            return judgement
        if judgement.verdict is Verdict.TIME_LIMIT:
            if cpu not in (None, limit):
                return CUT_SHORT
            self.time_limits += 1
        elif not self.fresh and judgement.verdict not in self.confirmed:
            self.confirmed.add(judgement.verdict)
            again = judge_run(self.sandbox.run(case.input, cpu=cpu, fresh=True), case)
            if again.verdict is Verdict.CORRECT:
                raise _FastPathDiffers
        self.failures[case.hidden] += 1
        if self.failures[case.hidden] > EXCERPTS:
            return replace(judgement, output="", errors="")
        return judgement
