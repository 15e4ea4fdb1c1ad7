n = int(input())
W = [False] + [False] * n
for i in range(1, n + 1):
    x = 1
    while x * x <= i:
        if not W[i - x * x]:
            W[i] = True
        x += 1
for i in range(1, n + 1):
    print("I" if W[i] else "II")
