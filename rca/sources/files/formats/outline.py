"""The indented text of `kubectl describe`, as a tree."""

import re
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime

_KEY = re.compile(r"([^\s:](?:[^:]*?[^\s:])?):(?:\s+(.*))?")


@dataclass
class Entry:
    """A line, and the lines that are indented below it."""

    text: str = ""
    key: str = ""
    value: str = ""
    indent: int = -1
    below: list["Entry"] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.text)

    def __getitem__(self, key: str) -> "Entry":
        return next((entry for entry in self.below if entry.key == key), Entry())

    @property
    def lines(self) -> list[str]:
        """The value, and all that continues it."""
        rest = [line for entry in self.below for line in entry.all_lines]
        return [self.value, *rest] if self.value else rest

    @property
    def all_lines(self) -> list[str]:
        return [self.text, *(line for entry in self.below for line in entry.all_lines)]

    @property
    def pairs(self) -> dict[str, str]:
        """Of `a=b` lines, or of one line of `a=b,c=d`."""
        parts = (part.partition("=") for line in self.lines for part in line.split(","))
        return {key: value for key, equals, value in parts if equals}

    @property
    def mapping(self) -> dict[str, str]:
        return {entry.key: entry.value for entry in self.below if entry.key}

    @property
    def number(self) -> int:
        return int(found[0]) if (found := re.match(r"-?\d{1,18}", self.value)) else 0

    @property
    def time(self) -> str | None:
        return iso_time(self.value)


def iso_time(text: str) -> str | None:
    """From `Sat, 26 Dec 2026 16:10:08 +0000`."""
    try:
        return parsedate_to_datetime(text).isoformat()
    except ValueError:
        return None


def outlines(text: str) -> list[Entry]:
    """One tree for each object described."""
    roots: list[Entry] = []
    path: list[Entry] = []
    for line in text.expandtabs().splitlines():
        if line.startswith("Name:"):
            roots.append(Entry(line))
            path = roots[-1:]
        if not path or not (stripped := line.strip()):
            continue
        entry = Entry(stripped, indent=len(line) - len(line.lstrip()))
        if found := _KEY.fullmatch(stripped):
            entry.key, entry.value = found[1], (found[2] or "").replace("<none>", "")
        while path[-1].indent >= entry.indent or len(path) > 20:
            path.pop()
        path[-1].below.append(entry)
        path.append(entry)
    return roots
