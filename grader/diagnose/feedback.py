"""Turns the record of a failing game program into feedback. It runs nothing and solves nothing."""

from dataclasses import replace

from grader.assignment.answers import WORD
from grader.assignment.model import GameChoice
from grader.diagnose.counterexample import Why, game_counterexample
from grader.diagnose.crash import explain_crash
from grader.diagnose.model import Crash, Diagnosis
from grader.diagnose.naming import Suspect, name_mistake
from grader.diagnose.observation import Observation, Record
from grader.diagnose.outcome_map import outcome_map
from grader.diagnose.region import describe_region
from grader.judge.verdict import Verdict
from grader.program import Program

STUCK = "No method is too slow for so small an input. Look for a loop or a wait that never ends."


def feedback(
    game: GameChoice,
    record: Record,
    least: Observation,
    *,
    smallest: bool,
    why: Why,
    suspects: list[Suspect],
    program: Program | None,
) -> Diagnosis:
    example = game_counterexample(game, least, smallest, why, program)
    mistake = name_mistake(suspects, record, "your program" if program else "your table")
    if least.verdict is Verdict.TIME_LIMIT:
        pattern = STUCK
    else:
        pattern = "" if mistake else describe_region(game, record)
    drawn = next(least.wrong_cells(), None) and example.why
    return Diagnosis(
        counterexample=example,
        mistake=mistake,
        pattern=pattern,
        crash=_crash(record, least, program) if program else None,
        map=outcome_map(example.position, example.variables, record, least) if drawn else None,
    )


def too_slow(record: Record) -> str:
    """For a program with no visible fault."""
    slow = [each for each in (*record.visible.values(), *record.hidden.values()) if each.slow]
    if not slow or record.hidden_faults():
        return ""
    lacks = "time" if any(each.verdict is Verdict.TIME_LIMIT for each in slow) else "memory"
    return f"Every answer that it gave is right, but on larger inputs it runs out of {lacks}."


def varies(first: Observation, second: Observation) -> str:
    given = " ".join(map(str, first.numbers))
    if {first.judgement.cells or first.answer, second.judgement.cells or second.answer} == {*"WL"}:
        detail = f"it gave both {WORD['W']} and {WORD['L']}"
    else:
        detail = "two runs did different things"
    return (
        f"Its answers change from run to run: for the input {given}, {detail}. "
        "Look for randomness, the clock, or a variable that is read before it is set."
    )


def _crash(record: Record, least: Observation, program: Program) -> Crash | None:
    if least.verdict is Verdict.CRASHED:
        return explain_crash(least.judgement, program)
    crashes = [each for each in record.faults() if each.verdict is Verdict.CRASHED]
    if not crashes:
        return None
    other = min(crashes, key=lambda each: (not each.judgement.errors, sum(each.numbers)))
    crash = explain_crash(other.judgement, program)
    also = f"It also crashes, on the input {' '.join(map(str, other.numbers))}."
    return replace(crash, explanation=f"{also} {crash.explanation}".strip())
