"""Pages that say what they were made from, and that they are the grader's own.

A page's last line holds a digest of its inputs and a digest of its name and text. The first lets
a regrade skip the page. The second is how a page is told from a copy or an edit of one, which
is never removed. No list is kept, so none can be lost.
"""

import re
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path

from grader.files import write_whole

_STAMP = re.compile(rb"<!-- game-grader (\w{20}) (\w{20}) -->\n")


def digest(*parts: bytes) -> str:
    return sha256(b"\0".join(parts)).hexdigest()[:20]


def write_page(path: Path, inputs: object, render: Callable[[], str]) -> None:
    """Renders the page unless it was made from these inputs, which are compared by `repr`."""
    made_from = digest(_design(), repr(inputs).encode())
    if stamp(path) != made_from:
        body = render().encode() + b"\n"
        line = f"<!-- game-grader {made_from} {digest(bytes(Path(path.name)), body)} -->\n"
        write_whole(path, body + line.encode())


def stamp(path: Path) -> str | None:
    """What the page was made from, or None if it is not as the grader wrote it."""
    data = path.read_bytes() if path.is_file() else b""
    found = _STAMP.fullmatch(data, max(data.rfind(b"<!--"), 0))
    if found and found[2].decode() == digest(bytes(Path(path.name)), data[: found.start()]):
        return found[1].decode()
    return None


@cache
def _design() -> bytes:
    """A new version of this package remakes every page."""
    here = Path(__file__).parent
    files = sorted([*here.glob("*.py"), *here.glob("templates/*.*")])
    return digest(*(file.read_bytes() for file in files)).encode()
