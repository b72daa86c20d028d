"""`rca scan`: every separate fault in a live cluster or a capture, and what is about to break."""

import argparse
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from rca.cli.flags import add_catalog_flag, add_result_flags
from rca.cli.live_flags import add_source_flags
from rca.errors import InputError

if TYPE_CHECKING:
    from rca.report.scan import ScanView
    from rca.settings import Settings
    from rca.state.scan import Scan

INCOMPLETE, FAULTS, RISKS = 1, 3, 4  # exit statuses; 2 is bad input, as for every command


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a capture's files (default: the live cluster)")
    add(
        "-n",
        "--namespace",
        action="append",
        default=[],
        metavar="NAME",
        help="only this namespace; repeat it, or separate names with commas",
    )
    add_result_flags(parser, "scan")
    add("-q", "--quiet", action="store_true", help="print and write nothing if all is well")
    add("--timezone", metavar="ZONE", help="for times with no offset (default: this machine's)")
    add_catalog_flag(parser)
    add_source_flags(parser)


def run(args: argparse.Namespace, settings: "Settings") -> int:
    from rca.catalog.locale import translator
    from rca.cli.paths import Paths
    from rca.reason.scan.reading import scan_capture, scan_cluster
    from rca.report.scan import ScanView, lines

    namespaces = [name.strip() for names in args.namespace for name in names.split(",")]
    if not all(namespaces):
        raise InputError("an empty namespace was given")
    namespaces = list(dict.fromkeys(namespaces))
    if args.paths:
        with Paths(settings.timezone) as given:
            found = scan_capture([given.path(name) for name in args.paths], namespaces, settings)
    else:
        found = scan_cluster(namespaces, settings)
    if (status := _status(found)) or not args.quiet:
        say = translator(settings.language)
        view = ScanView(found, say, ZoneInfo(settings.timezone) if settings.timezone else None)
        # Printed first: a full disk must not hide the answer.
        print(found.model_dump_json(indent=2) if args.json else "\n".join(lines(view)), flush=True)
        folder = _write(view, args.out, settings.data_dir)
        if not args.json:
            print(f"\n{say('Report')}: {folder / 'report.html'}")
    return status


def _write(view: "ScanView", out: Path, data_dir: Path) -> Path:
    """Each fault's own report goes in a folder below the scan's."""
    from rca.report.scan import MOST_REPORTS, html, markdown
    from rca.runs.output import write_files, write_result
    from rca.state.document import safe_name

    with suppress(OSError):  # the write reports it
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = out / safe_name(view.scan.id)
    for fault in view.scan.faults[:MOST_REPORTS]:
        write_result(fault.state, folder, data_dir)
    texts = {"report.md": markdown(view), "report.html": html(view)}
    return write_files(
        texts | {"scan.json": view.scan.model_dump_json(indent=2) + "\n"}, folder, data_dir
    )


def _status(found: "Scan") -> int:
    if any(not fault.recovered_at for fault in found.faults):
        return FAULTS
    return INCOMPLETE if not found.is_complete else RISKS if found.risks else 0
