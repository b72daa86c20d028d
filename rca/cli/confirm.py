"""`rca confirm`."""

import argparse

from rca.catalog import load_catalog
from rca.cli.index import index_showing_progress
from rca.errors import InputError, RcaError
from rca.knowledge.ingest.incidents import incident_document
from rca.report.text import one_line
from rca.runs.store import Store
from rca.settings import Settings
from rca.state.document import safe_name


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="an incident or run, as `rca list` shows it")
    parser.add_argument(
        "--cause",
        default="",
        metavar="TEXT",
        help="the true cause: a sentence, a failure mode's id or a hypothesis's id "
        "(default: the cause that the investigation named)",
    )
    parser.add_argument("--fix", default="", metavar="TEXT", help="what put it right")


def run(args: argparse.Namespace, settings: Settings) -> int:
    state = Store(settings.data_dir).load(args.id)
    if not state:
        raise InputError(f"no finished investigation is named {args.id}; see `rca list`")
    catalog = load_catalog(*settings.catalog)
    cause, document = incident_document(catalog, state, args.cause, args.fix)
    path = settings.data_dir / "incidents" / f"{safe_name(state.incident.id)}.md"
    try:
        path.parent.mkdir(exist_ok=True)
        draft = path.with_name(f".{path.name}")
        draft.write_text(document, "utf-8", "replace")
        draft.replace(path)
    except OSError as error:
        raise RcaError(f"{path}: {error.strerror}") from error
    try:
        outcome = index_showing_progress(settings, [path])
    except RcaError as error:
        raise RcaError(f"{error}. The cause is recorded; `rca index {path}` indexes it") from error
    print(f"Confirmed: {one_line(cause)}\nRecorded in {path}")
    return InputError.exit_status if outcome.unreadable else 0
