"""Findings in words, and what the findings about several games add up to."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from grader.conjecture.finding import Finding, Misreading
from grader.conjecture.formula import Formula, Position, show
from grader.conjecture.read import Claim

BEST_FIRST = ("proved", "unknown", "refuted")
MAX_READING = 2000


def name_position(variables: Sequence[str], position: Position) -> str:
    return ", ".join(f"{name} = {value}" for name, value in zip(variables, position, strict=True))


def reading_of(rule: Formula) -> str:
    text = show(rule)
    return f"Player I wins iff {text[:MAX_READING]}{' …' * (len(text) > MAX_READING)}"


def refuted(title: str, variables: Sequence[str], position: Position, says_wins: bool) -> Finding:
    said, true = ("I", "II") if says_wins else ("II", "I")
    return Finding(
        "refuted",
        f"The rule is false for {title}. At {name_position(variables, position)} it says that "
        f"Player {said} wins, but Player {true} does.",
        counterexample=dict(zip(variables, position, strict=True)),
    )


def no_value(where: str) -> Finding:
    reason = f"it divides by zero at {where}"
    return Finding(
        "unknown", f"The rule has no value: {reason}.", misreading=Misreading("", 0, reason)
    )


def weigh(
    claims: Sequence[Claim], titles: Sequence[str], decide: Callable[[Formula, int], Finding]
) -> Finding:
    """`decide` is given a rule and the index of a game in `titles`."""
    if len(claims) == 1:
        return _of_any_game(claims[0], titles, decide)
    findings = []
    for claim in claims:
        games = [game for game, title in enumerate(titles) if _is_about(claim, title)]
        other = Finding("unknown", f"The question does not ask about the moves {claim.moves}.")
        findings.append(decide(claim.rule, games[0]) if games else other)
    summary = " ".join(finding.summary for finding in findings)
    reading = "; ".join(f"for {claim.moves}, {reading_of(claim.rule)}" for claim in claims)
    if len({finding.status for finding in findings}) > 1:
        return Finding("unknown", f"There are {len(claims)} rules. {summary}", reading)
    return replace(findings[0], summary=summary, reading=reading)


def _of_any_game(
    claim: Claim, titles: Sequence[str], decide: Callable[[Formula, int], Finding]
) -> Finding:
    """The best that can be said of the rule. The game that the student named comes first."""
    findings: dict[str, Finding] = {}
    for game, title in sorted(enumerate(titles), key=lambda it: not _is_about(claim, it[1])):
        findings[title] = decide(claim.rule, game)
        if findings[title].status == "proved":
            break
    title, best = min(findings.items(), key=lambda it: BEST_FIRST.index(it[1].status))
    summary, steps = best.summary, best.steps
    if best.status == "refuted":
        steps += tuple(other.summary for other in findings.values() if other is not best)
    if claim.moves and not _is_about(claim, title):
        summary += f" The text names other moves: {claim.moves}."
    return replace(best, summary=summary, steps=steps, reading=reading_of(claim.rule))


def _is_about(claim: Claim, title: str) -> bool:
    return claim.moves is not None and claim.moves in title
