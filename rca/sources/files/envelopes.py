"""What runtimes, journald and kubectl wrap around each line that a program wrote."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from rca.sources.files.content import MAX_LINE
from rca.state.raw import LogStream


class Entry(NamedTuple):
    stream: LogStream
    text: str
    stamp: str = ""  # the envelope's time, in any form that `rca.text.stamps` reads


Envelope = Callable[[Iterable[str], LogStream], Iterator[Entry]]

_CRI = re.compile(r"(\d{4}-\S+) std(?:out|err) ([FP])(?: (.*))?")
_PREFIXED = re.compile(r"\[pod/([^/\s]+)/([^\]\s]+)\] ?(.*)")
_SYSLOG = re.compile(
    r"(?P<stamp>[A-Z][a-z]{2} [ \d]?\d [\d:.]{8,15}|\d{4}-\d\d-\d\dT[\d:.]+[+\-Z][\d:]*"
    r"|[A-Z][a-z]{2} \d{4}-\d\d-\d\d [\d:.]+ [A-Z]+|\[ *\d+\.\d+\])"
    r" (?P<host>(?!(?:INFO|WARN|WARNING|ERROR|DEBUG|FATAL|info|warn|error|debug) )\w[\w.-]*)"
    r" (?P<unit>[\w@./()-]+)(?:\[\d+\])?:(?: (?P<text>.*))?"
)
_JOURNAL_REMARK = re.compile(r"-- (?:Logs begin|Journal begins|No entries|Boot |Reboot).*--")
_DMESG = re.compile(
    r"(?:\w+ *:\w+ *: |<\d>)?(?:\[(?P<stamp> *\d+\.\d{6}|\w{3} \w{3} [ \d]\d [\d:]{8} \d{4})\]"
    r"|(?P<iso>\d{4}-\d\d-\d\dT[\d:]{8},\d{6}[+-][\d:]+)) ?(?P<text>.*)"
)
_UPTIME = re.compile(r"\[ *\d+\.\d{6}\] ")
_UNDATED = "-"  # an envelope whose time cannot be read, such as seconds since boot


def envelope_of(lines: list[str]) -> Envelope | None:
    """The envelope that most of a file's first lines have."""
    lines = [line.rstrip() for line in lines if line.strip() and line[0] not in " \t"]
    if lines and all(map(_JOURNAL_REMARK.fullmatch, lines)):
        return journal
    lines = [line for line in lines if not _JOURNAL_REMARK.fullmatch(line)]
    for envelope, fits in _ENVELOPES:
        if sum(bool(fits(line)) for line in lines) * 2 > len(lines):
            return envelope
    return None


def is_from_host(envelope: Envelope | None) -> bool:
    return envelope in (journal, journal_json, dmesg)


def cri(lines: Iterable[str], stream: LogStream) -> Iterator[Entry]:
    """The kubelet's files. A long line is stored in parts, each but the last marked P."""
    begun = ""
    for line in lines:
        if not (found := _CRI.fullmatch(line)):
            yield Entry(stream, line)
        elif found[2] == "P":
            begun = (begun + (found[3] or ""))[:MAX_LINE]
        else:
            yield Entry(stream, f"{found[1]} {begun}{found[3] or ''}".rstrip())
            begun = ""


def docker(lines: Iterable[str], stream: LogStream) -> Iterator[Entry]:
    for line in lines:
        record = record_in(line)
        text = f"{record.get('time')} {record['log']}" if "log" in record else line
        yield Entry(stream, text.rstrip())


def prefixed(lines: Iterable[str], stream: LogStream) -> Iterator[Entry]:
    """`kubectl logs --prefix`."""
    for line in lines:
        if found := _PREFIXED.fullmatch(line):
            stream, line = _of_pod(stream, found[1], found[2]), found[3]
        yield Entry(stream, line)


def journal(lines: Iterable[str], stream: LogStream) -> Iterator[Entry]:
    """syslog, and `journalctl` in its short forms. A line with no header continues the last."""
    stamp = _UNDATED
    for line in lines:
        if found := _SYSLOG.fullmatch(line):
            stream, stamp = _of_host(stream, found["host"], found["unit"]), found["stamp"]
            yield Entry(stream, _UPTIME.sub("", found["text"] or "", 1), stamp)
        elif not _JOURNAL_REMARK.fullmatch(line):
            yield Entry(stream, line, stamp)


def journal_json(lines: Iterable[str], stream: LogStream) -> Iterator[Entry]:
    for line in lines:
        record = record_in(line)
        unit = record.get("SYSLOG_IDENTIFIER") or record.get("_SYSTEMD_UNIT", "")
        writer = _of_host(stream, str(record.get("_HOSTNAME", stream.node)), str(unit))
        message = record.get("MESSAGE", line)
        if isinstance(message, list):  # how journald gives text that is not printable
            message = "".join(chr(n) for n in message if isinstance(n, int) and 31 < n < 127)
        yield Entry(writer, str(message or ""), f"ts={record.get('__REALTIME_TIMESTAMP')}")


def dmesg(lines: Iterable[str], stream: LogStream) -> Iterator[Entry]:
    stream, stamp = stream._replace(container="kernel"), _UNDATED
    for line in lines:
        if found := _DMESG.fullmatch(line):
            stamp, line = found["stamp"] or found["iso"], found["text"]
        yield Entry(stream, line, stamp)


_ENVELOPES: tuple[tuple[Envelope, Callable[[str], object]], ...] = (
    (cri, _CRI.fullmatch),
    (docker, lambda line: line.startswith('{"log":') and '"stream":' in line),
    (prefixed, _PREFIXED.fullmatch),
    (journal_json, lambda line: line.startswith("{") and '"__REALTIME_TIMESTAMP"' in line),
    (journal, _SYSLOG.fullmatch),
    (dmesg, _DMESG.fullmatch),
)


@lru_cache(1024)
def _of_pod(stream: LogStream, pod: str, container: str) -> LogStream:
    return stream._replace(pod=pod, container=container)


@lru_cache(1024)
def _of_host(stream: LogStream, host: str, unit: str) -> LogStream:
    node = stream.node if host == "localhost" else host
    return LogStream(container=unit.removesuffix(".service"), node=node, origin=stream.origin)


def record_in(line: str) -> dict[str, Any]:
    """The JSON object that the line is, or an empty one."""
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        return {}
    return record if isinstance(record, dict) else {}
