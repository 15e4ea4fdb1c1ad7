"""Finds a game's rule, and then proves it as it would anybody else's."""

from dataclasses import dataclass

from grader.conjecture.finding import Finding
from grader.conjecture.formula import show
from grader.conjecture.prover.decide import decide
from grader.conjecture.prover.known import known_rule
from grader.conjecture.prover.period import MAX_STONES, Cycle, cycle_of
from grader.conjecture.prover.subject import Subject
from grader.errors import Undecided
from reference.subtraction import Subtraction


@dataclass(frozen=True)
class Discovery:
    finding: Finding
    formula: str | None = None
    cycle: Cycle | None = None


def discover_rule(subject: Subject) -> Discovery:
    game, rule = subject.game, known_rule(subject)
    if rule is None:
        why = (
            f"its outcomes were not seen to repeat within {MAX_STONES:,} stones"
            if isinstance(game, Subtraction)
            else "rules are found for subtraction games, Nim and NIM with cash {1,3,4}"
        )
        return Discovery(Finding("unknown", f"No rule was found for {subject.title}: {why}."))
    finding = decide(rule, subject)
    if finding.status == "refuted":
        raise Undecided(f"the rule that was found is wrong at {finding.counterexample}")
    return Discovery(finding, show(rule), cycle_of(game) if isinstance(game, Subtraction) else None)
