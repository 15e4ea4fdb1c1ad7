n = int(input())
wins = [True]
for i in range(1, n + 1):
    wins.append(any(not wins[i - x] for x in (1, 2, 3) if x <= i))
for won in wins:
    print("I" if won else "II")
