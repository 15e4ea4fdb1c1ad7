n, m1, m2 = map(int, input().split())
W = {}
for i in range(n + 1):
    for d in range(m1 + 1):
        for e in range(m2 + 1):
            W[i, d, e] = False
            for x in (1, 3, 4):
                if x <= i and x <= d and not W[i - x, e, d - x]:
                    W[i, d, e] = True
for i in range(n + 1):
    for d in range(m1 + 1):
        for e in range(m2 + 1):
            print(i, d, e, "I" if W[i, d, e] else "II")
