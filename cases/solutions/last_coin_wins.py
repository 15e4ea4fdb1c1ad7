"""Bottom-up. Every move leads to a position that is earlier in lexicographic order."""

from itertools import product

start = tuple(map(int, input().split()))
wins = {}
for piles in product(*(range(coins + 1) for coins in start)):
    wins[piles] = False
    for i in range(len(piles)):
        for take in range(1, piles[i] + 1):
            option = list(piles)
            option[i] -= take
            if not wins[tuple(option)]:
                wins[piles] = True
print("winning" if wins[start] else "losing")
