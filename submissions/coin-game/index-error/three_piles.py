a, b, c = map(int, input().split())
win = [[[True] * (c + 1) for _ in range(a + 1)] for _ in range(b + 1)]
for i in range(a + 1):
    for j in range(b + 1):
        for k in range(c + 1):
            if i + j + k > 0:
                options = [win[x][j][k] for x in range(i)]
                options += [win[i][x][k] for x in range(j)]
                options += [win[i][j][x] for x in range(k)]
                win[i][j][k] = False in options
print("winning" if win[a][b][c] else "losing")
