"""Shows that an assignment is right. What it says may be in a log, so it names no hidden input."""
