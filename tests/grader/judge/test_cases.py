"""Answers are read as a fair TA would read them, and never guessed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.assignment.games import game_case
from grader.assignment.model import Case, Text, Value
from grader.judge.cases import judge_run
from grader.judge.verdict import Verdict
from grader.program import Input
from grader.run.outcome import Ending, Run
from reference.catalogue import find_game

RIGHT, WRONG, UNREADABLE = Verdict.CORRECT, Verdict.WRONG_ANSWER, Verdict.UNREADABLE
WON = game_case(find_game("misere-nim"), (3, 1, 1))
SQUARES = game_case(find_game("squares"), (3,))
MISERE = game_case(find_game("misere-subtraction"), (2,))
CASH = game_case(find_game("cash"), (1, 1, 0))
EIGHT = Case(Input("4"), Text("8"))

READINGS = [
    (WON, RIGHT, ["WINNING", "Winning.", "(3, 1, 1) is a winning position", "Result: winning!"]),
    (WON, RIGHT, ["Enter piles: winning", "Is it winning or losing? winning", "You win"]),
    (WON, RIGHT, ["\x1b[32mwinning\x1b[0m", "['winning']", "piles = [3, 1, 1]\nwinning"]),
    (WON, WRONG, ["losing", "This is a LOSING position.", "Is it winning? losing"]),
    (WON, UNREADABLE, ["", "True", "winning losing", "winning\nlosing", "winning or losing"]),
    (WON, UNREADABLE, ["not winning", "not losing", "It isn't winning", "non-winning", "winning?"]),
    (WON, UNREADABLE, ["probably winning", "winning: False", "winning = 0", "the opponent wins"]),
    (SQUARES, RIGHT, ["I\nII\nI", "i ii i", "['I', 'II', 'I']", "1 I\n2 II\n3 I", "I,II,I"]),
    (SQUARES, RIGHT, ["W[1] = I\nW[2] = II\nW[3] = I", "W[0]=II W[1]=I W[2]=II W[3]=I"]),
    (SQUARES, RIGHT, ["n=3: Player I wins\nn=1: Player I wins\nn=2: Player II wins"]),
    (SQUARES, RIGHT, ["1 2 3\nI II I", "Enter n: I II I", "(I, 1)\nII\nI"]),
    (SQUARES, WRONG, ["I I I", "I II", "II I II I", "I II I I", "W[1] = I\nW[3] = I"]),
    (SQUARES, UNREADABLE, ["1 0 1", "I\nnot II\nI", "1 I\n2 II\n2 I\n3 I", "I/II I/II I/II"]),
    (MISERE, RIGHT, ["I II I", "II II I"]),
    (CASH, RIGHT, ["II II II I", "1 1 0 I\n1 0 0 II\n0 1 0 II\n0 0 0 II"]),
    (CASH, WRONG, ["1 1 0 I", "II II I II"]),
    (EIGHT, RIGHT, ["8", " 8 \r\n\r\n", "The answer is 8.", "Result: 8", "4 doubled is 8", "[8]"]),
    (EIGHT, RIGHT, ["Enter a number (1-9): 8", "double(4) = 8"]),
    (EIGHT, WRONG, ["18", "-8", "8.5", "0.8", "Is it 8? 5", "The answer is 4"]),
    (EIGHT, UNREADABLE, ["", "7 8 9", "8 or 9", "not 8", "about 8", "< 8", "4 8", "eight"]),
    (Case(Input("3"), Text("1\n2\n3")), RIGHT, ["1 2 3", "[1, 2, 3]"]),
    (Case(Input("3"), Text("1\n2\n3")), WRONG, ["123", "1 3 2", "1 2"]),
    (Case(Input("ab"), Text("AB")), WRONG, ["ab"]),
    (Case(Input("7"), Text("prime")), UNREADABLE, ["not prime", "7 is not prime"]),
    (Case(Input("1"), Text("0.5", tolerance=0.01)), RIGHT, ["0.501", "5e-1"]),
    (Case(Input("1"), Text("a b", "words")), WRONG, ["A b", "a, b"]),
    (Case(Input("1"), Text("a b", "exact")), WRONG, ["a  b", "a b\n\n"]),
]


@pytest.mark.parametrize(
    ("case", "output", "verdict"),
    [(case, output, verdict) for case, verdict, outputs in READINGS for output in outputs],
    ids=lambda value: repr(value) if isinstance(value, str) else "",
)
def test_each_output_gets_its_verdict(case, output, verdict):
    assert judge_run(Run(Ending.FINISHED, output), case).verdict is verdict


WORDS = "winning losing win lost not or I II 1 2 3 is : = ? . ( ) W[1] \n player Enter".split(" ")


@given(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join))
def test_no_output_passes_for_both_answers(output):
    lost = game_case(find_game("misere-nim"), (2, 2, 0))
    verdicts = [judge_run(Run(Ending.FINISHED, output), case).verdict for case in (WON, lost)]
    assert verdicts != [RIGHT, RIGHT]


@pytest.mark.parametrize(
    ("returned", "expected", "verdict"),
    [
        ("{2: 1, 1: (2,)}", "{1: (2,), 2: 1}", RIGHT),
        ("1.0", "1", RIGHT),
        ("True", "1", WRONG),
        ("[1]", "(1,)", WRONG),
        ("<Thing object>", "None", WRONG),
        ("[" * 5000, "[]", WRONG),
    ],
    ids=lambda value: value[:20],
)
def test_a_returned_value_is_compared_as_a_value(returned, expected, verdict):
    case = Case(Input("f()", call=True), Value(expected))
    assert judge_run(Run(Ending.FINISHED, returned=returned), case).verdict is verdict
