"""What every LMS's export needs: whose mark goes in which row, and out of how much."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from grader.errors import BadInput
from grader.export.results import Graded, Results
from grader.intake.listing import Listing, Person
from grader.intake.names import squash
from grader.intake.pairing import pair
from grader.intake.people import members
from grader.marks.cells import read_number
from grader.report.text import number


@dataclass
class Account:
    """What the TA is told of an export."""

    count: int = 0
    left: dict[str, list[str]] = field(default_factory=dict)
    """Who gets nothing from this upload, by the reason."""
    replaced: list[str] = field(default_factory=list)
    """Marks in the LMS that this upload changes."""

    def leave(self, who: str, why: str) -> None:
        self.left.setdefault(why, []).append(who)

    def enter(self, person: Person, mark: str, old: str = "") -> str:
        self.count += 1
        if old.strip() and read_number(old) != read_number(mark):
            self.replaced.append(f"{person.label}: {old.strip()} becomes {mark}")
        return mark


def ready(
    results: Results, listing: Listing | None, account: Account
) -> list[tuple[Person, Graded]]:
    """Each person who has a finished mark; everyone else goes into the account.

    Without a listing, the people are as the download and the roster described them.
    """
    students = [graded.student for graded in results.students]
    authors: Mapping[str, Sequence[Person]]
    if listing:
        pairing = pair(students, listing.people)
        authors = pairing.authors
        if not authors:
            raise BadInput(
                f"Nobody in {listing.path} matches a student who was graded. Is it this class's, "
                "and does it have their names or ids?"
            )
        for person in pairing.absent:
            account.leave(person.label, "no submission was found")
    else:
        authors = {
            s.id: [Person(0, {"name": s.name or s.id, **keys}, []) for keys in members(s.keys)]
            for s in students
        }
    found = []
    for graded in results.students:
        student = graded.student
        if graded.held:
            account.leave(student.id, graded.held)
        elif student.id not in authors:
            account.leave(student.id, "fits no row of the gradebook, or not uniquely")
        else:
            found += [(person, graded) for person in authors[student.id]]
            if len(authors[student.id]) < len(members(student.keys)):
                account.leave(student.id, "a member of this team is not in the gradebook")
    return found


def factor(results: Results, most: float | None, scale: bool) -> float:
    """What a score is multiplied by, if the LMS has the assignment out of `most`."""
    if most is None or most == results.max_score:
        return 1
    if not (scale and most and results.max_score):
        raise BadInput(
            f"The marks are out of {results.max_score:g}, but the LMS has the assignment out of "
            f"{most:g}. Change it there and download the file again, or convert with --scale."
        )
    return most / results.max_score


def mark_text(graded: Graded, times: float) -> str:
    assert graded.score is not None
    return number(graded.score * times)


def find_column(listing: Listing, titles: Mapping[int, str], wanted: str) -> int:
    """`titles` has the assignments of a gradebook, by column."""
    headings = listing.table.headings
    found = [at for at in titles if headings[at] == wanted] or [
        at for at, title in titles.items() if squash(title) == squash(wanted)
    ]
    if len(found) != 1:
        names = [re.sub(r"\s*<.*", "", headings[at]) for at in titles]
        raise BadInput(
            f'{listing.path} has {"several columns" if found else "no column"} for "{wanted}". '
            f"Name one with --column. It has: {'; '.join(names) or 'no assignments'}."
        )
    return found[0]
