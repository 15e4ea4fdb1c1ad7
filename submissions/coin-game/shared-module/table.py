from itertools import product


def solve(start, last_coin_loses):
    win = {}
    for piles in product(*[range(p + 1) for p in start]):
        options = []
        for i, coins in enumerate(piles):
            for left in range(coins):
                options.append(piles[:i] + (left,) + piles[i + 1:])
        if options:
            win[piles] = any(not win[option] for option in options)
        else:
            win[piles] = last_coin_loses
    return win[tuple(start)]
