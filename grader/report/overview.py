"""The class as a whole: its marks, and the faults that students share. For staff only."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from statistics import mean, median

from grader.assignment.model import ProgramProblem
from grader.intake.model import Student
from grader.judge.verdict import Verdict
from grader.report.cases import NO_FAULT, short_answer
from grader.report.concerns import Concern, Topic, class_concerns, unmarked
from grader.report.text import clip, number
from grader.score.model import Change, ClassResult, ProblemResult, Status

NEARLY_ALL = 0.8
FEWEST_TO_COMPARE = 3
MOST_HARD_CASES = 10
"""For each problem."""


@dataclass(frozen=True)
class Row:
    student: Student
    late: bool
    score: float | None
    score_so_far: float
    cells: list[tuple[Status, float | None, str]]
    """For each problem: the status, the score and the mistake's name."""


@dataclass(frozen=True)
class Distribution:
    bars: list[tuple[str, int]]
    median: float
    mean: float
    complete: bool


@dataclass(frozen=True)
class SharedFault:
    problem: str
    title: str
    named: bool
    """Whether the title is the name of a known mistake."""
    description: str
    students: list[Student]


@dataclass(frozen=True)
class HardCase:
    problem: str
    number: int
    hidden: bool
    input: str
    expected: str
    failed: int
    ran: int


@dataclass(frozen=True)
class Overview:
    title: str
    points: float
    columns: list[tuple[str, float]]
    concerns: dict[Topic, list[Concern]]
    unmarked: list[Student]
    notices: tuple[str, ...]
    confinement: dict[str, bool]
    changes: tuple[Change, ...]
    marks_sheet: str
    rows: list[Row]
    distribution: Distribution | None
    faults: list[SharedFault]
    hard_cases: list[HardCase]

    @property
    def students(self) -> dict[str, Student]:
        return {row.student.id: row.student for row in self.rows}


def overview(result: ClassResult) -> Overview:
    problems = result.assignment.problems
    answers: dict[str, list[tuple[Student, ProblemResult]]] = defaultdict(list)
    rows = []
    for each in result.students:
        student = each.submission.student
        for answer in each.problems:
            answers[answer.problem.id].append((student, answer))
        cells = [(answer.status, answer.score, _mistake(answer)) for answer in each.problems]
        rows.append(Row(student, each.submission.late, each.score, each.score_so_far, cells))
    programs = [problem for problem in problems if isinstance(problem, ProgramProblem)]
    faults = [fault for problem in programs for fault in _faults(problem.id, answers[problem.id])]
    return Overview(
        title=result.assignment.title,
        points=result.assignment.points,
        columns=[(problem.id, problem.points) for problem in problems],
        concerns=class_concerns(result),
        unmarked=unmarked(result),
        notices=result.notices,
        confinement=dict(result.confinement),
        changes=result.changes,
        marks_sheet=result.marks_sheet,
        rows=rows,
        distribution=_distribution(rows, result.assignment.points) if rows else None,
        faults=sorted(faults, key=lambda fault: -len(fault.students)),
        hard_cases=[case for problem in programs for case in _hard(problem, answers[problem.id])],
    )


def _mistake(answer: ProblemResult) -> str:
    mistake = answer.evidence.diagnosis.mistake
    return mistake.name if mistake else ""


def _distribution(rows: list[Row], points: float) -> Distribution:
    """Each bar runs from its label up to the next. Full marks have the last bar."""
    marks = [row.score_so_far for row in rows]
    step = max(ceil(points / 10), 1)
    starts = [*range(0, ceil(points), step), points]
    heights = Counter(max((s for s in starts if s <= mark), default=0) for mark in marks)
    bars = [(number(start), heights[start]) for start in starts]
    return Distribution(bars, median(marks), mean(marks), all(r.score is not None for r in rows))


def _faults(problem: str, answers: list[tuple[Student, ProblemResult]]) -> Iterator[SharedFault]:
    groups: dict[object, SharedFault] = {}
    for student, answer in answers:
        found, judgements = answer.evidence.diagnosis, answer.evidence.judgements
        verdicts = [judgement.verdict for judgement in judgements]
        key: object
        if found.mistake:
            key = title = found.mistake.name
            description = found.mistake.hint
        elif wrong := verdicts.count(Verdict.WRONG_ANSWER):
            key = tuple((j.verdict, j.cells or (j.reason, j.output)) for j in judgements)
            title = "The same wrong answers"
            description = f"Wrong on {wrong} of {len(judgements)} cases. {found.pattern}".strip()
        elif found.crash and Verdict.CRASHED in verdicts:
            title = "The same error"
            key = description = clip(found.crash.message.strip().rpartition("\n")[2], 200)
        else:
            continue
        fault = SharedFault(problem, title, bool(found.mistake), description, [])
        groups.setdefault(key, fault).students.append(student)
    return (fault for fault in groups.values() if fault.named or len(fault.students) > 1)


def _hard(problem: ProgramProblem, answers: list[tuple[Student, ProblemResult]]) -> list[HardCase]:
    """Cases that nearly all fail, among the programs that compile and were given them."""
    runs = [a.evidence.judgements for _, a in answers if not a.evidence.by_hand]
    columns = zip(*filter(None, runs), strict=True)
    hard = []
    for place, (case, column) in enumerate(zip(problem.cases, columns, strict=False), 1):
        verdicts = [j.verdict for j in column if j.verdict is not Verdict.COMPILE_ERROR]
        failed = sum(verdict not in NO_FAULT for verdict in verdicts)
        ran = failed + verdicts.count(Verdict.CORRECT)
        if ran >= FEWEST_TO_COMPARE and failed >= NEARLY_ALL * ran:
            asked, answer = clip(case.input.text, 200, 6), clip(short_answer(case.expected), 200, 7)
            hard.append(HardCase(problem.id, place, case.hidden, asked, answer, failed, ran))
    return sorted(hard, key=lambda case: -case.failed)[:MOST_HARD_CASES]
