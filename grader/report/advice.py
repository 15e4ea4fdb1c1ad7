"""What a student is told, in the same words on their page, in the terminal and in CI."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from grader.conjecture.finding import Finding
from grader.diagnose.model import Counterexample, Crash
from grader.judge.verdict import Verdict
from grader.report.text import clip, count, number, one_line, printable
from grader.report.visible import FailedCase, VisibleProblem, VisibleStudent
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


@dataclass(frozen=True)
class Remark:
    role: Literal["sentence", "step", "hint", "code"]
    text: str
    label: str = ""


def mark(student: VisibleStudent) -> str:
    if student.score is not None:
        return f"{number(student.score)} / {number(student.points)}"
    so_far = f"{number(student.score_so_far)} / {number(student.points - student.pending)} so far"
    return f"{so_far}, with {count(student.pending, 'point')} still to be marked"


def problem_mark(problem: VisibleProblem) -> str:
    return f"{'-' if problem.score is None else number(problem.score)} / {number(problem.points)}"


def standing(problem: VisibleProblem) -> str:
    """The status in words. An essay that lost a point has not "failed"."""
    if problem.status is Status.FAILED and problem.kind == "written":
        return "marked"
    if problem.status is Status.FAILED and problem.score:
        return "partly right"
    return WORDS[problem.status]


def first_to_fix(student: VisibleStudent) -> VisibleProblem | None:
    """The problem that lost the most points, and a program before an essay."""
    faulty = [p for p in student.problems if p.status in (Status.FAILED, Status.MISSING)]
    return max(
        faulty,
        key=lambda p: ((lost := p.points - (p.score or 0)) > 0, p.kind != "written", lost),
        default=None,
    )


def tally(verdicts: Iterable[Verdict]) -> str:
    return ", ".join(f"{n} {WORDS[verdict]}" for verdict, n in Counter(verdicts).most_common())


def remarks(problem: VisibleProblem) -> list[Remark]:
    """What happened, why, and what to try. The first is a sentence that can stand alone."""
    return [remark for remark in _remarks(problem) if remark.text]


def headline(problem: VisibleProblem) -> str:
    return next((remark.text for remark in remarks(problem)), standing(problem))


def side_notes(problem: VisibleProblem) -> list[str]:
    notes = list(problem.notes)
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
    for line in problem.rubric:
        if line.score is not None:
            given = f"{number(line.score)} / {number(line.points)}"
            lines.append(f"  {given}  {one_line(line.text)} {line.comment}".rstrip())
    if problem.verdicts and problem.status is not Status.PASSED:
        lines.append(f"Cases: {tally(problem.verdicts)}.")
    return printable("\n".join(lines + side_notes(problem)))


def _remarks(problem: VisibleProblem) -> Iterator[Remark]:
    if problem.status is Status.NEEDS_REVIEW:
        yield Remark("sentence", "A TA has to look at this before it gets a mark.")
        if problem.candidates:
            files = ", ".join(problem.candidates)
            yield Remark("sentence", f"It is not clear which file answers it: {files}.")
    if problem.status is Status.MISSING:
        yield Remark("sentence", _missing(problem))
    elif problem.finding:
        yield from _finding(problem.finding)
    elif any(verdict is not Verdict.CORRECT for verdict in problem.verdicts):
        yield from _program(problem)
    elif problem.verdicts:
        total = len(problem.verdicts)
        yield Remark(
            "sentence", f"All {total} cases pass." if total > 1 else "The answer is right."
        )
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
        yield Remark("code", f"{slip.line}\n{'^':>{slip.column + 1}}", "Where reading stopped")
        if slip.reason not in finding.summary:
            yield Remark("sentence", slip.reason)
    yield Remark("code", finding.reading, "Read as")
    yield from (Remark("step", step) for step in finding.steps)
    if finding.strategy:
        yield from _finding(finding.strategy)


def _program(problem: VisibleProblem) -> Iterator[Remark]:
    found = problem.diagnosis
    if found.counterexample:
        yield from _counterexample(found.counterexample)
    elif Verdict.COMPILE_ERROR in problem.verdicts:
        yield Remark("sentence", "Your program does not compile, so no case was run.")
        if problem.failures and not found.crash:
            first = problem.failures[0]
            yield Remark("code", first.errors or first.reason, "Error")
    elif problem.failures:
        yield from _case(min(problem.failures, key=lambda case: len(case.input)), found.crash)
    elif problem.status is not Status.NEEDS_REVIEW:
        hidden = (v for v, hide in zip(problem.verdicts, problem.hidden, strict=True) if hide)
        yield Remark("sentence", f"Only hidden cases fail. Their verdicts: {tally(hidden)}.")
    if crash := found.crash:
        yield Remark("code", clip(crash.message, 2000), "Error")
        yield Remark("hint", crash.explanation)
    if found.mistake:
        yield Remark("sentence", found.mistake.explanation, found.mistake.name)
        yield Remark("hint", found.mistake.hint)
    yield Remark("sentence", found.pattern)
    if found.counterexample:
        yield Remark("code", found.counterexample.command, "See it yourself")


def _counterexample(example: Counterexample) -> Iterator[Remark]:
    yield Remark("sentence", example.summary)
    yield from (Remark("step", step) for step in example.why)
    if example.verdict is Verdict.UNREADABLE:
        yield Remark("code", clip(example.output, 2000), "Your output")
    if example.smallest:
        yield Remark("sentence", f"The smallest input that goes wrong is {example.input.strip()}.")


def _case(case: FailedCase, crash: Crash | None) -> Iterator[Remark]:
    yield Remark("sentence", f"Case {case.number}: {WORDS[case.verdict]}. {case.reason}".strip())
    yield Remark("code", case.input, "Input")
    yield Remark("code", case.expected, "Expected")
    yield Remark("code", case.output, "Your output")
    if not crash:
        yield Remark("code", case.errors, "Standard error")
