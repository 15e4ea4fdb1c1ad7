import pytest

from grader.intake.download import read_one
from grader.intake.match import match_files
from grader.intake.model import Match, Wanted
from tests.grader.intake.layouts import CODE, WANTED, write


@pytest.fixture
def match(tmp_path):
    def matched(files, wanted=WANTED, **chosen):
        contents = files if isinstance(files, dict) else {name: name for name in files}
        return match_files(read_one(write(tmp_path / "hw", contents), tmp_path), wanted, chosen)

    return matched


@pytest.mark.parametrize(
    ("name", "suffix"),
    [
        ("Squares (1).py", ".py"),
        ("squares-2.py", ".py"),
        ("squares-0b1c2d3e-0000-4000-8000-123456789abc.py", ".py"),
        ("squares.py.txt", ".py"),
        ("squares.py-1.txt", ".py"),
        ("SQUARES.PY", ".py"),
        ("squares.py.py", ".py"),
        ("Copy of squares.cpp", ".cpp"),
        ("src/main/Squares.java", ".java"),
        ("Problem 2.py", ".py"),
        ("q-2.py", ".py"),
        ("hw3_Squares_zoë.py", ".py"),
    ],
)
def test_a_file_is_found_under_the_names_that_students_and_systems_give_it(match, name, suffix):
    found = match([name, "cash.py"])["squares"]
    assert (found.files, found.suffix) == ((name,), suffix)


def test_a_java_name_answers_a_problem_with_underscores(match):
    wanted = [Wanted("three_piles", code=CODE), Wanted("k_piles", code=CODE)]
    found = match(["ThreePiles.java"], wanted)
    assert found == {"three_piles": Match(("ThreePiles.java",), ".java"), "k_piles": Match()}


@pytest.mark.parametrize(
    "files",
    [
        {"homework.py": ""},
        {"squares.py": "1", "squares (1).py": "2"},
        {"squares.py": "1", "Squares.java": "2"},
        {"squares.hs": ""},
        {"squares.docx": ""},
        {"sqaures.py": ""},
        {"solution": "def win(n):"},
        {"answer.txt": "print(1)"},
        {"cash.py": "def cash(n): ...\ndef squares(n): ..."},
    ],
    ids=" ".join,
)
def test_work_that_may_be_the_answer_goes_to_the_ta(match, files):
    found = match(files)["squares"]
    assert (found.files, found.candidates) == ((), tuple(sorted(files)))


@pytest.mark.parametrize(
    "files",
    [{"cash.py": "import memo", "memo.py": ""}, ["cash.py", "test_cash.py", "README.md"], []],
)
def test_a_problem_is_missing_when_every_program_is_accounted_for(match, files):
    assert match(files)["squares"] == Match()


def test_identical_copies_are_one_answer(match):
    assert match({"squares.py": "1", "old/squares.py": "1"})["squares"].files == ("squares.py",)


def test_a_rival_that_was_passed_over_is_named(match):
    found = match(["squares.py", "my_squares.py", "cash.py"])["squares"]
    assert found.note == "squares.py was graded, and not my_squares.py."


@pytest.mark.parametrize(
    ("files", "documents"),
    [
        (["scan 1.jpg", "scan 2.jpg", "conjecture.txt", "cash.py"], ("scan 1.jpg", "scan 2.jpg")),
        ({"conjecture.txt": "n mod 4 != 1\nProof: ..."}, ("conjecture.txt",)),
        ({"cash.py": "# By induction on n"}, ("cash.py",)),
        (["my proof.xps"], ("my proof.xps",)),
        (["conjecture.txt", "cash.py", "requirements.txt"], ()),
    ],
)
def test_a_written_part_is_found_wherever_it_was_put(match, files, documents):
    assert match(files)["proof"] == Match(documents)


@pytest.mark.parametrize(
    ("choice", "files", "suffix"),
    [
        ("a.py", ("hw/a.py",), ".py"),
        (" HW\\B.py ", ("hw/b.py",), ".py"),
        ("c.txt as cpp", ("c.txt",), ".cpp"),
        ("None", (), ""),
    ],
)
def test_the_tas_choice_settles_a_doubt(match, choice, files, suffix):
    found = match(["hw/a.py", "hw/b.py", "c.txt"], squares=choice)["squares"]
    assert (found.files, found.suffix, found.candidates) == (files, suffix, ())


def test_a_choice_that_names_no_file_is_not_a_zero(match):
    found = match(["a.py"], squares="b.py")["squares"]
    assert found.candidates == ("a.py",)
    assert '"b.py"' in found.note
