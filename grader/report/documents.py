"""Students' documents, copied to where the staff page can show them.

A copy is named for its content and gets a suffix from the short list here, so a browser never
runs one: HTML and SVG are copied as `.txt`, and shown as text.
"""

from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path, PurePosixPath
from typing import Literal

from grader.files import decode, write_whole
from grader.report.stamps import digest

MOST_TEXT = 100_000
"""The most bytes of a text that stand on the page. The copy is whole."""
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")
DOWNLOADS = (
    ".docx", ".doc", ".odt", ".rtf", ".pages", ".pptx", ".xlsx", ".ods",
    ".heic", ".heif", ".tif", ".tiff",
)  # fmt: skip


@dataclass(frozen=True)
class Document:
    name: str
    copy: str
    """Its name in the folder of copies; empty if it could not be read."""
    kind: Literal["pdf", "picture", "text", "download"]
    text: str = ""
    cut: bool = False


def copy_document(name: str, source: Path, folder: Path) -> Document:
    try:
        data = source.read_bytes()
    except OSError as error:
        return Document(name, "", "text", f"This file could not be read: {error.strerror}.")
    suffix = PurePosixPath(name).suffix.lower()
    stem = digest(data)
    if b"%PDF-" in data[:1024] and (suffix == ".pdf" or data.startswith(b"%PDF-")):
        document = Document(name, f"{stem}.pdf", "pdf")
    elif suffix in PICTURES:
        document = Document(name, stem + suffix, "picture")
    elif suffix in DOWNLOADS:
        document = Document(name, stem + suffix, "download")
    elif "\0" in (text := decode(data[:MOST_TEXT])):
        document = Document(name, stem + (".txt" if suffix == ".txt" else ".bin"), "download")
    else:
        text = _words(text) if suffix in (".html", ".htm") else text
        document = Document(name, f"{stem}.txt", "text", text, len(data) > MOST_TEXT)
    copy = folder / document.copy
    if not copy.is_file() or copy.stat().st_size != len(data):
        write_whole(copy, data)
    return document


def is_copy(path: Path) -> bool:
    return path.is_file() and path.stem == digest(path.read_bytes())


class _Words(HTMLParser):
    """An LMS hands over a typed answer as HTML. This keeps its words, lines and exponents."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        breaks = tag in ("p", "br", "div", "li", "tr", "pre", "h1", "h2", "h3", "h4")
        self.pieces.append("\n" if breaks else {"sup": "^(", "sub": "_(", "td": " "}.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self.pieces.append(")" if tag in ("sup", "sub") else "")

    def handle_data(self, data: str) -> None:
        if not self.cdata_elem:
            self.pieces.append(data)


def _words(html: str) -> str:
    parser = _Words()
    try:
        parser.feed(html)
        parser.close()
    except AssertionError:  # How the parser refuses a malformed `<![` section.
        return html
    return "".join(parser.pieces).strip()
