"""A pod's log file, as kubectl writes it."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import IO

from rca.sources.raw import LogLine, LogStream

MAX_LINE = 65_536  # characters; the rest of a longer line is passed over

_START = re.compile(r"==== START logs for container (\S+) of pod ([^\s/]+)/(\S+) ====")
_END = "==== END logs for container "
# What kubectl writes in place of a log that it could not get.
_REFUSALS = ("Request log error: ", "unable to retrieve container logs for ")


def read_log(file: IO[bytes], stream: LogStream, tally: Counter[str]) -> Iterator[LogLine]:
    """The lines that are not blank. `tally` counts `lines`, `long` lines and `refused` logs."""
    buffered = io.BufferedReader(file)  # type: ignore[type-var]
    encoding = json.detect_encoding(buffered.peek(4)[:4])
    readline = io.TextIOWrapper(buffered, encoding, errors="replace", newline="\n").readline
    parse_time = datetime.fromisoformat
    count = 0
    while line := readline(MAX_LINE):
        if len(line) == MAX_LINE and line[-1] != "\n":
            tally["long"] += 1
            while (rest := readline(MAX_LINE)) and rest[-1] != "\n":
                pass
        line = line.rstrip()
        if line.endswith(" ===="):
            if start := _START.fullmatch(line):
                stream = stream._replace(container=start[1], namespace=start[2], pod=start[3])
                continue
            line = line.partition(_END)[0]  # it follows a last line that has no line end
        time = None
        if line[10:11] == "T":
            prefix, _, text = line.partition(" ")
            try:
                if (moment := parse_time(prefix)).tzinfo:
                    time, line = moment.timestamp(), text
            except ValueError:
                pass  # the line only looked as if it began with a time
        elif line.startswith(_REFUSALS):
            tally["refused"] += 1
            continue
        if line:
            count += 1
            yield LogLine(stream, time, line)
    tally["lines"] += count
