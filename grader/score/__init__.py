"""Turns verdicts and the TA's marks into points."""
