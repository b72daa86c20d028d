"""`rca index`."""

import argparse
from collections import Counter
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from rca.cli import complain
from rca.cli.language import say
from rca.cli.search import add_metadata_flags
from rca.errors import InputError
from rca.knowledge.ingest.documents import Metadata
from rca.knowledge.ingest.indexing import Outcome, index
from rca.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="Markdown, HTML, text, PDF, Word, a Confluence export, or a folder",
    )
    parser.add_argument("--remove", action="store_true", help="take the paths out of the index")
    add_metadata_flags(parser.add_argument_group("metadata, for files that do not state their own"))


def run(args: argparse.Namespace, settings: Settings) -> int:
    defaults = Metadata(
        product=args.product,
        component=args.component,
        version=args.version,
        document_type=args.type or "",
    )
    outcome = index_showing_progress(settings, args.paths, defaults, args.remove)
    if formats := Counter(path.suffix or "no extension" for path in outcome.other_formats):
        passed = ", ".join(f"{name} ({count})" for name, count in formats.most_common(6))
        complain(f"passed over files in other formats: {passed}")
    if not (outcome.added or outcome.updated or outcome.unchanged or outcome.removed):
        if outcome.unreadable:
            return InputError.exit_status
        lack = "nothing is indexed under" if args.remove else "no documents in"
        raise InputError(f"{lack} {', '.join(map(str, args.paths))}")
    summary = (
        f"Documents: {outcome.added} added, {outcome.updated} updated, {outcome.removed} removed, "
        f"{outcome.unchanged} unchanged, {len(outcome.unreadable)} unreadable. "
        f"Passages written: {outcome.passages}."
    )
    print(say(summary))
    return InputError.exit_status if outcome.unreadable else 0


def index_showing_progress(
    settings: Settings, paths: list[Path], defaults: Metadata | None = None, remove: bool = False
) -> Outcome:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Waiting for the index", total=None)

        def show(doing: str, done: int, total: int) -> None:
            bar.update(task, description=doing, completed=done, total=total)
            if doing == "Indexing" and not console.is_terminal:
                console.print(say(f"Indexing: {done} of {total} passages"))

        outcome = index(settings, paths, defaults, show, remove)
    for problem in outcome.unreadable:
        complain(problem)
    if outcome.embedded_again:
        complain("the embedding model has changed, so every passage was indexed again")
    if outcome.keywords_only:
        complain(f"indexed for keyword search only: {outcome.keywords_only}")
    return outcome
