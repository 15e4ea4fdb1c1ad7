"""All the checks for one problem."""

from collections.abc import Iterator

from grader.assignment.model import ConjectureProblem, Problem, ProgramProblem
from grader.verify.answers import check_answers, check_conjecture
from grader.verify.cases import check_guessing, check_mistakes
from grader.verify.check import Check
from grader.verify.solutions import check_solution


def verify_problem(problem: Problem) -> Iterator[Check]:
    if isinstance(problem, ConjectureProblem):
        yield from check_conjecture(problem)
    if not isinstance(problem, ProgramProblem):
        return
    if problem.game:
        game = problem.game.load()
        yield from check_answers(problem, game)
        yield from check_mistakes(problem, game)
    yield check_guessing(problem)
    yield from (check_solution(problem, solution) for solution in problem.solutions)
    if not problem.solutions:
        yield Check(None, 'It has no "solution", so nothing shows that its limits are fair.')
