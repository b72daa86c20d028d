"""How far a run, or a batch of runs, has come."""

from collections.abc import Callable
from itertools import zip_longest
from typing import Self

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, TimeElapsedColumn
from rich.progress import Progress as Bar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from rca.report.text import duration, one_line
from rca.state import Progress

_ROWS = 10  # the longest names come later, so two columns of this height fit a width of 80


class RunProgress:
    """Each node as it ends, and the one that is running. Plain lines where output is not a TTY."""

    def __init__(self, console: Console, say: Callable[[str], str] = str) -> None:
        self._console, self._say = console, say
        plain = console.options.ascii_only
        self._marks = ("+", "x") if plain else ("✓", "✗")
        self._spinner = Spinner("line" if plain else "dots", say("Starting"), style="cyan")
        self._live = Live(self._spinner, console=console, redirect_stdout=False)
        self._printed: set[str] = set()

    def __enter__(self) -> Self:
        if self._console.is_interactive:
            self._live.start(refresh=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def update(self, progress: Progress) -> None:
        nodes = _nodes(progress, self._say, *self._marks)
        if self._console.is_interactive:
            self._live.update(Group(_side_by_side(list(nodes.values())), self._status(progress)))
            return
        for label, (name, time) in nodes.items():
            if label not in self._printed:
                self._printed.add(label)
                self._console.print(name, time, soft_wrap=True)

    def _status(self, progress: Progress) -> RenderableType:
        if progress.ended:
            looped = self._say(f"The evidence was weighed in {progress.iteration} rounds.")
            return Text(f"  {looped}\n" if progress.iteration > 1 else "", "dim")
        doing = "Waiting for more evidence" if progress.status == "waiting" else progress.node
        again = [f"round {progress.iteration}"] if progress.iteration > 1 else []
        parts = map(self._say, (one_line(doing or "Starting"), *again))
        self._spinner.update(text=Text(", ".join(parts)))
        return self._spinner


def _nodes(
    progress: Progress, say: Callable[[str], str], done: str, failed: str
) -> dict[str, tuple[Text, Text]]:
    """The name and the time of each node that has ended."""
    nodes = {
        label: (Text.assemble((f"{done} ", "green"), say(label)), Text(duration(seconds), "dim"))
        for label, seconds in progress.node_seconds.items()
    }
    if failure := progress.failure:
        name = Text(f"{failed} {say(one_line(failure.node))}", "red")
        nodes[failure.node] = (name, Text(say("failed"), "red"))
    return nodes


def _side_by_side(nodes: list[tuple[Text, Text]]) -> Table:
    grid = Table.grid(padding=(0, 1))
    for _ in range(2):
        grid.add_column(no_wrap=True)
        grid.add_column(no_wrap=True, justify="right")
    for left, right in zip_longest(nodes[:_ROWS], nodes[_ROWS:], fillvalue=("", "")):
        grid.add_row(*left, *right)
    return grid


class BatchProgress:
    """One bar, which leaves no trace, under the lines that are printed for finished runs."""

    def __init__(self, console: Console, total: int, say: Callable[[str], str] = str) -> None:
        self._bar = Bar(
            say("Investigating"),
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            console=console,
            transient=True,
            redirect_stdout=False,
            disable=not console.is_interactive,
        )
        self._task = self._bar.add_task("", total=total)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def advance(self) -> None:
        self._bar.advance(self._task)
