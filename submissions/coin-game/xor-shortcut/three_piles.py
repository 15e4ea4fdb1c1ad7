total = 0
piles = [int(x) for x in input().split()]
for coins in piles:
    total ^= coins
if max(piles) <= 1:
    total = 1 - total
print("winning" if total else "losing")
