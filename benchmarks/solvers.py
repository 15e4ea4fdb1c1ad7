"""The reference solvers against plain Python loops: python -m benchmarks.solvers"""

from collections.abc import Callable
from math import isqrt
from statistics import median
from timeit import repeat

from reference.catalogue import find_game


def plain_squares(n: int) -> str:
    wins = [False] * (n + 1)
    for i in range(1, n + 1):
        for x in range(1, isqrt(i) + 1):
            if not wins[i - x * x]:
                wins[i] = True
                break
    return "".join("LW"[won] for won in wins[1:])


def plain_cash(n: int) -> str:
    side = range(n + 1)
    wins = [[[False] * (n + 1) for _ in side] for _ in side]
    for i in side:
        for d in side:
            for e in side:
                for x in (1, 3, 4):
                    if x <= i and x <= d and not wins[i - x][e][d - x]:
                        wins[i][d][e] = True
                        break
    return "".join("LW"[won] for plane in wins for row in plane for won in row)


def compare(name: str, numbers: tuple[int, ...], plain: Callable[[int], str]) -> None:
    game = find_game(name)
    assert plain(numbers[0]) == game.solve(numbers)
    fast = median(repeat(lambda: game.solve(numbers), number=1, repeat=3))
    slow = median(repeat(lambda: plain(numbers[0]), number=1, repeat=3))
    print(f"{name} {numbers}: {fast:.3f} s; plain loops {slow:.2f} s, {slow / fast:.0f} times that")


if __name__ == "__main__":
    compare("squares", (10**6,), plain_squares)
    compare("cash", (200, 200, 200), plain_cash)
