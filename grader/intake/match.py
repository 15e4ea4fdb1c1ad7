"""Which file answers which problem. A doubt goes to the TA; it never becomes a zero."""

import filecmp
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.intake import names
from grader.intake.model import EARLIER, TYPED, Match, Submission, Wanted
from grader.intake.names import CODE, DOCUMENTS, TEXT, squash
from grader.intake.tree import legible

_SCAFFOLD = re.compile(r"test_.*|.*_tests?|.*[a-z]Tests?|tests|conftest|setup|__init__")
_LINE_OF_CODE = re.compile(
    r"(?m)^[ \t]*(def \w+\(|import [\w.]+;?$|#include|public class |print\()"
)
_BOILERPLATE = {"makefile", "license", "licence", "requirements", "cmakelists"}


@dataclass(frozen=True)
class _File:
    path: str
    content: Path
    stem: str
    suffix: str
    named_for: list[Wanted]


def match_files(
    submission: Submission, wanted: Sequence[Wanted], chosen: Mapping[str, str]
) -> dict[str, Match]:
    code = {suffix for problem in wanted for suffix in problem.code}
    files = []
    for path, content in sorted(submission.files.items(), key=lambda f: (len(f[0]), f[0])):
        stem, suffix = names.split(path, code)
        files.append(_File(path, content, stem, suffix, names.named_for(stem, wanted)))
    typed = {problem.casefold(): choice for problem, choice in chosen.items()}
    choices = {w.id: _chosen(files, w, c) for w in wanted if (c := typed.get(w.id.casefold()))}
    matches = _match([f for f in files if not f.path.startswith(EARLIER)], wanted, choices)
    if earlier := [f for f in files if f.path.startswith(EARLIER)]:
        before = _match(earlier, wanted, {})
        for problem in wanted:
            old = before[problem.id].files + before[problem.id].candidates
            if old and problem.scored and matches[problem.id] == Match():
                matches[problem.id] = Match(candidates=old, note="Only an earlier attempt has it.")
    return matches


def _match(
    files: list[_File], wanted: Sequence[Wanted], choices: dict[str, Match]
) -> dict[str, Match]:
    single = [w for w in wanted if not w.document]
    matches = {w.id: _by_name(files, w) for w in single} | choices
    programs = _spare_programs(files, wanted, matches)
    guesses = _guesses(programs, [w for w in single if w.code], matches)
    if guesses and not _spare_programs(files, wanted, matches | guesses):
        matches |= guesses
        programs = []

    taken = {path for w in single for path in matches[w.id].files}
    documents = [f for f in files if f.path not in taken and _is_document(f)]
    for problem in wanted:
        if problem.id in choices:
            continue
        if problem.document:
            found = documents or [f for f in files if _holds_proof(f, wanted)]
            matches[problem.id] = Match(files=_paths(found))
        elif matches[problem.id] == Match():
            doubts = [f for f in files if problem in f.named_for and f.path not in taken]
            if problem.scored:
                doubts += programs if problem.code else []
                doubts += [f for f in documents if _may_hold(f, problem)]
                doubts += [f for f in files if problem.code and _hides_program(f, problem)]
            matches[problem.id] = Match(candidates=_paths(doubts))
        elif matches[problem.id].files:
            match = matches[problem.id]
            if others := _paths([f for f in programs if names.mentions(f.stem, problem)]):
                note = f"{match.files[0]} was graded, and not {' or '.join(others)}."
                matches[problem.id] = replace(match, note=note)
    return {problem.id: matches[problem.id] for problem in wanted}


def _by_name(files: list[_File], problem: Wanted) -> Match:
    named = [f for f in files if problem in f.named_for]
    fitting = [f for f in named if f.suffix in problem.code]
    if problem.text and not fitting:
        fitting = [f for f in named if f.suffix in TEXT]
    if not fitting:
        return Match()
    first = fitting[0]
    rivals = [w for w in first.named_for if w != problem and first.suffix in w.code]
    if rivals or not all(_same(first, other) for other in fitting[1:]):
        return Match(candidates=_paths(fitting))
    return _answer(first, problem)


def _answer(file: _File, problem: Wanted) -> Match:
    suffix = file.suffix if file.suffix in problem.code else ".txt"
    usual = squash(file.path.rpartition("/")[2]) == squash(problem.id + suffix)
    note = "" if usual else f"{file.path} was taken as the answer to {problem.id}."
    return Match((file.path,), suffix, note=note)


