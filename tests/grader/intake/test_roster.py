import pytest

from grader.errors import BadInput
from grader.intake.model import NOTHING
from grader.intake.people import members
from grader.intake.roster import apply_roster
from tests.grader.intake.layouts import download, read

WORK = {"cash.py": ""}
TWO = [("Ada Quill", WORK), ("Zoë Ōta", WORK)]
WORKSHEET = "Identifier,Full name,Status,Grade,Maximum Grade"


@pytest.fixture
def enrol(tmp_path):
    def enrolled(files, text):
        (tmp_path / "roster.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return apply_roster(read(tmp_path, files), tmp_path / "roster.csv")

    return enrolled


def names(intake):
    return {s.student.id: s.student.name for s in intake.submissions if s.files}


@pytest.mark.parametrize(
    ("layout", "roster"),
    [
        (
            "canvas",
            "Student,ID,SIS User ID,SIS Login ID,Section,HW (7)\n,,,,,Manual Posting\n"
            '    Points Possible,,,,,10\n"Quill, Ada",4011,1,a,A,\n"Ōta, Zoë",4012,2,z,A,\n'
            '"Idle, Ian",4013,3,i,A,\n"Student, Test",9,,f,A,',
        ),
        ("canvas", "name,sid\nAda Quill,1\nZoe Ota,2\nIan Idle,3"),
        (
            "moodle",
            "ID,Vollständiger Name,Status,Bewertung,Bestwertung\nTeilnehmer/in4711,Ada Quill,,,10\n"
            "Teilnehmer/in4712,Zoë Ōta,,,10\nTeilnehmer/in4713,Ian Idle,,,10",
        ),
        ("blackboard", "Last Name,First Name,Username\nQuill,A,U_11\nŌta,Z,u_12\nIdle,Ian,u_13"),
        (
            "brightspace",
            "OrgDefinedId,Last Name,First Name,End-of-Line Indicator\n"
            "#1,Quill,Ada,#\n#2,Ōta,Zoë,#\n#3,Idle,Ian,#",
        ),
        ("gradescope", "Name,SID,Role\nA,11,Student\nZ,12,Student\nIan Idle,13,Student\nT,14,TA"),
        ("clones", "identifier,github_username,name\n1,s11,A\n2,S12,Z\n3,s13,Ian Idle"),
        ("folders", "name,email\nA,s11@example.edu\nZ,s12@example.edu\nIan Idle,i@example.edu"),
    ],
)
def test_a_gradebook_export_finds_the_authors_and_the_absent(enrol, layout, roster):
    intake = enrol(download(layout, TWO), roster)
    (absent,) = [s for s in intake.submissions if s.notes == (NOTHING,)]
    (notice,) = intake.notices
    assert "Idle" in absent.student.name
    assert absent.student.name in notice
    assert len(set(names(intake).values()) - {""}) == 2


@pytest.mark.parametrize(
    "text",
    [
        "id,name\n0042,Zoë Ōta\n",
        "\ufeffID;Name\r\n42;Zoë Ōta\r\n;\r\n",
        "sep=;\nname;id\nZoë Ōta;'0042",
        "Algorithms, autumn\n\n Student ID \tFirst name\tSurname\n\n42.0\tZoë\tŌta\r",
        'id, name\n"0042", "Zoë Ōta"\n0042,Zoë Ōta\n',
    ],
)
def test_a_roster_is_read_as_spreadsheets_save_it(enrol, text):
    intake = enrol({"0042/cash.py": ""}, text)
    assert (names(intake), intake.notices) == ({"0042": "Zoë Ōta"}, ())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name\n1,Zoë".encode("cp1252"), "line 2: the text is not UTF-8"),
        (b"PK\3\4", "workbook"),
        ("1,Ada\n2,Bo", "no row of headings"),
        ("id,name\n", "lists no students"),
        ('id,name\n1,"Ada\n2,Bo', "row 2: a quotation mark"),
        ("name,id\nQuill, Ada,1", "row 2: there are more cells"),
        ("id,name\n1.23457E+11,Ada", "row 2: a spreadsheet has rounded"),
    ],
)
def test_a_roster_that_cannot_be_read_says_why(enrol, text, message):
    with pytest.raises(BadInput, match=message):
        enrol({"ada/cash.py": ""}, text)


def test_two_students_of_one_name_are_never_guessed_and_the_ta_can_say(enrol):
    files = download("brightspace", [TWO[0], TWO[0]])
    intake = enrol(files, "name,sid\nAda Quill,1\nAda Quill,2")
    assert [s.student.keys.get("sid") for s in intake.submissions] == [None, None]
    assert "Ada Quill (row 2) or Ada Quill (row 3)" in intake.notices[0]
    intake = enrol(files, "name,sid,submission\nAda Quill,1,ada-quill-512\nAda Quill,2,")
    assert [s.student.keys["sid"] for s in intake.submissions] == ["2", "1"]


def test_a_namesake_with_another_number_is_not_the_author(enrol):
    intake = enrol(download("canvas", TWO[:1]), 'Student,ID,Section\n"Quill, Ada",5000,A')
    assert names(intake) == {"quillada-4011": ""}
    assert "quillada-4011 matches nobody" in intake.notices[0]


def test_an_absent_student_has_the_id_that_their_late_work_will_have(enrol, tmp_path):
    roster = 'Student,ID,Section\n"Quill, Ada",4011,A\n"Ōta, Zoë",4012,A'
    before = enrol(download("canvas", TWO[:1]), roster)
    after = enrol(download("canvas", TWO), roster)
    assert [s.student.id for s in before.submissions] == [s.student.id for s in after.submissions]


def test_a_moodle_groups_number_is_not_a_participants(enrol):
    rows = "\nParticipant 7,Cy Dale,,,9,Blue\nParticipant 8,Ada,,,9,Red\nParticipant 9,Bo,,,9,Red"
    files = {"Red_7_assignsubmission_file/cash.py": ""}
    (team,) = [s for s in enrol(files, f"{WORKSHEET},Group{rows}").submissions if s.files]
    assert [keys["moodle"] for keys in members(team.student.keys)] == ["8", "9"]
    assert "red-7 matches nobody" in enrol(files, f"{WORKSHEET},Grupa{rows}").notices[0]


def test_moodles_worksheet_says_who_was_late(enrol):
    rows = "\nParticipant 4711,Ada,Submitted - 2 days late,,9\nParticipant 4712,Zoë,Submitted,,9"
    intake = enrol(download("moodle", TWO), WORKSHEET + rows)
    assert [s.late for s in intake.submissions] == [True, False]
