"""Reads `winning` or `losing`."""

import re

from grader.judge.prose import HEDGE, Unreadable, refuse_doubt, without_prompts

ANSWER = re.compile(r"(?<![a-z])(?:(winning|wins?|won)|loo?sing|loses?|loss|lost)(?![a-z])")
ASIDE = re.compile(
    r"""(?:\b(?:no|a|the)\s)? \b(?:winning|losing)\s(?:moves?|strateg(?:y|ies))\b
    | \blast\s(?:coin|stone)\s(?:now\s)?(?:wins|loses)\b
    | \b(?:whether|tells?|determines?|decides?|checks?)\b [^\n.:]{0,80}
      \b(?:winning|losing)(?:\sor\s(?:a\s)?|/)(?:winning|losing)\b
    | \bno\smatter\b [^\n.,]{0,60}""",
    re.VERBOSE,
)
"""Phrases that use the words of an answer, or of a doubt, and are neither."""
TURNED = re.compile(
    r"""\b(?: opponent | other\splayer | second | previous | ii | pii | p2 | player\s?(?:2|two|b)
      | 2nd | bob | computer | if )\b (?!\s?[=:]\s?\d)
    | (?:winning|losing|win|lose)s?\W{0,3}(?:position)?\s?[=:]\s?0\s*$""",
    re.VERBOSE,
)
"""Signs that the word is about the other player, or is the label of a `0`."""


def read_word(output: str) -> str:
    """`W` or `L`."""
    text = ASIDE.sub(" ", without_prompts(output).lower())
    found = set()
    before = ""
    for line in filter(None, map(str.strip, text.splitlines())):
        cells = {"W" if match[1] else "L" for match in ANSWER.finditer(line)}
        found |= cells
        if len(found) > 1:
            raise Unreadable("The output says both winning and losing.")
        if cells:
            refuse_doubt(line)
            if turned := TURNED.search(line):
                raise Unreadable(f'"{turned[0]}" leaves it unclear who wins.')
        # A lone word on the next or the last line, such as `not` or `False`, belongs to it.
        if cells and before.isalpha():
            refuse_doubt(before)
        if line.isalpha() and ANSWER.search(before):
            refuse_doubt(line)
        before = line
    if not found:
        raise Unreadable("The output says neither winning nor losing.")
    refuse_doubt(text, HEDGE)
    return found.pop()
