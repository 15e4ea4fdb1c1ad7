"""The words around an answer: prompts, which are dropped, and doubts, which spoil it."""

import re
from collections.abc import Iterable


class Unreadable(Exception):
    """No single, definite answer can be read. The argument says why."""


COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}m")
# Each alternative is anchored and bounded, so that a megabyte on one line takes linear time.
PROMPT = re.compile(
    r"""(?: ^ | (?<=[?:>.!]\s) | (?<=[?:>]) ) [ \t]{0,8}
    (?: (?:please|enter|type|input|give|provide|choose|insert)\b [^\n:>?]{0,200} (?::|>{1,3})
      | (?:is|are|do|does|can|will|who|what|which|how)\b [^\n?]{0,200} \? )
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
HEDGES = (
    "maybe|perhaps|probably|possibly|likely|unlikely|might|guess|unsure|unknown|unclear|either"
    "|not sure|think|seems|could be|may be|or not|error|invalid|todo"
)
HEDGE = re.compile(rf"\b(?:{HEDGES})\b", re.IGNORECASE)
DOUBT = re.compile(
    rf"""\b(?: {HEDGES.replace(" ", "[ ]")} | or | nor | not | no | non | never | neither | none
      | cannot | isnt | false | untrue | unless | hardly | almost | nearly | except | but
      | opposite | instead | far[ ]from | without | unable | impossible | fails? )\b
    | n['’]t\b | [?¬≠~] | != | (?<!\S)!\w""",
    re.IGNORECASE | re.VERBOSE,
)


def without_known_prompts(output: str, prompts: Iterable[str]) -> str:
    """Removes what Python's `input` is known to have written."""
    kept, start = [], 0
    for prompt in prompts:
        if prompt and (at := output.find(prompt, start)) >= 0:
            kept.append(output[start:at])
            start = at + len(prompt)
    return "".join(kept) + output[start:]


def without_prompts(output: str) -> str:
    """Removes what reads like a prompt, for programs that print theirs."""
    return PROMPT.sub(" ", COLOUR.sub("", output))


def refuse_doubt(text: str, doubts: re.Pattern[str] = DOUBT) -> None:
    if doubt := doubts.search(text):
        raise Unreadable(f'The answer comes with "{doubt[0]}", so it is not a definite one.')


def shorten(text: str, length: int = 60) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
