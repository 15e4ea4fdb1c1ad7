"""The progress bar of `grader grade`."""

from pathlib import Path

from rich import progress
from rich.console import Console

from grader.report.terminal import say


class Bar(progress.Progress):
    def __init__(self) -> None:
        console = Console(stderr=True)
        super().__init__(
            progress.TextColumn("Grading"),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            console=console,
            # Refreshing by itself takes a thread, which is unsafe beside forked workers.
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not console.is_terminal,
        )
        self.answers = self.add_task("", total=None)

    def waiting(self, out: Path) -> None:
        say(self.console, f"Waiting for another run that is writing to {out}.")

    def examined(self, done: int, total: int) -> None:
        self.update(self.answers, completed=done, total=total, refresh=True)