def _spare_programs(
    files: list[_File], wanted: Sequence[Wanted], matches: Mapping[str, Match]
) -> list[_File]:
    """The programs that no problem claims and no claimed program uses."""
    code = CODE.union(*(problem.code for problem in wanted))
    paths = {path for match in matches.values() for path in match.files + match.candidates}
    programs = [f for f in files if f.suffix in code]
    users = [f for f in programs if f.path in paths]
    spare = [
        f
        for f in programs
        if f.path not in paths
        and not _SCAFFOLD.fullmatch(f.stem)
        and not any(_same(f, user) for user in users)
    ]
    while users and spare:
        used = set().union(*(names.modules_used(f.path, f.content) for f in users))
        users = [f for f in spare if f.stem in used]
        spare = [f for f in spare if f.stem not in used]
    return spare


def _guesses(
    programs: list[_File], problems: list[Wanted], matches: Mapping[str, Match]
) -> dict[str, Match]:
    """Answers under other names: `ada_squares.py`, or anything if one program is asked for."""
    guesses = {}
    for problem in (w for w in problems if matches[w.id] == Match()):
        found = [
            f
            for f in programs
            if len(problems) == 1 or [w for w in problems if names.mentions(f.stem, w)] == [problem]
        ]
        if 1 < len(found) <= 20:  # Of a program and its modules, the program.
            used = {f.path: names.modules_used(f.path, f.content) - {f.stem} for f in found}
            found = [f for f in found if not any(f.stem in words for words in used.values())]
        if len(found) == 1 and found[0].suffix in problem.code:
            guesses[problem.id] = _answer(found[0], problem)
    return guesses


def _is_document(file: _File) -> bool:
    if file.suffix == "":
        return any(problem.document for problem in file.named_for)
    return file.suffix in DOCUMENTS and squash(file.stem) not in _BOILERPLATE


def _holds_proof(file: _File, wanted: Sequence[Wanted]) -> bool:
    """Whether the written part is in a file of an unknown kind, or inside another answer."""
    if any(problem.document and names.mentions(file.stem, problem) for problem in wanted):
        return True
    readable = file.suffix in CODE | TEXT and squash(file.stem) not in _BOILERPLATE
    return readable and bool(re.search(r"(?i)\b(proof|induction)\b", names.opening(file.content)))


def _may_hold(document: _File, problem: Wanted) -> bool:
    if document.stem == TYPED or names.mentions(document.stem, problem):
        return True
    return problem.text and squash(document.stem) != "readme"


def _hides_program(file: _File, problem: Wanted) -> bool:
    """Whether it is code saved as text, or another problem's program that answers this one too."""
    if file.suffix in problem.code:
        own = re.findall(r"(?m)^def (\w+)\(", names.opening(file.content))
        return squash(problem.id) in map(squash, own)
    readable = file.suffix in TEXT and squash(file.stem) not in {"readme", *_BOILERPLATE}
    return readable and bool(_LINE_OF_CODE.search(names.opening(file.content)))


def _chosen(files: list[_File], problem: Wanted, choice: str) -> Match:
    """Reads `none`, `main.py`, `main.txt as cpp`, or for a written part `a.pdf; b.png`."""
    if choice.strip().casefold() == "none":
        return Match(note="Staff found no answer among the files.")
    name, language = re.split(r"(?i) as \.?(?=[\w+]+$)|$", choice.strip(), maxsplit=1)
    found = [_find(files, part) for part in (name.split(";") if problem.document else [name])]
    picked = [file for file in found if file]
    if len(picked) < len(found):
        note = f'The chosen file, "{choice}", does not name one file of this submission.'
        return Match(candidates=_paths(files), note=note)
    if problem.document:
        return Match(files=_paths(picked))
    file = picked[0]
    suffix = f".{language.lower()}" if language else file.suffix
    if suffix in TEXT:
        suffix = ".txt" if problem.text else next(iter(problem.code), "")
    if suffix in problem.code or (suffix == ".txt" and problem.text):
        return replace(_answer(file, problem), suffix=suffix, note=f"Staff chose {file.path}.")
    note = f"{file.path} cannot be graded automatically, so it needs a mark from staff."
    return Match(candidates=(file.path,), note=note)


def _find(files: list[_File], name: str) -> _File | None:
    name = legible(name.strip().replace("\\", "/"))
    current = [f for f in files if name.startswith(EARLIER) or not f.path.startswith(EARLIER)]
    found = [f for f in current if f.path == name] or [
        f for f in current if f"/{f.path}".casefold().endswith(f"/{name}".casefold())
    ]
    return found[0] if len(found) == 1 else None


def _same(one: _File, other: _File) -> bool:
    return one.suffix == other.suffix and filecmp.cmp(one.content, other.content, shallow=False)


def _paths(files: list[_File]) -> tuple[str, ...]:
    return tuple(sorted({file.path for file in files}))
