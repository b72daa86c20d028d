"""A pod's log file, as kubectl writes it."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO

from rca.state.raw import LogLine, LogStream

MAX_LINE = 65_536  # characters; the rest of a longer line is passed over
HOSTS_FOLDER = "_nodes"  # in place of a namespace: each host's journal, by unit

_START = re.compile(r"==== START logs for container (\S+) of pod ([^\s/]+)/(\S+) ====")
_REPEATS = re.compile(r"==== REPEATS ([1-9]\d{0,11}) until (\S+) ====", re.ASCII)
_END = "==== END logs for container "
# What kubectl writes in place of a log that it could not get.
_REFUSALS = ("Request log error: ", "unable to retrieve container logs for ")


def placed(stream: LogStream, namespace: str, pod: str) -> LogStream:
    if namespace == HOSTS_FOLDER:
        return stream._replace(node=pod)
    return stream._replace(namespace=namespace, pod=pod)


def read_log(file: IO[bytes], stream: LogStream, tally: Counter[str]) -> Iterator[LogLine]:
    """The lines that are not blank. `tally` counts `lines`, `long` lines and `refused` logs."""
    buffered = io.BufferedReader(file)  # type: ignore[type-var]
    encoding = json.detect_encoding(buffered.peek(4)[:4])
    readline = io.TextIOWrapper(buffered, encoding, errors="replace", newline="\n").readline
    held: LogLine | None = None
    count, block_time = 0, None
    while line := readline(MAX_LINE):
        if len(line) == MAX_LINE and line[-1] != "\n":
            tally["long"] += 1
            while (rest := readline(MAX_LINE)) and rest[-1] != "\n":
                pass
        line = line.rstrip()
        if line.endswith(" ===="):
            if start := _START.fullmatch(line):
                stream = placed(stream._replace(container=start[1]), start[2], start[3])
                continue
            if held and (flood := _REPEATS.fullmatch(line)):
                held = held._replace(repeats=int(flood[1]), until=_prefix_time(flood[2]))
                continue
            line = line.partition(_END)[0]  # it follows a last line that has no line end
        time = None
        if line[10:11] == "T" and line[4] == "-":
            prefix, _, text = line.partition(" ")
            if (time := _prefix_time(prefix)) is not None:
                line = text
        elif line.startswith(_REFUSALS):
            tally["refused"] += 1
            continue
        elif line.startswith("Time: "):
            block_time = _block_time(line)
        elif line.startswith("Error: "):
            time, block_time = block_time, None
        if line:
            count += 1
            if held:
                yield held
            held = LogLine(stream, time, line)  # until it is known that no marker follows
    if held:
        yield held
    tally["lines"] += count


def _prefix_time(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.timestamp() if moment.tzinfo else None


def _block_time(line: str) -> float | None:
    """kubectl dumps no times, and MinIO gives an error's time a few lines above the error."""
    try:
        stated = datetime.strptime(line, "Time: %H:%M:%S UTC %m/%d/%Y").replace(tzinfo=UTC)
    except ValueError:
        return None
    return stated.timestamp()
