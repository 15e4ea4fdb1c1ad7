"""CSV files as spreadsheets save them: rosters, gradebooks and the marks sheet."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from grader.errors import BadInput

MOST_MEGABYTES = 50
SAVE_AS = 'Save it as "CSV UTF-8" (in LibreOffice and Numbers: CSV, with the encoding UTF-8).'


@dataclass
class Table:
    above: list[list[str]]
    """Titles and empty rows over the headings."""
    headings: list[str]
    rows: list[list[str]]
    """With the empty ones, and none shorter than the headings."""
    separator: str = ","

    def numbered(self) -> Iterator[tuple[int, list[str]]]:
        """The rows that hold anything, numbered as a spreadsheet shows them."""
        for number, row in enumerate(self.rows, len(self.above) + 2):
            if any(cell.strip() for cell in row) and row != self.headings:
                yield number, row


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_MEGABYTES * 2**20 + 1)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from None
    if len(data) > MOST_MEGABYTES * 2**20:
        raise BadInput(f"{path} is larger than {MOST_MEGABYTES} MB, which is too large to read.")
    return data


def parse_table(path: Path, data: bytes, known: Callable[[list[str]], int], wanted: str) -> Table:
    """The headings are the early row, and the separator the one, that `known` rates highest.

    `wanted` tells the user which headings were looked for.
    """
    text = _decode(path, data)
    csv.field_size_limit(MOST_MEGABYTES * 2**20)
    rating, _, at, separator = max(
        (
            (known(row), -at, at, separator)
            for separator in ",;\t|"
            for at, row in enumerate(islice(_reader(text, separator, strict=False), 30))
        ),
        key=lambda option: option[:2],
        default=(0, 0, 0, ","),
    )
    if not rating:
        raise BadInput(f"{path}: no row of headings was found. It needs {wanted}.")
    rows: list[list[str]] = []
    try:
        for row in _reader(text, separator, strict=True):
            rows.append(row)
    except csv.Error:
        raise BadInput(
            f"{path}, row {len(rows) + 1}: a quotation mark is unpaired or out of place, so the "
            "cells cannot be told apart. Correct it in a text editor."
        ) from None
    width = len(rows[at])
    below = [row + [""] * (width - len(row)) for row in rows[at + 1 :]]
    return Table(rows[:at], rows[at], below, separator)


def csv_text(rows: Iterable[Sequence[str]], separator: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def _reader(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, strict=strict, skipinitialspace=True)


def _decode(path: Path, data: bytes) -> str:
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise BadInput(f"{path} is a workbook, not a CSV file. {SAVE_AS}")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}, line {line}: the text is not UTF-8. {SAVE_AS}") from None
    if "\0" in text:
        raise BadInput(f"{path} is not UTF-8 text. {SAVE_AS}")
    return re.sub(r"\A\"?sep=.\"?(\r\n|\r|\n)", "", text)  # Excel does not show this line.
