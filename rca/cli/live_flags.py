"""The flags that name the live sources, and an incident by its place and time."""

import argparse
import re
import sys
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import TYPE_CHECKING

from rca.errors import InputError
from rca.sources.registry import SOURCES

if TYPE_CHECKING:
    from rca.settings import Settings
    from rca.state.document import Document

_FLAGS = {f"sources.{s.name}.{flag.setting}": flag for s in SOURCES for flag in s.flags}
_TARGET = ("namespace", "pod", "node", "service")
_AGO = r"(\d+) ?(s|sec|second|m|min|minute|h|hour|d|day)s?(?: ago)?"
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


def add_source_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("live sources").add_argument
    for setting, flag in _FLAGS.items():
        add(flag.option, dest=setting, metavar=flag.metavar, help=flag.help)


def add_live_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--live", action="store_true", help="also read the configured sources")
    add_source_flags(parser)
    add_place_flags(parser)


def add_place_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("a live incident, by place and time")
    group.add_argument("-n", "--namespace", metavar="NAME", help="it is about this namespace")
    for kind in _TARGET[1:]:
        group.add_argument(f"--{kind}", metavar="NAME", help=f"it is about this {kind}")
    group.add_argument(
        "--at",
        metavar="TIME",
        help="when it went wrong, in local time: 10:20, '2027-01-02 10:20' or '15m ago' "
        "(default: now)",
    )
    group.add_argument(
        "--minutes-before",
        dest="sources.minutes_before",
        type=float,
        metavar="N",
        help="how much time before it to read as the baseline (default: 30)",
    )


def wants_live(args: argparse.Namespace) -> bool:
    """Whether a flag asks for the live sources. A configured address alone does not."""
    servers = (setting for setting, flag in _FLAGS.items() if flag.names_a_server)
    return any(getattr(args, name) for name in ("live", "at", *_TARGET, *servers))


def typed_incident(
    args: argparse.Namespace, settings: "Settings", zone: tzinfo | None
) -> "Document | None":
    """The incident that `--namespace`, `--pod`, `--node`, `--service` and `--at` describe."""
    from rca.sources.extent import window_around
    from rca.state import Incident, Target
    from rca.state.document import Document

    place = {kind: name.strip() for kind in _TARGET if (name := getattr(args, kind))}
    if not place:
        if args.at:
            raise InputError("--at needs one of --namespace, --pod, --node and --service")
        return None
    now = datetime.now(UTC).astimezone(zone).replace(microsecond=0)
    moment = parse_time(args.at, now, zone) if args.at else now
    window = window_around(moment, settings.sources)
    start, end = window.start.astimezone(zone), window.end.astimezone(zone)
    print(f"Reading {start:%F %T} to {end:%F %T %Z (UTC%z)}", file=sys.stderr)
    name = "-".join((*place.values(), f"{moment.astimezone(UTC):%Y%m%dT%H%M%SZ}"))
    incident = Incident(id=name, timestamp=moment, source="command line")
    return Document(incident=incident, target=Target(**place))


def parse_time(text: str, now: datetime, zone: tzinfo | None) -> datetime:
    """A time of today, a date and time, or a time ago. `zone` is the machine's own when None."""
    text = " ".join(text.split())
    clock = re.sub(r"(^| )(\d:)", r"\g<1>0\2", text.upper())
    try:
        if ago := re.fullmatch(_AGO, text.lower()):
            typed = now.astimezone(UTC) - timedelta(**{_UNITS[ago[2][0]]: int(ago[1])})
        elif re.match(r"\d\d:", clock):
            typed = datetime.combine(now.date(), time.fromisoformat(clock))
        elif ":" in clock:
            typed = datetime.fromisoformat(clock)
        else:
            raise ValueError("no time of day")
        if typed.year < 2000:
            raise ValueError("before any cluster")
        moment = typed if typed.tzinfo else _local(typed, zone)
    except (ValueError, OverflowError):
        raise InputError(
            f"--at {text}: write it as 10:20, '2027-01-02 10:20', 2027-01-02T10:20+09:00 "
            "or '15m ago'"
        ) from None
    if moment > now:
        raise InputError(
            f"--at {text} is in the future: it is now {now:%F %H:%M %Z}. "
            "For an earlier day, give the date too"
        )
    return moment


def _local(typed: datetime, zone: tzinfo | None) -> datetime:
    first, second = (typed.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    if first != second:
        raise InputError(f"--at {typed}: the clocks changed at that time; add the UTC offset")
    return first.astimezone(zone)
