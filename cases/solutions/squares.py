n = int(input())
wins = [False] * (n + 1)
for i in range(1, n + 1):
    x = 1
    while x * x <= i:
        if not wins[i - x * x]:
            wins[i] = True
        x += 1
    print("I" if wins[i] else "II")
