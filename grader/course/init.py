"""Makes a new course folder."""

from pathlib import Path

from grader.assignment.load import bundled_folder
from grader.assignment.secret import FILE, write_secret
from grader.course.files import fill, installable, write_folder
from grader.errors import BadInput


def make_course(folder: Path) -> None:
    if (folder / FILE).exists():
        raise BadInput(f"{folder / FILE} is already there. Give a new folder.")
    solution = fill("course/last_coin_wins.py")
    files = {
        "README.md": fill("course/README.md"),
        ".gitignore": fill("course/gitignore"),
        ".github/workflows/grade.yml": fill("course/grade.yml"),
        "assignments/hw1.yaml": fill("course/hw1.yaml"),
        "assignments/assignment.schema.json": (
            bundled_folder() / "assignment.schema.json"
        ).read_bytes(),
        "assignments/solutions/last_coin_wins.py": solution,
        "submissions/hw1/model-solution/last_coin_wins.py": solution,
        **installable(".grader", False, set()),
    }
    write_folder(folder, files)
    write_secret(folder / FILE)
