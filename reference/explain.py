"""Why a position wins or loses, in sentences."""

from itertools import islice

from reference.rules import Game, Position, show

MOVES_SHOWN = 6


def explain(game: Game, position: Position) -> tuple[str, ...]:
    """The winning move, or the reply to each move."""
    options = list(islice(game.options(position), MOVES_SHOWN + 1))
    here = show(position)
    if not options:
        result = "wins" if game.wins_at_end(position) else "loses"
        return (f"There is no move from {here}, and the player who cannot move {result}.",)
    if game.wins(position):
        option = game.winning_option(position)
        assert option is not None
        move = game.describe_move(position, option)
        return (
            f"{here} is winning: {move}. That leaves {show(option)}, where the opponent loses.",
        )
    sentences = [
        f"{here} is losing: {'every move' if options[1:] else 'the only move'} "
        "lets the opponent win."
    ]
    for option in options[:MOVES_SHOWN]:
        reply = game.winning_option(option)
        answer = (
            "the opponent has no move left, and so wins"
            if reply is None
            else f"the opponent can {game.describe_move(option, reply)} and leave {show(reply)}"
        )
        sentences.append(f"If you {game.describe_move(position, option)}, {answer}.")
    if options[MOVES_SHOWN:]:
        sentences.append("The other moves fare no better.")
    return tuple(sentences)
