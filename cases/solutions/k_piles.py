"""Top-down. With no coins left, the opponent took the last one, so the mover has won."""

from functools import cache


@cache
def wins(piles):
    if sum(piles) == 0:
        return True
    for i, coins in enumerate(piles):
        for left in range(coins):
            if not wins((*piles[:i], left, *piles[i + 1 :])):
                return True
    return False


print("winning" if wins(tuple(map(int, input().split()))) else "losing")
