"""What a TA sees of one student: their page, and what was kept from them."""

from dataclasses import dataclass
from pathlib import Path

from grader.assignment.model import WrittenProblem
from grader.intake.model import Student
from grader.judge.verdict import Verdict
from grader.report.concerns import Concern, concerns
from grader.report.documents import Document, copy_document
from grader.report.visible import (
    FailedCase,
    RubricLine,
    VisibleProblem,
    VisibleStudent,
    failed_case,
    judged_cases,
    whole_rubric,
)
from grader.score.model import ProblemResult, StudentResult

MOST_CANDIDATES = 12


@dataclass(frozen=True)
class Reading:
    """The written parts that the same documents answer, so that one PDF stands beside them all."""

    parts: list[tuple[VisibleProblem, list[RubricLine]]]
    documents: list[Document]
    evidence: list[str]


@dataclass(frozen=True)
class Record:
    """The rest of an automatic problem's story."""

    failures: list[FailedCase]
    """Hidden cases too."""
    candidates: list[Document]


@dataclass(frozen=True)
class StaffView:
    keys: dict[str, str]
    files: list[str]
    concerns: list[Concern]
    readings: list[Reading]
    records: dict[str, Record]
    previous: Student | None
    next: Student | None

    @property
    def documents(self) -> list[Document]:
        written = [document for reading in self.readings for document in reading.documents]
        return written + [d for record in self.records.values() for d in record.candidates]


def staff_view(
    result: StudentResult,
    seen: VisibleStudent,
    neighbours: tuple[Student | None, Student | None],
    copies: Path,
) -> StaffView:
    files = result.submission.files

    def copied(names: tuple[str, ...]) -> list[Document]:
        return [copy_document(name, files[name], copies) for name in names if name in files]

    readings: dict[tuple[str, ...], Reading] = {}
    records = {}
    for problem, shown in zip(result.problems, seen.problems, strict=True):
        candidates = shown.candidates[:MOST_CANDIDATES]
        if isinstance(problem.problem, WrittenProblem):
            names = shown.files or candidates
            if names not in readings:
                readings[names] = Reading([], copied(names), [])
            reading = readings[names]
            reading.parts.append((shown, whole_rubric(problem)))
            reading.evidence.extend(
                e for e in problem.problem.evidence if e not in reading.evidence
            )
        else:
            records[shown.id] = Record(_failures(problem), copied(candidates))
    return StaffView(
        dict(result.submission.student.keys),
        sorted(files),
        list(concerns(result)),
        list(readings.values()),
        records,
        *neighbours,
    )


def _failures(result: ProblemResult) -> list[FailedCase]:
    passed_over = (Verdict.CORRECT, Verdict.SKIPPED, Verdict.COMPILE_ERROR)
    failed = (
        failed_case(number, case, judgement)
        for number, (case, judgement) in enumerate(judged_cases(result), 1)
        if judgement.verdict not in passed_over
    )
    return list(failed)
