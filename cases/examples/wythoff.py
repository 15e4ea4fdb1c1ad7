TITLE = "Wythoff's game"


def options(a, b):
    """Take any number of coins from one pile, or the same number from both."""
    for x in range(1, a + 1):
        yield a - x, b
    for x in range(1, b + 1):
        yield a, b - x
    for x in range(1, min(a, b) + 1):
        yield a - x, b - x
