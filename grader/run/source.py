"""A program's files as its toolchain needs them."""

import json
import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from grader.files import decode
from grader.program import Program
from grader.run.outcome import CompileError

NOT_CODE = re.compile(
    r'//[^\n]*|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*"?|\'(?:\\.|[^\'\\\n])*\'?',
    re.DOTALL,
)
"""Comments and literals, in Java and C."""
JAVA_SHAPE = re.compile(
    r"\bpackage\s+(?P<package>[\w.]+)\s*;|(?P<public>\bpublic\b)|(?P<main>\bvoid\s+main\s*\()"
    r"|(?<![.\w])(?:class|interface|enum|record)\s+(?P<type>[\w$]+)|(?P<mark>[{};])"
)
MAGIC = re.compile(r"^([ \t]*)(%{1,2}[a-z]\w+\b.*|![A-Za-z].*)$", re.MULTILINE)
TIMED = re.compile(r"^([ \t]*)%time[ \t]+", re.MULTILINE)
OTHER_LANGUAGE = re.compile(r"\s*%%(?!time\b|timeit\b|capture\b|prun\b)")


@dataclass(frozen=True)
class Staged:
    files: dict[str, bytes]
    main: str
    main_class: str = ""
    renamed: dict[str, str] = field(default_factory=dict)
    """The student's own names for files that had to have others."""

    def source_lists(self) -> list[list[str]]:
        """What to compile: the file alone; then with those that are no programs; then with all."""
        suffix = PurePosixPath(self.main).suffix
        others = [name for name in self.files if name.endswith(suffix) and name != self.main]
        parts = [name for name in others if not re.search(rb"\bmain\s*\(", self.files[name])]
        lists = dict.fromkeys([(), tuple(parts), tuple(others) if self.main_class else ()])
        return [[self.main, *more] for more in lists]


def source_text(program: Program) -> str:
    """The main file as text, with the line numbers that a traceback has."""
    try:
        return _notebook(program) if _is_notebook(program) else decode(program.files[program.main])
    except CompileError:
        return ""


def stage(program: Program) -> Staged:
    if _is_notebook(program):
        return Staged({**program.files, program.main: _notebook(program).encode()}, program.main)
    if "{class}" in program.language.run:
        return _java(program)
    return Staged(dict(program.files), program.main)


def _is_notebook(program: Program) -> bool:
    return program.main.endswith(".ipynb")


def _notebook(program: Program) -> str:
    try:
        cells = json.loads(decode(program.files[program.main]))["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise CompileError(f"{program.main} is not a notebook that can be read.") from error
    python = (TIMED.sub(r"\1", text) for text in sources if not OTHER_LANGUAGE.match(text))
    code = "\n\n".join(MAGIC.sub(r"\1pass  # \2", text).rstrip() for text in python) + "\n"
    return code.encode(errors="replace").decode()


def _java(program: Program) -> Staged:
    """Puts each file where its package and its public class say that it must be."""
    files = {n: data for n, data in program.files.items() if not n.endswith((".java", ".class"))}
    renamed: dict[str, str] = {}
    main = main_class = ""
    for name in dict.fromkeys([program.main, *(n for n in program.files if n.endswith(".java"))]):
        text = decode(program.files[name])
        package, public, entry = _java_shape(text)
        stem = public or PurePosixPath(name).stem
        path = "/".join([*filter(None, package.split(".")), f"{stem}.java"])
        if path not in files:
            files[path], renamed[path] = text.encode(errors="replace"), name
        if not main:
            main, main_class = path, ".".join(filter(None, (package, entry or stem)))
    return Staged(files, main, main_class, renamed)


def _java_shape(text: str) -> tuple[str, str, str]:
    """Its package, its public class, and the class that has `main`."""
    package = public = opening = ""
    entries: list[str] = []
    within: list[str] = []
    is_public = False
    for token in JAVA_SHAPE.finditer(NOT_CODE.sub(" ", text)):
        package = package or token["package"] or ""
        is_public |= bool(token["public"])
        if token["type"]:
            opening = token["type"]
            public = public or (opening if is_public and not within else "")
        elif token["main"] and len(within) < 10:
            entries.append("$".join(filter(None, within)))
        elif token["mark"]:
            if token["mark"] == "{":
                within.append(opening)
            elif token["mark"] == "}":
                del within[-1:]
            opening, is_public = "", False
    return package, public, public if public in entries else next(iter(entries), "")
