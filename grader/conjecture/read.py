"""Finds the rule, and the winning move, in all that a student wrote. It never guesses."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from grader.conjecture import wording
from grader.conjecture.finding import Finding, Misreading
from grader.conjecture.formula import Formula, negate
from grader.conjecture.numbers import Unreadable
from grader.conjecture.parse import parse_condition, parse_number
from grader.conjecture.periodic import same_rule
from grader.conjecture.sentences import Page, Sentence

MAX_CHARACTERS = 2_000_000
MAX_SENTENCES = 1000
MAX_STATEMENTS = 12


@dataclass(frozen=True)
class Claim:
    """That the player to move wins iff `rule`."""

    rule: Formula
    moves: str | None
    """The move set that the student named, as `{1,2,3}`."""


@dataclass(frozen=True)
class Conjecture:
    claims: tuple[Claim, ...]
    """More than one only if each is about a different move set."""
    move: Formula | Misreading | None
    """How many stones to take."""


def read_conjecture(text: str, variables: Sequence[str], start: int) -> Conjecture | Misreading:
    if len(text) > MAX_CHARACTERS:
        return Misreading("", 0, f"the text may have at most {MAX_CHARACTERS:,} characters")
    reader = _Reader(Page(text), variables, start)
    try:
        for count, sentence in enumerate(reader.page.sentences()):
            if count == MAX_SENTENCES and not reader.explaining:
                raise Unreadable(sentence.offset, f"the limit is {MAX_SENTENCES:,} sentences")
            reader.read(sentence)
        return Conjecture(reader.claims(), reader.move)
    except Unreadable as error:
        return reader.page.misreading(error.offset, error.reason)


def read_move(text: str, variables: Sequence[str]) -> Formula | Misreading:
    """A winning move on its own, with or without the word `take`."""
    page = Page(text)
    found = wording.MOVE.fullmatch(page.plain.replace("\n", " ").rstrip(" ."))
    assert found is not None
    try:
        return parse_number(found["formula"], variables)
    except Unreadable as error:
        return page.misreading(found.start("formula") + error.offset, error.reason)


def unread(misreading: Misreading, what: str = "conjecture") -> Finding:
    summary = f"The {what} could not be read: {misreading.reason}."
    return Finding("unknown", summary, misreading=misreading)


@dataclass(frozen=True)
class _Statement:
    rule: Formula
    moves: str | None
    offset: int
    winners: frozenset[bool]
    """For whom it says when they win: True is Player I. An `iff` speaks for both."""


@dataclass
class _Reader:
    page: Page
    variables: Sequence[str]
    start: int
    statements: list[_Statement] = field(default_factory=list)
    move: Formula | Misreading | None = None
    moves: str | None = None
    """The move set that a heading named."""
    explaining: bool = False
    """Whether this is the proof, the strategy or the table of part (a)."""
    framed: bool = False
    """Whether words were passed over that could say for whom a bare formula speaks."""
    attempts: int = 0

    def read(self, sentence: Sentence) -> None:
        label = wording.LABEL.match(sentence.text)
        assert label is not None
        text, offset = sentence.text[label.end() :], sentence.offset + label.end()
        part = (label["part"] or label["bare"] or "").lower()
        if part == "b" or (label["heading"] and not self.statements):
            self.explaining = False
        elif part and (part == "c" or self.page.plain[offset:].strip()):
            self.explaining = bool(self.statements) or bool(re.search(r"b\)", self.page.plain))
        if wording.PROOF.match(text):
            self.explaining = True
        if not text or self._move(text, offset):
            return
        try:
            self._rule(text, offset)
        except Unreadable:
            if self.attempts > MAX_STATEMENTS or not (self.explaining or self._harmless(text)):
                raise

    def claims(self) -> tuple[Claim, ...]:
        if not self.statements:
            raise Unreadable(0, 'no rule was found; write "PI wins iff" and a formula')
        named = list(dict.fromkeys(s.moves for s in self.statements if s.moves))
        claims = []
        games: Sequence[str | None] = named
        for moves in games or [self.moves]:
            first, *others = about = [s for s in self.statements if s.moves in (moves, None)]
            for other in others:
                if not same_rule(first.rule, other.rule, self.start):
                    raise Unreadable(other.offset, "this is a second rule; keep only one")
            if len({winner for statement in about for winner in statement.winners}) < 2:
                raise Unreadable(first.offset, '"if" and "when" claim one direction; write "iff"')
            claims.append(Claim(first.rule, moves))
        return tuple(claims)

    def _rule(self, text: str, offset: int) -> None:
        if self.statements and (otherwise := wording.OTHERWISE.fullmatch(text)):
            if not self.explaining:
                last = self.statements[-1]
                if last.winners == {_first_wins(otherwise)}:
                    raise Unreadable(offset, "this names the same winner again")
                self.statements[-1] = replace(last, winners=frozenset({True, False}))
            return
        stated = next(filter(None, (form.fullmatch(text) for form in wording.STATEMENTS)), None)
        if self.explaining and (not stated or stated.groupdict().get("one_way")):
            return
        if wording.SETTING.fullmatch(text) or wording.RANGE.fullmatch(text):
            self.moves = self._setting(text, offset) or self.moves
            return
        found = stated or wording.BARE.fullmatch(text)
        assert found is not None
        begin, end = found.span("formula")
        if tail := wording.TAIL.search(text, max(begin, end - 200), end):
            end = tail.start()
        rule = self._parse(parse_condition, text[begin:end], offset + begin)
        self.attempts += 1
        if self.attempts > MAX_STATEMENTS:
            raise Unreadable(offset, f"the rule may be stated at most {MAX_STATEMENTS} times")
        moves = self._setting(text[:begin] + " " * (end - begin) + text[end:], offset)
        words = found.groupdict()
        if not stated and self.framed:
            raise Unreadable(offset, 'it is unclear who wins then; write "PI wins iff" before this')
        winner = _first_wins(found)
        if winner == bool(words.get("unless")):
            rule = negate(rule)
        winners = frozenset({winner} if words.get("one_way") else {True, False})
        self.moves = moves or self.moves
        self.statements.append(_Statement(rule, self.moves, offset + begin, winners))

    def _setting(self, text: str, offset: int) -> str | None:
        """The move set that the words around a formula name."""
        for bound in wording.FROM.finditer(text):
            if int(bound[2]) + (bound[1] == ">") > self.start:
                raise Unreadable(
                    offset + bound.start(), f"the rule must cover every n from {self.start}"
                )
        # `{1,2,}` is the sheet's own misprint, so to copy it is not to choose a set.
        sets = [found for found in wording.MOVES.finditer(text) if not found[2]]
        if sets[1:]:
            raise Unreadable(offset + sets[1].start(), "this is a second move set")
        if not sets:
            return None
        return "{" + ",".join(map(str, sorted(set(map(int, sets[0][1].split(",")))))) + "}"

    def _move(self, text: str, offset: int) -> bool:
        """Whether the sentence is about the winning move, which is then recorded."""
        found = wording.MOVE.fullmatch(text)
        assert found is not None
        if found["label"] and not wording.SETTING.fullmatch(text) and "{" not in found["formula"]:
            self.explaining = self.explaining or bool(self.statements)
        elif self.explaining or not found["verb"]:
            return False
        move: Formula | Misreading
        try:
            move = self._parse(parse_number, found["formula"], offset + found.start("formula"))
        except Unreadable as error:
            if wording.RETRACTION.search(text) and not self.explaining:
                raise
            move = self.move or self.page.misreading(error.offset, error.reason)
        if self.move is None or isinstance(self.move, Misreading):
            self.move = move
        elif move != self.move:
            self.move = self.page.misreading(offset, "this is a second move; keep only one")
        return True

    def _harmless(self, text: str) -> bool:
        """Whether words that are no rule can be passed over: a name, a table or a comment."""
        if wording.RETRACTION.search(text) or wording.IFF_WORD.search(text):
            return False
        if self.statements and wording.EXAMPLES.fullmatch(text):
            return True
        words = wording.MOVE_SET.sub("", text)
        mathematical = wording.MATHEMATICS.search(words)
        if wording.HEDGE.search(text) and (mathematical or re.search("[0-9]", words)):
            return False
        if wording.ASIDE.match(text):
            return True
        if not self.statements:
            if wording.PLAYERS.search(text) or wording.HEDGE.search(text):
                self.framed = True
            if wording.TABLE_ROW.fullmatch(text) or wording.FULL_NAME.fullmatch(text):
                return True
        elif re.match(r"[-+(]? ?[0-9]", text):
            return False
        return not mathematical or bool(wording.COMMENT.match(text))

    def _parse(
        self, parse: Callable[[str, Sequence[str]], Formula], text: str, offset: int
    ) -> Formula:
        try:
            return parse(text, self.variables)
        except Unreadable as error:
            raise Unreadable(offset + error.offset, error.reason) from None


def _first_wins(found: re.Match[str]) -> bool:
    words = found.groupdict()
    return sum(bool(words.get(turn)) for turn in ("second", "loses", "two", "losing")) % 2 == 0
