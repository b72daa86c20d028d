"""Time each report format on saved results: python benchmarks/reports.py DIR/*/state.json"""

import io
import sys
from collections.abc import Callable
from itertools import product
from pathlib import Path
from statistics import median
from time import process_time

from rich.console import Console

from rca.catalog.locale import LANGUAGES
from rca.report import html, markdown, terminal
from rca.state import State

FORMATS: dict[str, Callable[[State], object]] = {
    "html": html.render,
    "markdown": markdown.render,
    "terminal": lambda state: terminal.show(state, Console(file=io.StringIO(), width=80)),
}


def milliseconds(render: Callable[[State], object], state: State) -> float:
    began = process_time()
    render(state)
    return (process_time() - began) * 1000


def main(paths: list[str]) -> None:
    states = [State.model_validate_json(Path(path).read_bytes()) for path in paths]
    print(f"{len(states)} results, CPU ms    first  median  slowest")
    for language, (name, render) in product(LANGUAGES, FORMATS.items()):
        for state in states:
            state.options.language = language
        first = milliseconds(render, states[0])
        warm = [median(milliseconds(render, state) for _ in range(5)) for state in states]
        print(f"{language} {name:17} {first:6.1f}  {median(warm):6.1f}  {max(warm):7.1f}")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
