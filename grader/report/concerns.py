"""What needs the TA's attention, most pressing first. For staff only."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from grader.intake.model import Student
from grader.judge.verdict import Verdict
from grader.report.cases import judged_cases
from grader.report.text import clip, count
from grader.score.model import ClassResult, ProblemResult, Status, StudentResult


class Topic(Enum):
    """A heading, and what to do about it."""

    REVIEW = (
        "Needs review",
        "These have no mark until you enter points, or choose a file, in the marks sheet.",
    )
    STALE = (
        "Changed since you marked it",
        "Read the new work. Then change the points in the marks sheet or, if they still stand, "
        'empty the row\'s "changed" cell.',
    )
    UNREADABLE = (
        "Unreadable output",
        "No answer could be read, so these cases earn nothing. If you can read a right answer, "
        "enter points in the marks sheet.",
    )
    HINT = (
        "Followed the sheet's faulty hint",
        "The sheet led them to this mistake. The assignment can set a credit for it by name.",
    )
    ALERT = ("Worth a look", "These have a mark, but something about them is unusual.")

    def __init__(self, heading: str, advice: str) -> None:
        self.heading, self.advice = heading, advice


@dataclass(frozen=True)
class Concern:
    topic: Topic
    student: Student
    problem: str
    text: str
    """This and the output may betray a hidden case."""
    output: str = ""


def class_concerns(result: ClassResult) -> dict[Topic, list[Concern]]:
    found = [concern for student in result.students for concern in concerns(student)]
    by_topic = {topic: [c for c in found if c.topic is topic] for topic in Topic}
    return {topic: listed for topic, listed in by_topic.items() if listed}


def concerns(result: StudentResult) -> Iterator[Concern]:
    student, refused = result.submission.student, result.submission.refused
    if refused and any(problem.status is Status.NEEDS_REVIEW for problem in result.problems):
        yield Concern(Topic.REVIEW, student, "", refused)
        return
    if result.deduction.fault:
        yield Concern(Topic.REVIEW, student, "", result.deduction.fault)
    if result.deduction.stale:
        yield Concern(Topic.STALE, student, "", "The deduction was entered for earlier work.")
    for problem in result.problems:
        for topic, text, output in _about(problem):
            yield Concern(topic, student, problem.problem.id, text, output)


def unmarked(result: ClassResult) -> list[Student]:
    return [
        student.submission.student
        for student in result.students
        if any(problem.status is Status.UNMARKED for problem in student.problems)
    ]


def _about(result: ProblemResult) -> Iterator[tuple[Topic, str, str]]:
    evidence, stale = result.evidence, result.stale
    said = " ".join(result.alerts)
    said = " ".join([said, *(e.fault for e in result.entries if e.fault not in said)]).strip()
    if result.status is Status.NEEDS_REVIEW and (said or not stale):
        unsaid = [name for name in result.match.candidates if name not in said]
        reasons = (
            said,
            evidence.trouble if evidence.trouble not in said else "",
            f"Candidates: {', '.join(result.match.candidates)}." if unsaid else "",
        )
        text = " ".join(filter(None, reasons)) or " ".join(result.notes)
        written = clip(evidence.source, 300, 6) if evidence.finding else ""
        if evidence.finding and evidence.finding.misreading:
            written = evidence.finding.misreading.marked or written
        yield Topic.REVIEW, text, written
    elif said:
        yield Topic.ALERT, said, ""
    if stale:
        yield Topic.STALE, "The points were entered for earlier work.", ""
    if result.staff.points is not None:
        return  # The TA has looked, and decided.
    unread = [(c, j) for c, j in judged_cases(result) if j.verdict is Verdict.UNREADABLE]
    if unread:
        case, judgement = unread[0]
        text = (
            f"{len(unread)} of {count(len(evidence.judgements), 'case')}. "
            f"For the input {clip(case.input.text, 60, 3)}: {judgement.reason}"
        )
        yield Topic.UNREADABLE, text, clip(judgement.output, 300, 6) or "(no output)"
    if (mistake := evidence.diagnosis.mistake) and mistake.from_sheet:
        yield Topic.HINT, mistake.name, ""
