"""Cuts a student's file into plain sentences, each of which knows where it stood."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from grader.conjecture.finding import Misreading

MAX_SHOWN = 160

FIRST = (
    r"p ?[i1]|p_\{? ?[i1] ?\}?|player ?(?:i|1|one)|(?:first|1st|starting|next) player"
    r"|player to move|mover|i"
)
SECOND = r"p ?(?:ii|2)|p_\{? ?(?:ii|2) ?\}?|player ?(?:ii|2|two)|(?:second|2nd|previous) player|ii"
WINS = r"(?:always |will |can )?(?:wins?|has a winning strategy|force a win|is the winner)"
LOSES = r"(?:always |will )?loses?|(?:does ?n[o']t|cannot) win"
PLAYER = rf"(?:the )?(?:{FIRST}|{SECOND})"
IFF = (
    r"iff\b\.?|if,? and only if\b,?|(?:exactly|precisely) (?:when|if)\b|when and only when\b"
    r"|<=+>|<-+>|[⇔⟺↔]|\\iff\b|\\(?:long)?leftrightarrow\b"
)

MARKUP = re.compile(
    r"\\(?:left|right|[bB]igg?[lr]?|q?quad|item|noindent|displaystyle|maketitle)(?![a-zA-Z])"
    r"|\\(?:begin|end|documentclass|usepackage)(?:\[[^\]\n]{0,40}\])?\{[a-z*, ]{1,60}\}"
    r"|\\[\\()\[\],;:! ]|\\(?=[{}%&])|\\`|[$`\"“”\ufeff\u200b]|(?<=\w)~(?=[\w\\$])"
)
WRAPPED = (
    re.compile(
        r"\\(?:text[a-z]{0,2}|math[a-z]{2}|emph|mbox|operatorname|boxed|(?:sub)?section\*?)"
        r"\{((?:[^{}]|\{[^{}]{0,80}\}){0,300})\}"
    ),
    re.compile(r"(?<![\w)])\*\*(?=\S)([^*\n]{1,300})(?<=\S)\*\*(?![\w(])"),
)
PLAIN = str.maketrans("−–’₀₁₂₃₄₅₆₇₈₉\r", "--'0123456789\n")

WRAPPING = re.compile(
    rf"(?:{IFF}|\b(?:if|when|unless|and|or|not|mod|then|else|is|with|only|take)|[=≠≡≢+({{,]"
    rf"|\b(?:strategy|move)(?=:)):?\n"
    rf"|\n(?={IFF}|(?:and|or|then|else|unless|only if|\(?mod)\b|\\pmod|[=≠≡≢)}}])",
    re.IGNORECASE,
)
BREAK = re.compile(
    rf"\n|,? \(?(?:i\.e\.|that is|equivalently),? |(?<!\.)(?<!iff)[.!](?= |$|\n)|;| #"
    rf"|(?:,| and|, and|,? while) (?={PLAYER} (?:{WINS}|{LOSES}) (?:{IFF}|if|when|otherwise))"
    rf"|(?:,? and|,)? (?=(?:otherwise|else),? {PLAYER} (?:{WINS}|{LOSES}))"
    r"|(?:,? and|,)? (?=because\b|since\b|by taking\b|by removing\b|(?:the )?winning move\b)"
    r"|(?:,? and|,) (?=take\b|remove\b|strategy\b)| (?=strategy:)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Sentence:
    text: str
    offset: int


class Page:
    """A text without its markup, and with single spaces."""

    def __init__(self, text: str) -> None:
        self.typed = unicodedata.normalize("NFC", text)
        # Each character keeps its place until the spaces are merged.
        spaced = re.sub(r"[\U0001d400-\U0001d7ff！-～]", _plain_letter, self.typed.translate(PLAIN))
        for wrapper in WRAPPED:
            spaced = wrapper.sub(_unwrap, spaced)
        self.spaced = MARKUP.sub(lambda markup: " " * len(markup[0]), spaced)
        merged = re.sub(r"\s+", lambda gap: "\n" if "\n" in gap[0] else " ", self.spaced)
        self.plain = WRAPPING.sub(lambda end: end[0].replace("\n", " "), merged)

    def sentences(self) -> Iterator[Sentence]:
        start = 0
        ends = [stop.span() for stop in BREAK.finditer(self.plain)]
        for end, after in [*ends, (len(self.plain), 0)]:
            text = self.plain[start:end]
            if text.strip(" ,"):
                yield Sentence(text.strip(" ,"), end - len(text.lstrip(" ,")))
            start = after

    def misreading(self, offset: int, reason: str) -> Misreading:
        """The place in the text as typed that an offset in the plain text stands for."""
        for gap in re.finditer(r"\s{2,}", self.spaced):
            if gap.start() >= offset:
                break
            offset += len(gap[0]) - 1
        before = re.split("[\r\n]", self.typed[:offset][-MAX_SHOWN // 2 :])[-1]
        after = re.split("[\r\n]", self.typed[offset:][: MAX_SHOWN // 2])[0]
        return Misreading(before + after, len(before), reason)


def _plain_letter(letter: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", letter[0])[0]


def _unwrap(wrapped: re.Match[str]) -> str:
    return (" " * (wrapped.start(1) - wrapped.start()) + wrapped[1]).ljust(len(wrapped[0]))
