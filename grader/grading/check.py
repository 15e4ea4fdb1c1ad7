"""Checks one student's own work, as grading would but with nothing stored."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.assignment.model import Assignment
from grader.errors import BadInput
from grader.grading.examine import EXPERTS, Experts, examine
from grader.grading.tasks import tasks_of, wanted_files
from grader.intake.download import read_one
from grader.intake.match import match_files
from grader.marks.model import StaffMarks
from grader.run.confinement import best_effort
from grader.score.model import ProblemResult, Status, StudentResult
from grader.score.student import score_student


def check_one(
    assignment: Assignment, path: Path, only: Sequence[str] = (), experts: Experts = EXPERTS
) -> tuple[Assignment, StudentResult]:
    """The problems that were checked, and the result. A lone file is checked for its own."""
    only = [_problem_id(assignment, name) for name in only]
    with TemporaryDirectory(prefix="grader-") as scratch:
        submission = read_one(path, Path(scratch))
        if submission.refused:
            raise BadInput(f"{path}: {submission.refused}")
        wanted = wanted_files(assignment)
        if list(submission.files) == [path.name] and path.is_file():
            wanted = tuple(w for w in wanted if w.id in only or not only)
            matches = match_files(submission, wanted, {})
            only = only or [problem for problem, match in matches.items() if match.files]
            submission = replace(submission, files=_with_neighbours(path))
        else:
            matches = match_files(submission, wanted, {})
        if only:
            problems = tuple(problem for problem in assignment.problems if problem.id in only)
            assignment = replace(assignment, problems=problems)
        confinement = best_effort()
        evidence = {
            task.problem.id: examine(task, confinement, experts)
            for task in tasks_of(assignment, submission, matches)
        }
    result = score_student(assignment, submission, matches, evidence, StaffMarks())
    return assignment, replace(result, problems=tuple(map(_told_all, result.problems)))


def exit_status(result: StudentResult) -> int:
    """Written parts, and missing work that earns no points, do not make a check fail."""
    statuses = {
        each.status
        for each in result.problems
        if each.problem.kind != "written"
        and (each.problem.points or each.status is not Status.MISSING)
    }
    if statuses & {Status.FAILED, Status.MISSING}:
        return 1
    if Status.NEEDS_REVIEW in statuses:
        return 3
    return 1 if all(each.status is Status.MISSING for each in result.problems) else 0


def _problem_id(assignment: Assignment, name: str) -> str:
    ids = [problem.id for problem in assignment.problems]
    for problem in assignment.problems:
        if {name.casefold(), Path(name).stem.casefold()} & {
            known.casefold() for known in (problem.id, *problem.names)
        }:
            return problem.id
    advice = ", ".join(get_close_matches(name, ids, 1) or ids)
    raise BadInput(f'there is no problem "{name}"; try {advice}')


def _with_neighbours(path: Path) -> dict[str, Path]:
    """The file, and the modules or headers beside it that it may use."""
    beside = (other for other in path.parent.iterdir() if other.suffix in (path.suffix, ".h"))
    return {other.name: other for other in (*beside, path) if other.is_file()}


def _told_all(result: ProblemResult) -> ProblemResult:
    """There is no TA here to read why the grader could not decide."""
    if not result.evidence.trouble:
        return result
    return replace(result, notes=(*result.notes, result.evidence.trouble))
