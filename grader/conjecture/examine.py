"""Proves or refutes what a student wrote for a conjecture problem."""

from grader.assignment.model import ConjectureProblem
from grader.conjecture.finding import Finding


def examine_conjecture(text: str, problem: ConjectureProblem) -> Finding:
    """Raises `Undecided` if two methods disagree, or the problem itself is at fault."""
    # The students' kit has no prover, and imports this module all the same.
    from grader.conjecture.prover.decide import decide_text
    from grader.conjecture.prover.subject import subjects_of

    return decide_text(text, subjects_of(problem))
