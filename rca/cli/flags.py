"""Flags that several commands have."""

import argparse
import re
from pathlib import Path

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
LONGEST_WAIT = 30 * 86400


def add_result_flags(parser: argparse.ArgumentParser, result: str = "state") -> None:
    parser.add_argument(
        "-o",
        "--out",
        type=Path,
        default=Path("rca-out"),
        metavar="DIR",
        help=f"write DIR/<id>/{result}.json, report.md and report.html (default: rca-out)",
    )
    parser.add_argument("--json", action="store_true", help=f"print the {result}, not the summary")


def add_catalog_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--catalog",
        type=Path,
        action="append",
        metavar="PATH",
        help="a file or folder of the site's own failure modes; may be repeated",
    )


def duration(text: str) -> float:
    """Seconds in `90s`, `30m` or `1h30m`. A bare number is refused: it could be either."""
    part = r"(\d+(?:\.\d+)?) ?([smhd])(?:ecs?|ins?|rs?|ays?)? ?"
    if text != "0" and not re.fullmatch(f"(?:{part})+", text.strip().lower()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a duration such as 90s, 30m or 1h30m")
    seconds = sum(float(n) * _SECONDS[unit] for n, unit in re.findall(part, text.lower()))
    if seconds > LONGEST_WAIT:
        raise argparse.ArgumentTypeError(f"{text} is over 30 days")
    return seconds


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**31:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
