"""Fills the templates. All text is escaped, and its control characters shown, on the way in."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from grader.report import advice, drawings, listing, text


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        # Only plain strings: what a macro returns is markup, and has been through here.
        finalize=lambda value: text.revealed(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        number=text.number,
        counted=text.count,
        difference=text.difference,
        words=advice.WORDS.__getitem__,
        link=lambda student: f"{quote(student, errors='surrogateescape')}.html",
    )
    environment.globals.update(
        advice=advice, draw=drawings, listing=listing.listing, script_hash=_script_hash
    )
    return environment


def _script_hash() -> str:
    """The class page's policy names its one script, so that no other can run there."""
    return b64encode(sha256(render("table.js").encode()).digest()).decode()
