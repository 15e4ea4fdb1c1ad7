from functools import lru_cache


@lru_cache(maxsize=None)
def wins(piles):
    if sum(piles) == 0:
        return False
    for i in range(len(piles)):
        for take in range(1, piles[i] + 1):
            after = piles[:i] + (piles[i] - take,) + piles[i + 1:]
            if not wins(after):
                return True
    return False


piles = tuple(int(x) for x in input().split())
print("winning" if wins(piles) else "losing")
