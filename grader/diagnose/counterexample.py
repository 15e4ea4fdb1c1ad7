"""Puts a failing input into words."""

import re
import shlex
from collections.abc import Callable
from pathlib import PurePosixPath

from grader.assignment.answers import PLAYER, WORD
from grader.assignment.model import Case, GameChoice, Position
from grader.diagnose.model import Counterexample
from grader.diagnose.observation import Observation
from grader.judge.prose import shorten
from grader.judge.table import name_cell
from grader.judge.verdict import Judgement, Verdict
from grader.program import Input, Program

LONGEST_TYPED = 200
"""A longer input is not put into a command."""

Why = Callable[[Position], tuple[str, ...]]


def game_counterexample(
    game: GameChoice, seen: Observation, smallest: bool, why: Why, program: Program | None
) -> Counterexample:
    """`program` is None for a table typed by hand."""
    given = " ".join(map(str, seen.numbers))
    position, outcome, answer = next(seen.wrong_cells(), (seen.numbers, "", ""))
    opening = f"For the input {given}, you" if program else "You"
    if not outcome:
        summary = _summary(given, seen.judgement) if program else _of_table(seen.judgement.reason)
    elif not seen.expected.table:
        shown = position[0] if len(position) == 1 else position
        summary = f"You answer {WORD[answer]} for {shown}."
    elif seen.judgement.reason.startswith("It prints"):
        # With too many or too few winners, no cell is sure to be the one that was meant.
        summary = _summary(given, seen.judgement) if program else _of_table(seen.judgement.reason)
        position, outcome = seen.numbers, ""
    elif answer == "-":
        summary = f"{opening} give no winner for {name_cell(position)}."
    else:
        cell, winner = name_cell(position), PLAYER[outcome]
        summary = f"{opening} give {PLAYER[answer]} for {cell}, but the winner is {winner}."
    return Counterexample(
        input=given,
        verdict=seen.verdict,
        smallest=smallest,
        summary=summary,
        position=position,
        variables=variables(game, len(position)),
        why=why(position) if outcome else (),
        output=seen.judgement.output,
        command=command(program, Input(given)) if program else "",
    )


def case_counterexample(case: Case, judgement: Judgement, program: Program) -> Counterexample:
    """For an exercise that is not a game, whose inputs have no order of size."""
    given = shorten(" ".join(case.input.text.split()))
    return Counterexample(
        input=case.input.text,
        verdict=judgement.verdict,
        smallest=False,
        summary=_summary(given, judgement, case.input.call),
        output=judgement.output,
        command=command(program, case.input),
    )


def variables(game: GameChoice, count: int) -> tuple[str, ...]:
    if game.source is not None:
        signature = re.search(r"^def options\(([\w\s,:]*)\)", game.source, re.MULTILINE)
        names = re.findall(r"(?:^|,)\s*(\w+)", signature[1]) if signature else []
        return tuple(names if len(names) == count else (f"number {i + 1}" for i in range(count)))
    if game.name == "cash":
        return ("stones", "player I's dollars", "player II's dollars")
    if game.name.endswith("nim"):
        return tuple(f"pile {i + 1}" for i in range(count))
    return ("stones",)


def command(program: Program, given: Input) -> str:
    """For a POSIX shell in the student's folder. Empty where no short command would do."""
    main, text = PurePosixPath(program.main), given.text.removesuffix("\n")
    if len(text) > LONGEST_TYPED or main.suffix.lower() == ".ipynb":
        return ""
    file = shlex.quote(f"./{main}" if program.main.startswith("-") else program.main)
    if given.call:
        script = f"import runpy; print(repr(eval({text!r}, runpy.run_path({program.main!r}))))"
        if main.stem.isidentifier() and len(main.parts) == 1:
            script = f"from {main.stem} import *; print(repr({text}))"
        return f"python3 -c {shlex.quote(script)}"
    if not given.stream.endswith("\n"):
        feed = f"printf %s {shlex.quote(text)}"
    elif re.fullmatch(r"\d+(?: \d+)*", text):
        feed = f"echo {text}"
    else:
        feed = "printf '%s\\n' " + " ".join(map(shlex.quote, text.split("\n")))
    return {
        "python": f"{feed} | python3 {file}",
        "c": f"gcc {file} -lm && {feed} | ./a.out",
        "c++": f"g++ {file} && {feed} | ./a.out",
        "java": f"{feed} | java {file}",
        "javascript": f"{feed} | node {file}",
    }.get(program.language.name, "")


def _summary(given: str, judgement: Judgement, call: bool = False) -> str:
    reason = judgement.reason or "It fails."
    if reason.startswith("It "):
        reason = "your program " + reason.removeprefix("It ")
    elif judgement.verdict is Verdict.UNREADABLE:
        reason = f"no answer can be read. {reason}"
    else:
        reason = reason[0].lower() + reason[1:]
    return f"For {given if call else f'the input {given}' if given else 'no input'}, {reason}"


def _of_table(reason: str) -> str:
    return reason.replace("It prints", "Your table has").replace("The output", "Your table")
