"""What a student may see of their result.

Their page, the terminal, JUnit and GitHub are made from these values alone. Each field is copied
by name, so whatever is added to a result stays with the staff until it is listed here.
"""

from dataclasses import dataclass

from grader.assignment.model import Case, Expected, ProgramProblem, Text, Value, WrittenProblem
from grader.conjecture.finding import Finding
from grader.diagnose.model import Diagnosis
from grader.judge.verdict import Judgement, Verdict
from grader.marks.model import Entry
from grader.report.text import clip
from grader.score.model import GroupResult, ProblemResult, Status, StudentResult

CASE_TEXT = 2000
"""The most characters shown of one case's input, answer or output."""
TABLE_CELLS = 24
NO_FAULT = (Verdict.CORRECT, Verdict.SKIPPED, Verdict.GRADER_ERROR)


@dataclass(frozen=True, slots=True)
class FailedCase:
    number: int
    verdict: Verdict
    hidden: bool
    input: str
    expected: str
    reason: str
    output: str
    errors: str


@dataclass(frozen=True)
class RubricLine:
    id: str
    text: str
    points: float
    score: float | None
    comment: str


@dataclass(frozen=True)
class VisibleProblem:
    id: str
    title: str
    kind: str
    status: Status
    score: float | None
    points: float
    files: tuple[str, ...]
    candidates: tuple[str, ...]
    notes: tuple[str, ...]
    comment: str
    set_by_staff: bool
    rubric: tuple[RubricLine, ...]
    """Only the items that a TA has marked: a rubric says what the answer is."""
    groups: tuple[GroupResult, ...]
    verdicts: tuple[Verdict, ...]
    hidden: tuple[bool, ...]
    failures: tuple[FailedCase, ...]
    """Public cases only."""
    diagnosis: Diagnosis
    finding: Finding | None
    source: str
    language: str


@dataclass(frozen=True)
class VisibleStudent:
    id: str
    name: str
    problems: tuple[VisibleProblem, ...]
    score: float | None
    score_so_far: float
    deduction: float
    comment: str
    late: bool
    submitted: str
    notes: tuple[str, ...]

    @property
    def points(self) -> float:
        return sum(problem.points for problem in self.problems)

    @property
    def pending(self) -> float:
        """The points that still wait for a TA."""
        return sum(problem.points for problem in self.problems if problem.score is None)


def visible(result: StudentResult) -> VisibleStudent:
    submission = result.submission
    return VisibleStudent(
        id=submission.student.id,
        name=submission.student.name or submission.student.id,
        problems=tuple(map(visible_problem, result.problems)),
        score=result.score,
        score_so_far=result.score_so_far,
        deduction=result.deduction.points or 0,
        comment=result.deduction.comment,
        late=submission.late,
        submitted=submission.submitted,
        notes=submission.notes,
    )


def visible_problem(result: ProblemResult) -> VisibleProblem:
    problem, evidence, cases = result.problem, result.evidence, judged_cases(result)
    return VisibleProblem(
        id=problem.id,
        title=problem.title or problem.id,
        kind=problem.kind,
        status=result.status,
        score=result.score,
        points=problem.points,
        files=result.match.files,
        candidates=result.match.candidates,
        notes=tuple(note for note in dict.fromkeys((result.match.note, *result.notes)) if note),
        comment=result.staff.comment,
        set_by_staff=result.staff.points is not None,
        rubric=tuple(line for line in whole_rubric(result) if line.score is not None),
        groups=() if evidence.by_hand else result.groups,
        verdicts=tuple(judgement.verdict for _, judgement in cases),
        hidden=tuple(case.hidden for case, _ in cases),
        failures=tuple(
            failed_case(number, case, judgement)
            for number, (case, judgement) in enumerate(cases, 1)
            if not case.hidden and judgement.verdict not in NO_FAULT
        ),
        diagnosis=evidence.diagnosis,
        finding=evidence.finding,
        source=evidence.source,
        language=evidence.language,
    )


def whole_rubric(result: ProblemResult) -> list[RubricLine]:
    problem, entries = result.problem, dict(result.rubric)
    items = problem.rubric if isinstance(problem, WrittenProblem) else ()
    marked = ((item, entries.get(item, Entry())) for item in items)
    return [RubricLine(i.id, i.text, i.points, entry.points, entry.comment) for i, entry in marked]


def judged_cases(result: ProblemResult) -> list[tuple[Case, Judgement]]:
    problem, evidence = result.problem, result.evidence
    if not isinstance(problem, ProgramProblem) or not evidence.judgements:
        return []
    cases = (problem.by_hand,) if evidence.by_hand and problem.by_hand else problem.cases
    return list(zip(cases, evidence.judgements, strict=True))


def failed_case(number: int, case: Case, judgement: Judgement) -> FailedCase:
    return FailedCase(
        number=number,
        verdict=judgement.verdict,
        hidden=case.hidden,
        input=clip(case.input.text, CASE_TEXT),
        expected=expected_text(case.expected),
        reason=clip(judgement.reason, CASE_TEXT),
        output=clip(judgement.output, CASE_TEXT),
        errors=clip(judgement.errors, CASE_TEXT),
    )


def expected_text(expected: Expected) -> str:
    if isinstance(expected, Text):
        return clip(expected.text, CASE_TEXT)
    if isinstance(expected, Value):
        return clip(expected.literal, CASE_TEXT)
    words = ("I", "II") if expected.table else ("winning", "losing")
    names = dict(zip("WL?", (*words, "either"), strict=True))
    rest = f" … ({len(expected.cells):,} in all)" if len(expected.cells) > TABLE_CELLS else ""
    return " ".join(names[cell] for cell in expected.cells[:TABLE_CELLS]) + rest
