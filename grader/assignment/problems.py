"""Turns each problem's specification into a problem, and checks what the schema cannot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.assignment import model
from grader.assignment.cases import UNANSWERED, CaseMaker, answered
from grader.assignment.document import Document, Place
from grader.assignment.games import choose_game
from grader.assignment.schema import AssignmentSpec, OtherGameSpec, ProblemSpec
from grader.assignment.secret import Secret, find_secret
from grader.errors import BadInput
from grader.languages import LANGUAGES, Language
from grader.program import Input, Limits, Program
from reference.rules import GameError

Solver = Callable[[Program, Limits, Sequence[Input]], list[str]]
"""Runs the instructor's solution and gives its answers, or raises BadInput."""

KEYS = {
    "program": "game piles moves cases groups solution compare tolerance limits packages "
    "by_hand credit",
    "conjecture": "game piles moves also start",
    "written": "rubric evidence",
    "note": "",
}
SHARED_KEYS = {"id", "kind", "title", "statement", "points", "names"}
BYTES_PER_CELL = 100
"""Room for a whole sentence about each cell of a table."""


@dataclass
class ProblemMaker:
    document: Document
    assignment: AssignmentSpec
    solver: Solver | None
    private: list[Path] = field(default_factory=list)
    secret: Secret | None = None

    @cached_property
    def languages(self) -> tuple[Language, ...]:
        added = {language.name: language for language in self.assignment.languages}
        return (*added.values(), *(known for known in LANGUAGES if known.name not in added))

    def problem(self, place: Place, spec: ProblemSpec) -> model.Problem:
        kind = spec.kind or ("written" if spec.rubric else "program")
        for key in spec.model_fields_set - SHARED_KEYS - set(KEYS[kind].split()):
            self.document.complain((*place, key), f'"{key}" does not go with a {kind} problem')
        if spec.points is None and kind in ("program", "conjecture"):
            self.document.lacks(place, '"points" is missing')
        shared: dict[str, Any] = {
            "id": spec.id,
            "points": spec.points or 0,
            "title": spec.title,
            "statement": spec.statement,
            "names": tuple(spec.names),
        }
        if kind == "program":
            return self._program(place, spec, shared)
        if kind == "written":
            return self._written(place, spec, shared)
        if kind == "note":
            return model.NoteProblem(**shared)
        if spec.game is None:
            self.document.lacks(place, 'a conjecture needs a "game"')
        others = [self._game((*place, "also", i), other) for i, other in enumerate(spec.also)]
        games = tuple(game for game in (self._game(place, spec), *others) if game)
        return model.ConjectureProblem(**shared, games=games, start=spec.start)

    def _written(self, place: Place, spec: ProblemSpec, shared: dict[str, Any]) -> model.Problem:
        rubric = tuple(model.RubricItem(item.id, item.points, item.text) for item in spec.rubric)
        total = round(sum(item.points for item in rubric), 6)
        if not rubric:
            self.document.lacks(place, 'a written part needs a "rubric"')
        elif spec.points not in (None, total):
            self.document.complain((*place, "points"), f"the rubric adds up to {total:g} points")
        for i, name in enumerate(spec.evidence):
            if name not in [problem.id for problem in self.assignment.problems]:
                self.document.complain((*place, "evidence", i), f'there is no problem "{name}"')
        shared["points"] = total
        return model.WrittenProblem(**shared, rubric=rubric, evidence=tuple(spec.evidence))

    def _program(self, place: Place, spec: ProblemSpec, shared: dict[str, Any]) -> model.Problem:
        choice = self._game(place, spec)
        game = choice.load() if choice else None
        maker = CaseMaker(self.document, place, spec, game, self._seed)
        groups = maker.groups()
        self.private += maker.folders
        if not spec.cases and not spec.groups:
            self.document.lacks(place, 'the problem has no "cases" or "groups"')
        elif groups and not any(group.weight for group in groups):
            self.document.complain((*place, "groups"), "every group has weight 0")
        for i, group in enumerate(groups[len(groups) - len(spec.groups) :]):
            if not group.cases and not self.document.faults:
                self.document.complain((*place, "groups", i), "all of its cases are public ones")
        for key in ("piles", "moves", "by_hand", "credit"):
            if spec.game is None and key in spec.model_fields_set:
                self.document.lacks(place, f'"{key}" needs a "game"')
        by_hand = None
        if maker.game and spec.by_hand is not None:
            try:
                by_hand = maker.game_case(Input(spec.by_hand), None, hidden=False)
            except (BadInput, GameError) as error:
                self.document.complain((*place, "by_hand"), str(error))
        if maker.game and spec.credit:
            from reference.mistakes import mistakes_of

            known = sorted({mistake.name for mistake in mistakes_of(maker.game)})
            for name in spec.credit.keys() - known:
                advice = ", ".join(get_close_matches(name, known, 1) or known)
                self.document.complain(
                    (*place, "credit", name), f'no mistake "{name}"; try {advice}'
                )

        packages = (*self.assignment.packages, *spec.packages)
        solutions = self._solutions((*place, "solution"), spec.solution, packages)
        groups = self._answer(place, spec, groups, solutions)
        return model.ProgramProblem(
            **shared,
            groups=groups,
            game=choice,
            limits=self._limits(spec, groups),
            packages=packages,
            by_hand=by_hand,
            credit=spec.credit,
            solutions=solutions,
        )

    def _game(self, place: Place, spec: ProblemSpec | OtherGameSpec) -> model.GameChoice | None:
        if spec.game is None or (*place, "game") in self.document.discarded:
            return None
        folder = self.document.path.parent
        try:
            choice = choose_game(spec.game, spec.piles, spec.moves, folder)
        except BadInput as error:
            key = next((k for k in ("piles", "moves") if k in str(error)), "game")
            self.document.complain((*place, key), str(error))
            return None
        if choice.source is not None:
            self.private.append(folder / spec.game)
        return choice

    def _seed(self, hidden: bool) -> str:
        if not hidden:
            return f"public/{self.assignment.seed}"
        self.secret = self.secret or find_secret(self.document.path.parent)
        return f"hidden/{self.secret.text}/{self.assignment.seed}"

    def _limits(self, spec: ProblemSpec, groups: tuple[model.Group, ...]) -> Limits:
        given: dict[str, Any] = {}
        for limits in (self.assignment.limits, spec.limits):
            given |= limits.model_dump(exclude_none=True) if limits else {}
        usual = Limits()
        longest = max((_room(case.expected) for g in groups for case in g.cases), default=0)
        given.setdefault("output_kb", max(usual.output_kb, longest // 1024))
        given.setdefault("wall", max(usual.wall, given.get("cpu", 0) * usual.wall / usual.cpu))
        return Limits(**given)

    def _solutions(
        self, place: Place, names: list[str], packages: tuple[str, ...]
    ) -> tuple[Program, ...]:
        programs = []
        for i, name in enumerate(names):
            path = self.document.path.parent / name
            language = next((k for k in self.languages if path.suffix in k.suffixes), None)
            if not path.is_file():
                self.document.complain((*place, i), f"there is no file {path}")
            elif language is None:
                self.document.complain((*place, i), f'no language has the suffix "{path.suffix}"')
            else:
                beside = [p for p in path.parent.iterdir() if p.suffix in (path.suffix, ".h")]
                files = {p.name: p.read_bytes() for p in sorted(beside) if p.is_file()}
                programs.append(Program(language, path.name, files, packages))
                self.private.append(path)
        return tuple(programs)

    def _answer(
        self,
        place: Place,
        spec: ProblemSpec,
        groups: tuple[model.Group, ...],
        solutions: tuple[Program, ...],
    ) -> tuple[model.Group, ...]:
        """Fills in the answers that come from the instructor's solution."""
        open_cases = [case for g in groups for case in g.cases if case.expected is UNANSWERED]
        if not open_cases or not solutions:
            return groups
        if self.solver is None:
            raise TypeError("this assignment takes answers from a solution, so it needs a solver")
        limits = self._limits(spec, groups)
        try:
            texts = self.solver(solutions[0], limits, [case.input for case in open_cases])
            known = {c: answered(c, text, spec) for c, text in zip(open_cases, texts, strict=True)}
        except BadInput as error:
            self.document.complain((*place, "solution"), str(error))
            return groups
        return tuple(replace(g, cases=tuple(known.get(c, c) for c in g.cases)) for g in groups)


def _room(expected: model.Expected) -> int:
    if isinstance(expected, model.Outcomes):
        return BYTES_PER_CELL * len(expected.cells)
    return 4 * len(expected.text if isinstance(expected, model.Text) else expected.literal)
