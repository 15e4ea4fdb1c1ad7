n = int(input())
W = [True]
for i in range(1, n + 1):
    W.append(any(not W[i - x] for x in (1, 2, 3) if x <= i))
print(" ".join("I" if won else "II" for won in W))
