"""What a student is told, in the same words on their page, in the terminal and in CI."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from grader.conjecture.finding import Finding
from grader.diagnose.model import Counterexample, Crash
from grader.judge.verdict import Verdict
from grader.report.cases import CaseRow, FailedCase, excerpt
from grader.report.text import clip, count, number, one_line, printable, some
from grader.report.visible import VisibleProblem, VisibleStudent
from grader.score.model import Status

WORDS: dict[Status | Verdict, str] = {
    Status.PASSED: "passed",
    Status.FAILED: "failed",
    Status.MISSING: "missing",
    Status.NEEDS_REVIEW: "needs review",
    Status.UNMARKED: "not marked yet",
    Verdict.CORRECT: "correct",
    Verdict.WRONG_ANSWER: "wrong answer",
    Verdict.UNREADABLE: "unreadable output",
    Verdict.CRASHED: "crashed",
    Verdict.COMPILE_ERROR: "does not compile",
    Verdict.TIME_LIMIT: "too slow",
    Verdict.MEMORY_LIMIT: "out of memory",
    Verdict.OUTPUT_LIMIT: "too much output",
    Verdict.SKIPPED: "not run",
    Verdict.GRADER_ERROR: "not decided",
}
AFTER_A_COUNT = WORDS | {
    Verdict.WRONG_ANSWER: "wrong",
    Verdict.UNREADABLE: "unreadable",
    Verdict.COMPILE_ERROR: "not compiled",
    Verdict.OUTPUT_LIMIT: "with too much output",
}
SET_BY_STAFF = "Your TA set this mark."


@dataclass(frozen=True)
class Remark:
    role: Literal["sentence", "step", "hint", "code"]
    text: str
    label: str = ""


def mark(student: VisibleStudent) -> str:
    if student.score is not None:
        return f"{number(student.score)} / {number(student.points)}"
    so_far = f"{number(student.score_so_far)} / {number(student.points - student.pending)} so far"
    rest = f", with {count(student.pending, 'point')} still to be marked"
    return so_far + rest if student.pending else so_far


def problem_mark(problem: VisibleProblem) -> str:
    return _out_of(problem.score, problem.points)


def partly_right(problem: VisibleProblem) -> bool:
    return problem.status is Status.FAILED and bool(problem.score)


def standing(problem: VisibleProblem) -> str:
    if problem.kind == "note" and problem.status is Status.PASSED:
        return "handed in"
    return "partly right" if partly_right(problem) else WORDS[problem.status]


def first_to_fix(student: VisibleStudent) -> VisibleProblem | None:
    """The fault that costs the most. One that the grader can explain goes before the rest."""

    def urgency(problem: VisibleProblem) -> tuple[bool, bool, bool, float]:
        lost = problem.points - (problem.score or 0)
        return lost > 0, problem.kind != "written", problem.status is not Status.MISSING, lost

    def faulty(problem: VisibleProblem) -> bool:
        misread = problem.score is None and bool(problem.finding and problem.finding.misreading)
        return misread or problem.status in (Status.FAILED, Status.MISSING)

    return max(filter(faulty, student.problems), key=urgency, default=None)


def tally(verdicts: Iterable[Verdict]) -> str:
    counts = Counter(verdicts).most_common()
    return ", ".join(f"{n} {AFTER_A_COUNT[verdict]}" for verdict, n in counts)


def row_name(row: CaseRow) -> str:
    unsaid = row.hidden and "hidden" not in row.name.lower()
    return f"{row.name} (hidden)" if unsaid else row.name


def breakdown(problem: VisibleProblem) -> list[str]:
    """Where the points went: a line for each row of cases, or each marked item of the rubric."""
    lines = []
    if not (problem.every_case_passes or problem.has(Verdict.COMPILE_ERROR)):
        for row in problem.rows:
            given = _out_of(None if problem.score is None else row.score, row.points)
            lines.append(f"{given:>11}  {row_name(row)}: {tally(row.verdicts)}")
    for line in problem.rubric:
        comment = f" Your TA writes: {line.comment}" if line.comment else ""
        lines.append(f"{_out_of(line.score, line.points):>11}  {one_line(line.text + comment)}")
    return lines


def remarks(problem: VisibleProblem) -> list[Remark]:
    """What happened, why, and what to try. The first is a sentence that can stand alone."""
    return [remark for remark in _remarks(problem) if remark.text]


def headline(problem: VisibleProblem) -> str:
    return next((remark.text for remark in remarks(problem)), standing(problem))


def side_notes(problem: VisibleProblem) -> list[str]:
    notes = [*problem.notes, SET_BY_STAFF] if problem.set_by_staff else [*problem.notes]
    if problem.comment:
        notes.append(f"Your TA writes: {problem.comment}")
    return notes


def plain_text(problem: VisibleProblem) -> str:
    lines = [f"{problem.id}: {standing(problem)}, {problem_mark(problem)}"]
    for remark in remarks(problem):
        if remark.role == "code":
            lines += [f"{remark.label}:", *(f"    {row}" for row in remark.text.split("\n"))]
        else:
            lines.append({"step": "  - ", "hint": "Hint: "}.get(remark.role, "") + remark.text)
    return printable("\n".join(lines + breakdown(problem) + side_notes(problem)))


def _out_of(score: float | None, points: float) -> str:
    return f"{'-' if score is None else number(score)} / {number(points)}"


def _remarks(problem: VisibleProblem) -> Iterator[Remark]:
    if problem.candidates:
        yield Remark("sentence", f"The answer may be in {some(list(problem.candidates), 8)}.")
    elif problem.status is Status.NEEDS_REVIEW and not problem.finding:
        yield Remark("sentence", "This has no mark until a TA has looked at it.")
    if problem.status is Status.MISSING:
        yield Remark("sentence", _missing(problem))
    elif problem.finding:
        yield from _finding(problem.finding)
    elif not problem.every_case_passes:
        yield from _program(problem)
    elif total := sum(len(row.verdicts) for row in problem.rows):
        yield Remark("sentence", f"All {total} cases pass." if total > 1 else "This is right.")
    elif problem.status is Status.UNMARKED:
        yield Remark("sentence", "Handed in. A TA will mark it.")
    elif problem.kind == "note" and problem.source.strip():
        yield Remark("sentence", clip(one_line(problem.source), 200))
    elif problem.status is Status.FAILED and problem.rubric:
        yield Remark("sentence", "The rubric shows where points were lost.")


def _missing(problem: VisibleProblem) -> str:
    if problem.kind == "written":
        return "No PDF or text was found for this part."
    suffix = ".py" if problem.kind == "program" else ".txt"
    return f"No file was found for this problem. Give it a name like {problem.id}{suffix}."


def _finding(finding: Finding) -> Iterator[Remark]:
    yield Remark("sentence", finding.summary)
    if slip := finding.misreading:
        yield Remark("code", slip.marked, "Where reading stopped")
        if slip.reason not in finding.summary:
            yield Remark("sentence", slip.reason)
    yield Remark("code", finding.reading, "Read as")
    yield from (Remark("step", step) for step in finding.steps)
    if finding.strategy:
        yield from _finding(finding.strategy)


def _program(problem: VisibleProblem) -> Iterator[Remark]:
    found, failed = problem.diagnosis, problem.failures.shortest
    if found.counterexample:
        yield from _counterexample(found.counterexample, failed)
    elif problem.has(Verdict.COMPILE_ERROR):
        yield Remark("sentence", "Your program does not compile, so no case was run.")
        if failed and not found.crash:
            yield Remark("code", failed[0].errors or failed[0].reason, "Error")
    elif failed and problem.by_hand:
        yield Remark("sentence", f"Your table is not right. {failed[0].reason}")
    elif failed:
        yield from _case(failed[0], found.crash)
    elif problem.status is not Status.NEEDS_REVIEW:
        verdicts = (v for row in problem.rows for v in row.verdicts if v is not Verdict.CORRECT)
        yield Remark("sentence", f"No public case fails. Among the others: {tally(verdicts)}.")
    if crash := found.crash:
        yield Remark("code", clip(crash.message, 2000), "Error")
        yield Remark("hint", crash.explanation)
    if found.mistake:
        yield Remark("sentence", found.mistake.explanation, found.mistake.name)
        yield Remark("hint", found.mistake.hint)
    yield Remark("sentence", found.pattern)
    if found.counterexample:
        yield Remark("code", found.counterexample.command, "See it yourself")


def _counterexample(example: Counterexample, failed: Iterable[FailedCase]) -> Iterator[Remark]:
    yield Remark("sentence", example.summary)
    yield from (Remark("step", step) for step in example.why)
    if not example.position:  # Not a game, so there is only the case to show.
        given = excerpt(example.input)
        yield Remark("code", given, "Input")
        yield Remark("code", next((c.expected for c in failed if c.input == given), ""), "Expected")
    if not example.why:
        yield Remark("code", excerpt(example.output), "Your output")
    if example.smallest:
        yield Remark("sentence", f"The smallest input that goes wrong is {example.input.strip()}.")


def _case(case: FailedCase, crash: Crash | None) -> Iterator[Remark]:
    yield Remark("sentence", f"Case {case.number}: {WORDS[case.verdict]}. {case.reason}".strip())
    yield Remark("code", case.input, "Input")
    yield Remark("code", case.expected, "Expected")
    yield Remark("code", case.output, "Your output")
    if not crash:
        yield Remark("code", case.errors, "Standard error")
