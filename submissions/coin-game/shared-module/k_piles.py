from table import solve

print("winning" if solve([int(x) for x in input().split()], True) else "losing")
