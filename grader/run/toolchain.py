"""Finds the compilers, the interpreter and the allowed packages on this machine."""

import os
import re
import shutil
import sys
from functools import cache
from pathlib import Path

from grader.errors import Undecided
from grader.languages import Language

INTERPRETER = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
"""Outside any virtual environment, whose packages include the solvers."""


def find_tool(name: str) -> str:
    """The real path of the first word of a command, unless it is a file that was compiled."""
    if name == "{python}":
        return INTERPRETER
    if name.startswith(("./", "{")):
        return name
    if found := shutil.which(name):
        return found
    raise Undecided(f"{name} is not installed here. Install it, and grade again.")


def tools_of(language: Language) -> list[str]:
    tools = [find_tool(command[0]) for command in (language.compile, language.run) if command]
    return [tool for tool in dict.fromkeys(tools) if os.path.isabs(tool)]


@cache
def package_paths(packages: tuple[str, ...]) -> tuple[Path, ...]:
    """The top-level files and folders of the packages, and of those that they require."""
    if not packages:
        return ()
    from importlib import metadata

    paths: set[Path] = set()
    seen: set[str] = set()
    waiting = [(name, True) for name in packages]
    while waiting:
        name, asked_for = waiting.pop()
        if name in seen:
            continue
        seen.add(name)
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            providers = metadata.packages_distributions().get(name, []) if asked_for else []
            if asked_for and not providers:
                raise Undecided(
                    f"The assignment allows {name}, which is not installed beside the grader. "
                    "Install it, and grade again."
                ) from None
            waiting += [(provider, True) for provider in providers]
            continue
        if distribution.name == "game-grader":
            continue
        tops = {file.parts[0] for file in distribution.files or ()} - {"..", "__pycache__"}
        paths |= {Path(str(distribution.locate_file(top))) for top in tops}
        required = (line for line in distribution.requires or () if "extra" not in line)
        waiting += [(re.split(r"[^\w.-]", line)[0], False) for line in required]
    return tuple(sorted(path for path in paths if path.exists()))


def toolchain_id(language: Language, packages: tuple[str, ...]) -> str:
    """Changes when a tool or a package does."""
    try:
        paths = [*map(Path, tools_of(language)), *package_paths(packages)]
    except Undecided:
        return "missing"
    return repr([(str(p.resolve()), p.stat().st_size, p.stat().st_mtime_ns) for p in paths])
