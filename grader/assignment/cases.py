"""Turns the entries under a problem's `cases` and `groups` into cases with expected answers."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.assignment import generate
from grader.assignment.document import Document, Place
from grader.assignment.games import game_case, read_numbers
from grader.assignment.literals import read_literal
from grader.assignment.model import Case, Group, Position, Text, Value
from grader.assignment.schema import CaseSpec, ProblemSpec
from grader.errors import BadInput
from grader.files import decode
from grader.program import Input
from reference.rules import Game, GameError

SOURCES = ("input", "call", "every", "random", "folder")
MAX_TABLE = 2_000_000
UNANSWERED = Text("\0")
"""Stands in for an answer that the instructor's solution has yet to give."""


@dataclass
class CaseMaker:
    document: Document
    place: Place
    spec: ProblemSpec
    game: Game | None
    seed: Callable[[bool], str]
    """The seed for hidden cases, or for public ones."""
    folders: list[Path] = field(default_factory=list)
    taken: set[Position] = field(default_factory=set)

    def groups(self) -> tuple[Group, ...]:
        entries = list(self._entries())
        made: dict[Place, list[Case]] = {}
        total = 0
        # Hidden draws come last, so that no public case depends on the secret.
        for place, entry, hidden in sorted(entries, key=lambda e: (bool(e[1].random), e[2])):
            try:
                made[place] = list(self._cases(place, entry, hidden))
                total += len(made[place])
            except (BadInput, GameError) as error:
                self.document.complain(place, str(error))
            if total > generate.MAX_CASES:
                self.document.complain(place, f"more than {generate.MAX_CASES:,} cases")
                return ()

        by_list: dict[Place, list[Case]] = {}
        for place, *_ in entries:
            by_list.setdefault(place[:-1], []).extend(made.get(place, ()))

        def under(*steps: str | int) -> tuple[Case, ...]:
            return tuple(by_list.get((*self.place, *steps, "cases"), ()))

        flat = [Group("", (case,)) for case in under()]
        named = [
            Group(g.name, under("groups", i), g.weight) for i, g in enumerate(self.spec.groups)
        ]
        return (*flat, *named)

    def _entries(self) -> Iterator[tuple[Place, CaseSpec, bool]]:
        for i, entry in enumerate(self.spec.cases):
            yield (*self.place, "cases", i), entry, bool(entry.hidden)
        for g, group in enumerate(self.spec.groups):
            if not group.cases:
                self.document.lacks((*self.place, "groups", g), 'the group has no "cases"')
            for i, entry in enumerate(group.cases):
                hidden = group.hidden if entry.hidden is None else entry.hidden
                yield (*self.place, "groups", g, "cases", i), entry, hidden

    def _cases(self, place: Place, entry: CaseSpec, hidden: bool) -> Iterator[Case]:
        sources = [source for source in SOURCES if getattr(entry, source) is not None]
        if not sources:
            self.document.lacks(place, f"a case needs one of {', '.join(SOURCES)}")
            return
        if sources[1:]:
            raise BadInput(f'a case cannot have both "{sources[0]}" and "{sources[1]}"')
        if entry.count is not None and entry.random is None:
            raise BadInput('"count" goes with "random"')
        if entry.expected is not None and sources[0] not in ("input", "call"):
            raise BadInput(f'"expected" does not go with "{sources[0]}"')
        for stimulus, expected in self._inputs(entry, hidden):
            if self.game:
                yield self.game_case(stimulus, expected, hidden)
            elif expected is not None:
                yield answered(Case(stimulus, UNANSWERED, hidden), expected, self.spec)
            elif self.spec.solution:
                yield Case(stimulus, UNANSWERED, hidden)
            elif self.spec.game is None and (*self.place, "game") not in self.document.discarded:
                self.document.lacks(
                    place, 'no answer: give "expected", or the problem a "game" or a "solution"'
                )

    def _inputs(self, entry: CaseSpec, hidden: bool) -> Iterator[tuple[Input, str | None]]:
        if entry.input is not None:
            yield Input(entry.input), entry.expected
        elif entry.call is not None:
            try:
                ast.parse(entry.call.strip(), mode="eval")
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                raise BadInput(f'"{entry.call[:60]}" is not a Python expression') from error
            yield Input(entry.call.strip(), call=True), entry.expected
        elif entry.folder is not None:
            yield from self._folder(entry.folder)
        else:
            for numbers in self._generated(entry, hidden):
                self.taken.add(numbers)
                yield Input(" ".join(map(str, numbers))), None

    def _generated(self, entry: CaseSpec, hidden: bool) -> list[Position]:
        ranges = generate.read_ranges(entry.every or entry.random or "")
        barred = set(self.taken if hidden or entry.random else ())
        if self.game:
            least = tuple(r[0] for r in ranges)
            self.game.check(least)
            # What the sheet leaves undefined is not asked, so a crash there costs nothing.
            if self.game.undefined(least) and not self.game.table:
                barred.add(least)
        if entry.every is not None:
            return [p for p in generate.every(ranges) if p not in barred]
        wins = self.game.wins if self.game and not self.game.table else None
        seed = f"{self.seed(hidden)}/{self.spec.id}/{[(r[0], r[-1]) for r in ranges]}"
        return sorted(generate.draw(ranges, entry.count or 10, seed, barred, wins), key=sum)

    def _folder(self, name: str) -> Iterator[tuple[Input, str | None]]:
        folder = self.document.path.parent / name
        self.folders.append(folder)
        files = {
            (path.with_suffix(""), path.suffix.lower()): path
            for path in sorted(folder.rglob("*"))
            if path.is_file() and not path.name.startswith(".")
        }
        if not any(suffix == ".in" for _, suffix in files):
            raise BadInput(f"there are no .in files in {folder}")
        for (stem, suffix), path in files.items():
            if suffix == ".ans" and (stem, ".in") not in files:
                raise BadInput(f"{path} has no .in file")
            if suffix == ".in":
                answer = files.get((stem, ".ans")) or files.get((stem, ".out"))
                if not (answer or self.spec.game or self.spec.solution):
                    raise BadInput(f"{path} has no .ans file")
                given = Input(_read(path), verbatim=True)
                yield given, _read(answer) if answer and not self.game else None

    def game_case(self, stimulus: Input, expected: str | None, hidden: bool) -> Case:
        assert self.game
        if stimulus.call or expected is not None:
            key = "call" if stimulus.call else "expected"
            raise BadInput(f'"{key}" does not go with "game", which gives the answers')
        numbers = read_numbers(stimulus.text)
        if not hidden:
            self.taken.add(numbers)
        case = game_case(self.game, numbers, hidden)
        if len(case.expected.cells) > MAX_TABLE:  # type: ignore[union-attr]
            raise BadInput(f"a case's table may have at most {MAX_TABLE:,} cells")
        return replace(case, input=stimulus)


def answered(case: Case, text: str, spec: ProblemSpec) -> Case:
    if not case.input.call:
        return replace(case, expected=Text(text, spec.compare, spec.tolerance))
    try:
        read_literal(text)
    except ValueError as error:
        raise BadInput(
            f"{text[:60]!r} is not a Python literal; write True, None or [1, 2], "
            "and text in two pairs of quotes: \"'yes'\""
        ) from error
    return replace(case, expected=Value(text, spec.tolerance))


def _read(path: Path) -> str:
    try:
        return decode(path.read_bytes(), "strict").replace("\r\n", "\n")
    except (OSError, UnicodeError) as error:
        raise BadInput(f"cannot read {path} as UTF-8 text: {error}") from error
