"""Feedback on an exercise that is not a game: its first public case that fails."""

from collections.abc import Sequence

from grader.assignment.model import ProgramProblem
from grader.diagnose.asking import Ask
from grader.diagnose.counterexample import case_counterexample
from grader.diagnose.crash import explain_crash
from grader.diagnose.model import Diagnosis
from grader.diagnose.observation import NOT_RUN
from grader.judge.verdict import LIMITS, Judgement, Verdict
from grader.program import Program

REPEATS = 4
VARIES = "Its answers change from run to run: it passed this case when it was run again."


def first_failure(
    problem: ProgramProblem,
    program: Program,
    judgements: Sequence[Judgement],
    ask: Ask | None = None,
) -> Diagnosis:
    secret = {case.input for case in problem.cases if case.hidden}
    for case, judgement in zip(problem.cases, judgements, strict=True):
        if case.input in secret or judgement.verdict in (Verdict.CORRECT, *NOT_RUN):
            continue
        pattern = ""
        if ask and judgement.verdict not in LIMITS:
            for _ in range(REPEATS):
                again = ask(case)[1]
                if again.verdict is judgement.verdict and not judgement.output + judgement.errors:
                    judgement = again  # Grading keeps the output of its first failures alone.
                if again.verdict is Verdict.CORRECT:
                    pattern = VARIES
        crashed = judgement.verdict is Verdict.CRASHED
        return Diagnosis(
            counterexample=case_counterexample(case, judgement, program),
            pattern=pattern,
            crash=explain_crash(judgement, program) if crashed else None,
        )
    return Diagnosis()
