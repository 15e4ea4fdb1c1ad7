"""One thing that was found about one problem."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    holds: bool | None
    """None for what is only worth knowing."""
    text: str
