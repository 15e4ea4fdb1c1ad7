from grader.assignment.model import GameChoice
from grader.diagnose.asking import Ask
from grader.diagnose.model import Growth
from grader.program import Program


def measure_growth(choice: GameChoice, program: Program, ask: Ask) -> Growth | None:
    return None


def starts_heavy(growth: Growth | None) -> bool:
    return False
