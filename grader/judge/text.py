"""Compares output with expected text."""

import math
import re
from collections.abc import Sequence
from itertools import zip_longest

from grader.assignment.model import Text
from grader.judge.prose import DOUBT, Unreadable, refuse_doubt, shorten, without_prompts

NUMBER = re.compile(r"-?(?:[0-9]+(?:[.:/][0-9]+)*|\.[0-9]+)(?:e[-+]?[0-9]+)?")
TOKEN = re.compile(rf"(?<![\w.]){NUMBER.pattern}(?!\w)|\w+|\S")
PUNCTUATION = frozenset(",.;:!'\"`")
BRACKETS = frozenset("()[]{}")
ARROW = re.compile(r"[-=]{1,2}>|→")
SEPARATOR = re.compile(r"(?<![<>!])=|:(?![0-9])|(?<![0-9]):")
NAME = re.compile(r"\b[^\W\d]\w{0,40}(?:\[[^][\n]{0,40}\]|\([^()\n]{0,40}\)){0,4} ?[=:]")
VAGUE = re.compile(
    r"\b(?:than|about|approximately|around|roughly|least|most|minus|negative|over|under|above"
    r"|below|hundred|thousand|million|between|if)\b"
)
FILLER = frozenset([
    "the", "a", "an", "it", "is", "are", "was", "this", "that", "of", "for", "your", "answer",
    "result", "output", "number", "value", "word", "string", "text", "list", "so", "therefore", "=",
])  # fmt: skip


def compare_text(output: str, expected: Text, given: str) -> str | None:
    """None if the output is right, else the first difference. `given` is the input."""
    if expected.compare == "exact":
        return _difference(_lines(output), _lines(expected.text), "line", None)
    strict = _difference(output.split(), expected.text.split(), "word", expected.tolerance)
    if strict is None or expected.compare == "words":
        return strict

    ignored = PUNCTUATION if _brackets_matter(expected.text) else PUNCTUATION | BRACKETS
    wanted, echo = _tokens(expected.text, ignored), _tokens(given, ignored)
    # Where letter case or punctuation is all that the exercise changes, it is the answer.
    is_the_point = wanted == echo and expected.text.split() != given.split()
    if is_the_point or not any(token[-1].isalnum() for token in wanted):
        said = without_prompts(output).split()
        return _difference(said, expected.text.split(), "word", expected.tolerance)
    if _difference(_tokens(output, ignored), wanted, "word", expected.tolerance) is None:
        return None
    return _compare_loosely(output, wanted, echo, ignored, expected.tolerance)


def _compare_loosely(
    output: str, wanted: list[str], echo: list[str], ignored: frozenset[str], slack: float | None
) -> str | None:
    """Allows prompts, labels, and a sentence that may repeat the input."""
    text = ARROW.sub("=", without_prompts(output)).casefold()
    whole = _tokens(text, ignored)
    if not any(token[-1].isalnum() for token in whole):
        raise Unreadable("The output has no answer.")
    said = _tokens("\n".join(map(_without_labels, text.splitlines())), ignored)
    numeric = all(NUMBER.fullmatch(token) for token in wanted)
    if numeric:
        numbers = [token for token in said if NUMBER.fullmatch(token)]
        if not numbers:
            raise Unreadable("The output has no number for an answer.")
        # Only in a sentence is a repeated input told apart from a second answer.
        spare = len(numbers) - len(wanted)
        if 0 < spare < len(said) - len(wanted) and _follows(numbers[:spare], echo):
            numbers = numbers[spare:]
        difference = _difference(numbers, wanted, "number", slack)
        if difference is None:
            refuse_doubt(text)
            refuse_doubt(text, VAGUE)
            for line in filter(NUMBER.search, text.splitlines()):
                _refuse_signs(_tokens(_without_labels(line), ignored))
        elif spare > 0 and len(wanted) == 1:
            raise Unreadable("The output has more than one number that could be the answer.")
        return difference

    for tokens in (said, whole):
        if (rest := _around(tokens, wanted)) is not None:
            if not _follows([token for token in rest if token not in FILLER], echo):
                continue
            doubts = {d.casefold() for d in DOUBT.findall(text)} - {*wanted, *echo}
            if not doubts and (not rest or FILLER.intersection(rest)):
                return None
    if _around(whole, wanted) is not None:
        raise Unreadable("The output has other words that could change the answer.")
    return _difference(whole, wanted, "word", slack)


def _refuse_signs(tokens: list[str]) -> None:
    for token in tokens:
        if not token[-1].isalnum() and token not in "=$|*_":
            raise Unreadable(f'The answer comes with "{token}", which could change it.')


def _without_labels(line: str) -> str:
    parts = SEPARATOR.split(line)
    return parts[1] if len(parts) == 2 else NAME.sub(" ", line)


def _brackets_matter(expected: str) -> bool:
    """One pair round the whole is only a way to write a list."""
    return any(character in BRACKETS for character in expected.strip()[1:-1])


def _tokens(text: str, ignored: frozenset[str]) -> list[str]:
    return [token for token in TOKEN.findall(text.casefold()) if token not in ignored]


def _around(tokens: list[str], wanted: list[str]) -> list[str] | None:
    """What stands before and after the last `wanted` in `tokens`, if it is there."""
    before, found, after = f" {' '.join(tokens)} ".rpartition(f" {' '.join(wanted)} ")
    return before.split() + after.split() if found else None


def _follows(tokens: list[str], echo: list[str]) -> bool:
    """Whether the tokens all come from the input, in its order."""
    remaining = iter(echo)
    return all(token in remaining for token in tokens)


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").split("\n")[: -1 if text.endswith("\n") else None]


def _difference(
    said: Sequence[str], wanted: Sequence[str], unit: str, tolerance: float | None
) -> str | None:
    for place, (got, want) in enumerate(zip_longest(said, wanted), 1):
        if got == want:
            continue
        if got is None:
            return f'The output ends before {unit} {place}, which should be "{shorten(want)}".'
        if want is None:
            return f'The output goes on past the answer, with "{shorten(got)}".'
        if tolerance is None or not _close(got, want, tolerance):
            where = f"At {unit} {place}, the" if len(wanted) > 1 else "The"
            got, want = _from_difference(got, want)
            return f'{where} output has "{got}" where "{want}" is expected.'
    return None


def _from_difference(got: str, want: str) -> tuple[str, str]:
    same = next((i for i, (a, b) in enumerate(zip_longest(got, want)) if a != b), 0)
    if same < 50:
        return shorten(got), shorten(want)
    return "…" + shorten(got[same - 20 :]), "…" + shorten(want[same - 20 :])


def _close(got: str, want: str, tolerance: float) -> bool:
    try:
        return math.isclose(float(got), float(want), rel_tol=tolerance, abs_tol=tolerance)
    except ValueError:
        return False
