"""What a TA sees of one student: their page, and what was kept from them."""

from dataclasses import dataclass
from pathlib import Path

from grader.assignment.model import WrittenProblem
from grader.intake.model import Student
from grader.report.cases import Failures, failures
from grader.report.concerns import Concern, concerns
from grader.report.documents import Document, copy_document
from grader.report.visible import RubricLine, VisibleProblem, VisibleStudent, whole_rubric
from grader.score.model import StudentResult

MOST_CANDIDATES = 12


@dataclass(frozen=True)
class Reading:
    """The written parts that the same documents answer, so that one PDF stands beside them all."""

    parts: list[tuple[VisibleProblem, list[RubricLine]]]
    documents: list[Document]
    evidence: list[str]
    """The problems whose automatic results stand beside the rubric."""


@dataclass(frozen=True)
class Record:
    """The rest of an automatic problem's story."""

    hidden: Failures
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
            reading.evidence.extend(problem.problem.evidence)
        else:
            records[shown.id] = Record(failures(problem, hidden=True), copied(candidates))
    return StaffView(
        dict(result.submission.student.keys),
        sorted(files),
        list(concerns(result)),
        list(readings.values()),
        records,
        *neighbours,
    )
