"""`rca catalog`: list what the product knows, and test rules against their cases."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rca.cli import add_common_flags, complain
from rca.cli.flags import add_catalog_flag

if TYPE_CHECKING:
    from rca.catalog import Catalog, Signal
    from rca.catalog.signals import Entry
    from rca.settings import Settings

_SECTIONS = {
    "modes": "Failure modes",
    "signals": "Signals",
    "errors": "Kinds of error",
    "thresholds": "Thresholds",
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    summary = "list the failure modes, signals, kinds of error and thresholds"
    listing = actions.add_parser("list", help=summary, description=summary)
    listing.add_argument("words", nargs="*", metavar="WORD", help="only entries with each word")
    listing.add_argument("--only", choices=_SECTIONS, help="only this section")
    listing.add_argument("--json", action="store_true", help="print each entry whole, one a line")
    summary = "run the cases under `tests` in catalog files"
    testing = actions.add_parser("test", help=summary, description=summary)
    testing.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="files and folders, read after the site's catalog (default: that and the shipped one)",
    )
    for action in (listing, testing):
        add_catalog_flag(action)
        add_common_flags(action)


def run(args: argparse.Namespace, settings: "Settings") -> int:
    return _list(args, settings) if args.action == "list" else _test(args.paths, settings)


def _list(args: argparse.Namespace, settings: "Settings") -> int:
    from rca.catalog import load_catalog

    catalog, shown = load_catalog(*settings.catalog), 0
    for section in [args.only] if args.only else _SECTIONS:
        entries = [
            (row, entry)
            for row, entry in sorted(_entries(catalog, section), key=lambda pair: pair[0])
            if all(word.lower() in " ".join(row).lower() for word in args.words)
        ]
        if args.json:
            for _, entry in entries:
                whole = entry.model_dump(mode="json", by_alias=True, exclude_defaults=True)
                print(json.dumps({"section": section} | whole, ensure_ascii=False))
        elif entries:
            print("\n" * bool(shown) + f"{_SECTIONS[section]} ({len(entries)})")
            _print_aligned([row for row, _ in entries])
        shown += len(entries)
    if not shown:
        complain(f"nothing in the catalog matches {' '.join(args.words)}")
    return 0 if shown else 1


def _entries(catalog: "Catalog", section: str) -> "Iterator[tuple[tuple[str, ...], Entry]]":
    """Each entry of a section, after the columns that stand for it."""
    match section:
        case "modes":
            for mode in catalog.modes.values():
                yield (mode.id, mode.entity, mode.layer, mode.title), mode
        case "signals":
            for signal in catalog.signals.values():
                yield (signal.id, signal.entity, _sources(signal), signal.title), signal
        case "errors":
            for kind in catalog.error_kinds.values():
                yield (kind.id, kind.locus, kind.layer, kind.title), kind
        case "thresholds":
            for one in catalog.threshold_entries.values():
                yield (one.id, f"{one.value:g} {one.unit}", one.rule), one


def _sources(signal: "Signal") -> str:
    declared = [name for name in ("objects", "events", "logs", "metrics") if getattr(signal, name)]
    return ",".join(declared) or "built in"


def _print_aligned(rows: list[tuple[str, ...]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  " + "  ".join(map(str.ljust, row, widths)).rstrip())


def _test(paths: list[Path], settings: "Settings") -> int:
    from rca.catalog import load_catalog
    from rca.catalog.cases import read_tests
    from rca.catalog.load import SHIPPED, SHIPPED_TESTS, catalog_files
    from rca.errors import InputError
    from rca.reason.rule_tests import failures_of

    catalog = load_catalog(*settings.catalog, *paths)
    files = (
        catalog_files(*paths)
        if paths
        else [*sorted(SHIPPED.rglob(SHIPPED_TESTS)), *catalog_files(*settings.catalog)]
    )
    tests = [(path, test) for path in files for test in read_tests(path)]
    if not tests:
        raise InputError(f"{', '.join(map(str, paths))}: no file has cases under `tests`")
    failed = 0
    for path, test in tests:
        if failures := failures_of(test, catalog):
            failed += 1
            print(f"FAILED {path}: {test.name}", *failures, sep="\n  ")
    print(f"{len(tests) - failed} passed, {failed} failed")
    return 1 if failed else 0
