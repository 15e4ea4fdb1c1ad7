"""A problem without its hidden cases, and with only the points that the others earn."""

from dataclasses import replace

from grader.assignment.model import ProgramProblem
from grader.score.automatic import DIGITS


def public_part(problem: ProgramProblem) -> ProgramProblem:
    shown = (replace(g, cases=tuple(c for c in g.cases if not c.hidden)) for g in problem.groups)
    groups = tuple(group for group in shown if group.cases)
    share = sum(group.weight for group in groups) / sum(group.weight for group in problem.groups)
    return replace(
        problem,
        groups=groups if share else tuple(replace(group, weight=1) for group in groups),
        points=round(problem.points * share, DIGITS),
        credit={},
        solutions=(),
    )
