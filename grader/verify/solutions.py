"""Whether the model solutions pass, with time to spare."""

from grader.assignment.model import ProgramProblem
from grader.judge.cases import judge_run
from grader.judge.verdict import Verdict
from grader.program import Program
from grader.report.advice import WORDS
from grader.run.confinement import best_effort
from grader.run.outcome import CompileError
from grader.run.sandbox import Sandbox
from grader.verify.check import Check

SPARE = 3
"""A student's right program may well be this many times slower than the model."""


def check_solution(problem: ProgramProblem, solution: Program) -> Check:
    slowest = 0.0
    try:
        with Sandbox(solution, problem.limits, best_effort()) as sandbox:
            for number, case in enumerate(problem.cases, 1):
                run = sandbox.run(case.input)
                slowest = max(slowest, run.cpu)
                if (judgement := judge_run(run, case)).verdict is not Verdict.CORRECT:
                    said = f"{solution.main} fails case {number}: {WORDS[judgement.verdict]}."
                    detail = f"The input is {case.input.text.strip()[:200]}. {judgement.reason}"
                    return Check(False, f"{said} {'It is hidden.' if case.hidden else detail}")
    except CompileError as error:
        return Check(False, f"{solution.main} does not compile:\n{str(error)[:1000]}")
    said = (
        f"{solution.main} passes all {len(problem.cases)} cases. "
        f"The slowest takes {slowest:.2f} s of {problem.limits.cpu:g} s."
    )
    if slowest * SPARE > problem.limits.cpu:
        return Check(False, f"{said} Allow it {SPARE} times as long, or make the cases smaller.")
    return Check(True, said)
