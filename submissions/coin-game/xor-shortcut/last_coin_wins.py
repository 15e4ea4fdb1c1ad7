total = 0
piles = [int(x) for x in input().split()]
for coins in piles:
    total ^= coins
print("winning" if total else "losing")
