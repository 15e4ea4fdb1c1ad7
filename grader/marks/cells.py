"""Cells that mean the same after a spreadsheet has opened and saved them."""

import re

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_CONVERTIBLE = re.compile(
    r"(?![1-9]\d{0,10}$)[\W\d]|(true|false)$"
    r"|(jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\W*\d[\W\d]*$",
    re.IGNORECASE,
)


def as_text(text: str) -> str:
    """Puts an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def as_id(text: str) -> str:
    """Also guards what a spreadsheet would turn into a number or a date: 007, 12e3, may-4."""
    return f"'{text}" if _CONVERTIBLE.match(text) else text


def read_text(cell: str) -> str:
    """Undoes `as_text`."""
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def read_number(cell: str) -> float | None:
    """A number with a decimal point or comma, or None for anything else."""
    text = cell.strip().removeprefix("'").translate(str.maketrans(",，．−", "...-"))
    return float(text) + 0.0 if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)", text) else None
