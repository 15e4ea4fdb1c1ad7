"""The two failures that a command reports as a message, with no traceback."""


class BadInput(Exception):
    """The user's arguments or files are at fault. Each argument is one complete message."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class Undecided(Exception):
    """The grader could not do its work, through no fault of the student."""
