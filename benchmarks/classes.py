"""Whole commands against the ways that a class is graded without this grader.

python -m benchmarks.classes [--check50 PATH]
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
import venv
from contextlib import suppress
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from textwrap import dedent

import psutil

from reference.nim import Nim

GRADER = [sys.executable, "-m", "grader"]
SOLUTIONS = Path(__file__).parents[1] / "cases/solutions"
STYLES = [(SOLUTIONS / name).read_text() for name in ("three_piles.py", "k_piles.py")]
FAULTS = [
    STYLES[1].replace("return True\n    for", "return False\n    for"),
    STYLES[1].replace("range(coins)", "range(1, coins)"),
    STYLES[0].replace("for x in range(c)", "for x in range(c // 2)"),
    STYLES[0].replace("range(p3 + 1):", "range(p3 + 1 + (p1 > 2)):"),
]
POSITIONS = list(product(range(5), repeat=3))[1:101]
CASES = [(" ".join(map(str, p)), "winning" if Nim(True).wins(p) else "losing") for p in POSITIONS]
WITHOUT_DIAGNOSIS = """
    from grader.diagnose.model import Diagnosis
    from grader.grading.examine import Experts
    Experts.diagnose = lambda *_: Diagnosis()
    from grader.cli import main
    main()
"""
PYTEST = """
    import subprocess, pytest
    @pytest.mark.parametrize(("given", "answer"), {cases})
    def test(given, answer):
        run = subprocess.run([{python!r}, {program!r}], input=given, text=True, stdout=-1)
        assert run.stdout.strip() == answer
"""
CHECK50 = """
    @check50.check()
    def case_{number}():
        '''{given}'''
        check50.run("{python} three_piles.py").stdin("{given}", prompt=False).stdout("{answer}")
"""


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def assignment(folder: Path, cases: int) -> Path:
    listed = ", ".join(f"{{input: {given}}}" for given, _ in CASES[:cases])
    problem = f"{{id: three_piles, game: misere-nim, piles: 3, points: 10, cases: [{listed}]}}"
    return write(folder / f"hw{cases}.yaml", f"problems: [{problem}]")


def make_class(folder: Path, size: int, failing: bool = False) -> Path:
    """Every file differs, so no student's result is reused for another."""
    for i in range(size):
        source = FAULTS[i // 3 % 4] if failing and i % 3 == 0 else STYLES[i % 2]
        write(folder / f"student-{i:03}/three_piles.py", f"{source}NUMBER = {i}\n")
    return folder


def timed(*command: object, cwd: Path | None = None) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, cwd=cwd)
    return time.perf_counter() - start


def grade(work: Path, students: Path, again: bool = False, grader: list[str] = GRADER) -> float:
    if not again:
        shutil.rmtree(work / "out", ignore_errors=True)
    return timed(*grader, "grade", work / "hw100.yaml", students, "--out", work / "out")


def bare_python(work: Path) -> Path:
    """With no packages to slow its start, which is the fairest to the other ways."""
    venv.create(work / "bare", symlinks=True)
    return work / "bare/bin/python"


def plain_loop(python: Path, students: Path) -> float:
    start = time.perf_counter()
    for program, (given, answer) in product(students.glob("*/*.py"), CASES):
        run = subprocess.run([python, program], input=given, text=True, capture_output=True)
        assert run.stdout.strip() == answer
    return time.perf_counter() - start


def grade_with_memory(work: Path, students: Path) -> tuple[float, float]:
    """Seconds, and the peak resident megabytes of the command and its workers together."""
    shutil.rmtree(work / "out")
    command = [*GRADER, "grade", work / "hw100.yaml", students, "--out", work / "out"]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children())))
        time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 2**20


def check50_class(work: Path, python: Path, students: Path, check50: str) -> float:
    checks = (
        dedent(CHECK50).format(number=number, given=given, answer=answer, python=python)
        for number, (given, answer) in enumerate(CASES)
    )
    write(work / "checks/__init__.py", "import check50\n" + "".join(checks))
    write(work / "checks/.cs50.yml", "check50: true\n")
    command = (check50, "--dev", work / "checks", "-o", "json")
    return sum(timed(*command, cwd=student) for student in students.iterdir())


def main(work: Path, check50: str | None) -> None:
    assignment(work, 100)
    forty = make_class(work / "forty", 40)
    grade(work, forty)  # Warms the caches of bytecode and templates.
    first = median(grade(work, forty) for _ in range(3))
    again = median(grade(work, forty, again=True) for _ in range(3))
    print(f"40 x 100: {first:.2f} s; unchanged: {again:.2f} s, {again / first:.2f} of that")
    python = bare_python(work)
    loop = plain_loop(python, forty)
    print(f"subprocess.run loop: {loop:.1f} s, {loop / first:.1f} times as long")

    one = forty / "student-000"
    tests = dedent(PYTEST).format(
        cases=CASES[:40], python=str(python), program=str(one / "three_piles.py")
    )
    write(work / "tests/test_cases.py", tests)
    check = median(timed(*GRADER, "check", assignment(work, 40), one) for _ in range(5))
    pytest = median(
        timed(sys.executable, "-m", "pytest", "-q", cwd=work / "tests") for _ in "12345"
    )
    print(f"check, 40 cases: {check:.2f} s; pytest: {pytest:.2f} s; ratio {check / pytest:.2f}")

    failing = make_class(work / "failing", 40, failing=True)
    with_it = median(grade(work, failing) for _ in range(3))
    bare = [sys.executable, "-c", dedent(WITHOUT_DIAGNOSIS)]
    without = median(grade(work, failing, grader=bare) for _ in range(3))
    print(f"a third fail: {with_it:.2f} s, {with_it / without:.2f} of the time without diagnosis")

    large, memory = grade_with_memory(work, make_class(work / "large", 400))
    print(f"400 x 100: {large:.1f} s, {large / first:.1f} times 40; {memory:.0f} MB")
    if check50:
        theirs = check50_class(work, python, forty, check50)
        print(f"check50: {theirs:.0f} s, {theirs / first:.0f} times as long")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check50", help="the check50 command, installed in its own environment")
    os.environ.pop("GITHUB_ACTIONS", None)
    with TemporaryDirectory() as temporary:
        main(Path(temporary), parser.parse_args().check50)
