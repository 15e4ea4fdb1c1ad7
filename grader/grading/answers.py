"""Opens an assignment whose answers may have to come from the instructor's own program."""

from collections.abc import Sequence
from pathlib import Path

from grader.assignment.load import load_assignment
from grader.assignment.model import Assignment
from grader.errors import BadInput
from grader.judge.prose import without_known_prompts
from grader.program import Input, Limits, Program
from grader.run.confinement import best_effort
from grader.run.outcome import CompileError, Ending
from grader.run.sandbox import Sandbox


def open_assignment(name: str | Path) -> Assignment:
    return load_assignment(name, _answers)


def _answers(solution: Program, limits: Limits, inputs: Sequence[Input]) -> list[str]:
    answers = []
    try:
        with Sandbox(solution, limits, best_effort()) as sandbox:
            for number, given in enumerate(inputs, 1):
                run = sandbox.run(given)
                printed = without_known_prompts(run.stdout, run.prompts)
                answer = run.returned if given.call else printed
                if run.ending is not Ending.FINISHED or answer is None:
                    # The input may be a hidden one, and this may be a log that students read.
                    how = run.ending.value.replace("_", " ")
                    raise BadInput(
                        f"{solution.main} gives no answer to case {number} of those that need "
                        f"one ({', '.join(filter(None, (how, run.cause)))}); "
                        "run it on that input to see why"
                    )
                answers.append(answer)
    except CompileError as error:
        raise BadInput(f"{solution.main} does not compile:\n{error}") from error
    return answers
