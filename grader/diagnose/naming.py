"""Names a mistake, if one explains every answer that a program gave."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grader.assignment.model import Outcomes
from grader.diagnose.model import NamedMistake
from grader.diagnose.observation import Observation, Record, count_positions, graded

if TYPE_CHECKING:
    from reference.mistakes import Mistake
    from reference.rules import Game

FEWEST_POSITIONS = 16
"""With fewer, a program can agree with a mistake by chance."""


@dataclass(frozen=True)
class Charge:
    """What is said of a program that makes a mistake."""

    name: str
    does: str
    hint: str
    from_sheet: bool
    twins: tuple[str, ...] = ()
    """What programs do that give the same answers for another reason."""


Suspect = tuple[Charge, Callable[[Observation], bool]]
"""A mistake, and whether it does what was observed."""


def name_mistake(
    suspects: Iterable[Suspect], record: Record, subject: str = "your program"
) -> NamedMistake | None:
    """Running out of time on a large input is no answer, so it counts neither for nor against."""
    answered = [each for each in record.visible.values() if not each.slow]
    answered.sort(key=lambda each: (len(each.expected.cells), sum(each.numbers)))
    fitting = [(charge, fits) for charge, fits in suspects if all(map(fits, answered))]
    if len({charge.name for charge, _ in fitting}) != 1 or not record.faults():
        return None
    hidden = [each for each in record.hidden.values() if not each.slow]
    charge = next((charge for charge, fits in fitting if all(map(fits, hidden))), None)
    if charge is None or (positions := count_positions(answered)) < FEWEST_POSITIONS:
        return None
    cut_short = any(each.slow for each in (*record.visible.values(), *record.hidden.values()))
    tried = "that it finished" if cut_short else "tried"
    sentences = [f"On all {positions:,} positions {tried}, {subject} {charge.does}."]
    sentences += [f"One that {twin} gives the same answers." for twin in charge.twins]
    return NamedMistake(charge.name, " ".join(sentences), charge.hint, charge.from_sheet)


def suspects_in(game: "Game") -> list[Suspect]:
    from reference.mistakes import mistakes_of

    def suspect(mistake: "Mistake") -> Suspect:
        return charge_of(mistake), lambda seen: predict(mistake, seen.expected) == seen.answer

    return [suspect(mistake) for mistake in mistakes_of(game)]


def charge_of(mistake: "Mistake") -> Charge:
    twins = {twin.name: twin.does for twin in mistake.twins if twin.name != mistake.name}
    return Charge(mistake.name, mistake.does, mistake.hint, mistake.from_sheet, (*twins.values(),))


def predict(mistake: "Mistake", expected: Outcomes) -> str | None:
    """The mistake's answer, like `Observation.answer`. None if the input is too large to say."""
    from reference.rules import GameError

    try:
        return graded(mistake.solve(expected.high), expected)
    except GameError:
        return None
