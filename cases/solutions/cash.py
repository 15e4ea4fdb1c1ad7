"""A move swaps the purses, so the table must have room for the larger one on both sides."""

n, first, second = map(int, input().split())
most = max(first, second)
wins = {}
for i in range(n + 1):
    for mine in range(most + 1):
        for theirs in range(most + 1):
            wins[i, mine, theirs] = False
            for x in (1, 3, 4):
                if x <= i and x <= mine and not wins[i - x, theirs, mine - x]:
                    wins[i, mine, theirs] = True
            if mine <= first and theirs <= second:
                print(i, mine, theirs, "I" if wins[i, mine, theirs] else "II")
