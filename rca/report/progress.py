"""How far a run, or a batch of runs, has come."""

from typing import Self

from rich.columns import Columns
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, TimeElapsedColumn
from rich.progress import Progress as Bar
from rich.spinner import Spinner
from rich.text import Text

from rca.report.text import duration, one_line
from rca.state import Progress

_LABEL = 30  # with its mark and time, two nodes fit side by side in 80 columns


class RunProgress:
    """Each node as it ends, and the one that is running. Plain lines where output is not a TTY."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._spinner = Spinner("dots", "Starting", style="cyan")
        self._live = Live(self._spinner, console=console, redirect_stdout=False)
        self._printed: set[str] = set()

    def __enter__(self) -> Self:
        if self._console.is_interactive:
            self._live.start(refresh=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def update(self, progress: Progress) -> None:
        nodes = _nodes(progress)
        if self._console.is_interactive:
            columns = Columns(nodes.values(), column_first=True, padding=(0, 1))
            self._live.update(Group(columns, self._status(progress)))
            return
        for label, line in nodes.items():
            if label not in self._printed:
                self._printed.add(label)
                self._console.print(line, soft_wrap=True)

    def _status(self, progress: Progress) -> RenderableType:
        if progress.ended:
            return Text()
        doing = "Waiting for more evidence" if progress.status == "waiting" else progress.node
        again = f", round {progress.iteration}" if progress.iteration > 1 else ""
        self._spinner.update(text=Text(one_line(doing or "Starting") + again))
        return self._spinner


def _nodes(progress: Progress) -> dict[str, Text]:
    def line(label: str, mark: tuple[str, str], time: str) -> Text:
        return Text.assemble(mark, f" {label} ", (time.rjust(_LABEL + 6 - len(label)), "dim"))

    nodes = {
        label: line(label, ("✓", "green"), duration(seconds))
        for label, seconds in progress.node_seconds.items()
    }
    if failure := progress.failure:
        nodes[failure.node] = line(failure.node, ("✗", "red"), "failed")
    return nodes


class BatchProgress:
    """One bar, which leaves no trace, under the lines that are printed for finished runs."""

    def __init__(self, console: Console, total: int) -> None:
        self._bar = Bar(
            "Investigating",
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
