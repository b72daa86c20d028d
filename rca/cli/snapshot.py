"""`rca snapshot`: save what a live investigation would read, to replay or to report a bug."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from rca.cli import complain
from rca.cli.flags import add_catalog_flag
from rca.cli.live_flags import add_place_flags, add_source_flags, typed_incident
from rca.errors import InputError, RcaError

if TYPE_CHECKING:
    from rca.settings import Settings
    from rca.state.document import Document


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--alert", type=Path, metavar="FILE", help="an alert body or incident file")
    parser.add_argument("--timezone", metavar="ZONE", help="for --at (default: this machine's)")
    add_catalog_flag(parser)
    add_source_flags(parser)
    add_place_flags(parser)


def run(args: argparse.Namespace, settings: "Settings") -> int:
    from rca.catalog import load_catalog
    from rca.secrets import redact
    from rca.sources.capture import capture
    from rca.sources.saving import save_snapshot

    folder: Path = args.folder
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty; name a new folder")
    document = _incident(args, settings)
    parts = capture(document, settings.sources, load_catalog(*settings.catalog))
    sources = [source for raw in parts for source in raw.coverage.sources]
    for source in sources:
        if source.status != "ok":
            complain(redact(f"{source.name} ({source.status}): {source.detail}"))
    if all(source.status == "failed" for source in sources):
        raise RcaError("no source answered, so nothing was saved; try `rca doctor`")
    try:
        save_snapshot(folder, document, parts)
    except OSError as error:
        raise RcaError(f"cannot write {error.filename or folder}: {error.strerror}") from None

    objects = sum(
        len(items) for p in parts for kind in p.objects.values() for items in kind.values()
    )
    series, lines = sum(len(p.series) for p in parts), sum(1 for p in parts for _ in p.logs)
    print(f"Saved {objects:,} objects, {series:,} series and {lines:,} log lines in {folder}.")
    print("Secrets are masked, but names and addresses are not: look before you share it.")
    return int(any(source.status == "failed" for source in sources))


def _incident(args: argparse.Namespace, settings: "Settings") -> "Document":
    from rca.sources.files.normalize import normalize
    from rca.sources.files.reading import read_input

    typed = typed_incident(
        args, settings, ZoneInfo(settings.timezone) if settings.timezone else None
    )
    if bool(typed) == bool(args.alert):
        raise InputError("give either --alert FILE, or a place such as --namespace or --pod")
    documents = [typed] if typed else read_input(args.alert, settings.timezone)
    if len(documents) != 1:
        raise InputError(f"{args.alert}: holds {len(documents)} incidents; a snapshot is of one")
    (given,) = documents
    given.incident, given.environment, given.target = normalize(
        given.incident, given.environment, given.target
    )
    return given
