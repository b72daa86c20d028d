"""Log files to lines, each with its writer and its time, without what the collector added."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import chain
from time import time as clock
from typing import IO

from rca.sources.files.content import MAX_LINE, line_batches
from rca.sources.files.envelopes import Entry, Envelope
from rca.sources.files.writers import HOSTS_FOLDER, placed
from rca.state.raw import LogLine, LogStream
from rca.text.stamps import DAY, Stamps

__all__ = ["HOSTS_FOLDER", "MAX_LINE", "LogReader", "read_log"]

# Before 1.13, kubectl named no container, and put no line end after the JSON above the marker.
START = re.compile(r"\}?==== START logs for (?:container (\S+) of pod )?([^\s/]+)/(\S+) ====")
END = "==== END logs for "
ONE_RECORD = 60  # seconds between two stamps within which the lines between them are dated too

_REPEATS = re.compile(r"==== REPEATS ([1-9]\d{0,11}) until (\S+) ====", re.ASCII)
# What a collector writes in place of a log that it could not get.
_REFUSALS = (
    "Request log error: ",
    "Create log request error: ",
    "unable to retrieve container logs for ",
)


def read_log(file: IO[bytes], stream: LogStream, tally: Counter[str]) -> Iterator[LogLine]:
    """One container's log, as the API has just given it."""
    now = clock()
    reader = LogReader(tally, lambda _: Stamps(now + DAY, now, in_container=True))
    return chain.from_iterable(reader.batches(line_batches(file), stream))


class LogReader:
    """Reads one file. `tally` counts `lines`, `long` lines, `undated` lines and `refused` logs."""

    def __init__(
        self,
        tally: Counter[str],
        stamps_for: Callable[[LogStream], Stamps],
        completed: Callable[[LogStream], LogStream] = lambda stream: stream,
    ) -> None:
        self._tally = tally
        self._stamps_for = stamps_for
        self._completed = completed
        self.stamps: dict[LogStream, Stamps] = {}

    def batches(
        self,
        batches: Iterable[list[str]],
        stream: LogStream,
        envelope: Envelope | None = None,
        marked: bool = False,
    ) -> Iterator[list[LogLine]]:
        """The lines that are not blank. `marked`: only those between START and END markers."""
        held: list[LogLine] = []  # until it is known that no REPEATS marker follows
        for writer, run, marker in self._runs(batches, stream, marked):
            if run:
                yield held
                held = (
                    self._enveloped(run, writer, envelope) if envelope else self._plain(run, writer)
                )
                self._tally["lines"] += len(held)
            if held and (flood := _REPEATS.fullmatch(marker)):
                held[-1] = held[-1]._replace(repeats=int(flood[1]), until=runtime_time(flood[2]))
        yield held

    def _runs(
        self, batches: Iterable[list[str]], stream: LogStream, marked: bool
    ) -> Iterator[tuple[LogStream, list[str], str]]:
        """Runs of lines from one writer, each with the marker that ends it."""
        inside = not marked
        for batch in batches:
            batch, begin = list(map(str.rstrip, batch)), 0
            if max(map(len, batch)) > MAX_LINE:
                self._tally["long"] += sum(len(line) > MAX_LINE for line in batch)
                batch = [line[:MAX_LINE] for line in batch]
            for place in [n for n, line in enumerate(batch) if line[-5:] == " ===="]:
                line = batch[place]
                last, ended, _ = line.partition(END)  # it follows a last line with no line end
                if not ((start := START.fullmatch(line)) or ended or _REPEATS.fullmatch(line)):
                    continue
                if inside:
                    yield stream, batch[begin:place] + [last] * bool(ended and last), line
                begin = place + 1
                if start:
                    stream = placed(stream._replace(container=start[1] or ""), start[2], start[3])
                    stream, inside = self._completed(stream), True
                elif ended:
                    inside = not marked
            if inside:
                yield stream, batch[begin:], ""

    def _plain(self, run: list[str], stream: LogStream) -> list[LogLine]:
        """Lines as `kubectl logs` prints them, with or without `--timestamps`."""
        lines: list[LogLine] = []
        undated = False
        new = tuple.__new__  # three times as quick as LogLine(), and this is the hottest loop
        for line in run:
            if line[10:11] == "T":
                prefix, _, text = line.partition(" ")
                if (time := runtime_time(prefix)) is not None:
                    if text:
                        lines.append(new(LogLine, (stream, time, text, 1, None)))
                    continue
            if line.startswith(_REFUSALS):
                self._tally["refused"] += 1
            elif line:
                lines.append(new(LogLine, (stream, None, line, 1, None)))
                undated = True
        return self._dated(lines, stream) if undated else lines

    def _enveloped(self, run: list[str], stream: LogStream, envelope: Envelope) -> list[LogLine]:
        by_writer: dict[LogStream, list[Entry]] = {}
        for entry in envelope(filter(None, run), stream):
            if entry.text:
                by_writer.setdefault(entry.stream, []).append(entry)
        lines: list[LogLine] = []
        for writer, entries in by_writer.items():
            writer = self._completed(writer)
            if entries[0].stamp:
                times = self._clock(writer).times([entry.stamp for entry in entries])
                lines += map(LogLine, [writer] * len(times), times, (e.text for e in entries))
            else:
                lines += self._plain([entry.text for entry in entries], writer)
        return lines

    def _dated(self, lines: list[LogLine], stream: LogStream) -> list[LogLine]:
        """Lines with no time from the runtime take the one that they state."""
        stated = self._clock(stream).times(["" if line.time else line.text for line in lines])
        times = [line.time or time for line, time in zip(lines, stated, strict=True)]
        last: float | None = None
        after = 0  # the place after the last line that has a time
        for place, time in enumerate(times):
            if time is None and last and _continues(lines[after - 1].text, lines[place].text):
                time = last
            if time is not None:
                if last and after < place and abs(time - last) <= ONE_RECORD:
                    times[after:place] = [last] * (place - after)
                if times[place] is None:
                    times[place] = time
                last, after = time, place + 1
        self._tally["undated"] += times.count(None)
        return [LogLine(stream, time, line.text) for time, line in zip(times, lines, strict=True)]

    def _clock(self, stream: LogStream) -> Stamps:
        if stream not in self.stamps:
            self.stamps[stream] = self._stamps_for(stream)
        return self.stamps[stream]


def _continues(dated: str, line: str) -> bool:
    """A stack trace is indented, and MinIO gives an error's time a few lines above the error."""
    return line[0] in " \t" or (dated.startswith("Time: ") and line.startswith("Error: "))


def runtime_time(text: str) -> float | None:
    """The time that a container runtime puts before each line, which always has its zone."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.timestamp() if moment.tzinfo else None
