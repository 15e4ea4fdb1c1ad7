"""Gives one run of one case its verdict."""

from dataclasses import replace
from functools import lru_cache
from itertools import islice

from grader.assignment.answers import PLAYER, WORD, expected_text
from grader.assignment.model import Case, Outcomes, Text, Value
from grader.judge.prose import Unreadable, without_known_prompts
from grader.judge.table import name_cell, read_table
from grader.judge.text import compare_text
from grader.judge.value import compare_value
from grader.judge.verdict import Judgement, Verdict
from grader.judge.word import read_word
from grader.run.outcome import Ending, Run

CORRECT = Judgement(Verdict.CORRECT)
EXCERPT = 2000
STOPPED = {
    Ending.TIME_LIMIT: "It ran out of time.",
    Ending.MEMORY_LIMIT: "It used too much memory.",
    Ending.OUTPUT_LIMIT: "It printed too much.",
}
READ_AGAIN = "EOFError: EOF when reading a line"


def judge_run(run: Run, case: Case) -> Judgement:
    judgement = _judge(run, case)
    if judgement.verdict is Verdict.CORRECT:
        return judgement
    shown = run.stdout if run.returned is None else run.returned
    return replace(judgement, output=_excerpt(shown), errors=_excerpt(run.stderr, 3 * EXCERPT))


def _judge(run: Run, case: Case) -> Judgement:
    if run.ending in STOPPED:
        return Judgement(Verdict(run.ending.value), STOPPED[run.ending])
    crashed = Judgement(
        Verdict.CRASHED, f"It crashed ({run.cause})." if run.cause else "It crashed."
    )
    if isinstance(case.expected, Value):
        if run.ending is Ending.CRASHED:
            return crashed
        if run.returned is None:
            return Judgement(Verdict.CRASHED, "The program ended before the function returned.")
        return _wrong(compare_value(run.returned, case.expected))
    # `input("Press Enter to exit")` after the answer is only a prompt, though it fails here.
    if run.ending is Ending.CRASHED and not run.stderr.rstrip().endswith(READ_AGAIN):
        return crashed
    judgement = _judge_output(run, case.expected, case.input.text)
    return crashed if run.ending is Ending.CRASHED and judgement is not CORRECT else judgement


def _judge_output(run: Run, expected: Outcomes | Text, given: str) -> Judgement:
    output = without_known_prompts(run.stdout, run.prompts)
    try:
        if isinstance(expected, Outcomes):
            return _judge_outcomes(output, expected)
        # An instructor who asks for exact output may well have its prompts in the answer.
        if run.prompts and run.stdout.split() == expected.text.split():
            output = run.stdout
        return _wrong(compare_text(output, expected, given))
    except Unreadable as why:
        return Judgement(Verdict.UNREADABLE, str(why) if output.strip() else "It printed nothing.")


def _judge_outcomes(output: str, expected: Outcomes) -> Judgement:
    if output.rstrip() == _model_output(expected):
        return CORRECT
    if not expected.table:
        cell = read_word(output)
        if expected.cells in (cell, "?"):
            return CORRECT
        return _wrong(f"It answers {WORD[cell]}, but the position is {WORD[expected.cells]}.", cell)

    table = read_table(output, expected)
    if table.count not in (None, len(expected.cells)):
        ends = map(name_cell, dict.fromkeys([expected.low, expected.high]))
        span = f": {' to '.join(ends)}" * bool(expected.cells)
        winners = f"{table.count} winner{'s' * (table.count != 1)}"
        reason = f"It prints {winners}, where there should be {len(expected.cells)}{span}."
        return _wrong(reason, table.cells)
    pairs = zip(table.cells, expected.cells, strict=True)
    at = next((i for i, (got, want) in enumerate(pairs) if want not in (got, "?")), None)
    if at is None:
        return CORRECT
    cell = name_cell(next(islice(expected.positions(), at, None)))
    if table.cells[at] == "-":
        return _wrong(f"It gives no winner for {cell}.", table.cells)
    got, want = PLAYER[table.cells[at]], PLAYER[expected.cells[at]]
    return _wrong(f"It gives {got} for {cell}, but the winner is {want}.", table.cells)


_model_output = lru_cache(maxsize=256)(expected_text)


def _wrong(reason: str | None, cells: str = "") -> Judgement:
    return CORRECT if reason is None else Judgement(Verdict.WRONG_ANSWER, reason, cells)


def _excerpt(text: str, length: int = EXCERPT) -> str:
    if len(text) <= length:
        return text
    left_out = f"\n… {len(text) - length:,} characters left out …\n"
    return text[: length // 2] + left_out + text[-length // 2 :]
