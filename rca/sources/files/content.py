"""One file of a capture, as its readers see it."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from io import BufferedReader
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any
from unicodedata import normalize

from rca.errors import InputError
from rca.parsing import MAX_DUMPED_BYTES, MB, parse_each, text_of
from rca.sources.files.archive import File, plain_name, readable
from rca.text.stamps import MONTHS

HEAD_BYTES = 16_384  # by which a format is recognised
MAX_LINE = 65_536  # characters; the rest of a longer line is passed over

_BLOCK_BYTES = MB
_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# What a terminal adds to a command's output: the command itself, and kubectl's remarks.
_TERMINAL = re.compile(
    r"(?:(?:(?:\[?\S+@\S+(?: \S+)?\]? ?[$#%]|PS \S+>|[$>%]) \w.*|Warning: .*|```\w*|[ \t\r]*)\n)+"
)
_JSON = re.compile(r'\s*(?:\{|\[\s*[{\["\]])')  # dmesg's lines begin with a bracket too
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_WARNING = re.compile(r"^(?:Warning: |W\d{4} ).*", re.MULTILINE)  # from kubectl, among its output
# How journalctl and `dmesg -T` begin a line in a Korean locale.
_KOREAN_MONTH = re.compile(
    r"(?m)^(?P<weekday>\[[월화수목금토일] )? ?(?P<month>[1-9]|1[0-2])월(?= [ \d]\d \d\d:\d\d:)"
)
_CLOSING = re.compile(r"\n(?:```|Cluster info dumped to .*)\s*\Z")


class Content:
    """An open file. After `head`, it can be read once: by `stream` or by one of the methods."""

    def __init__(self, file: File, stream: IO[bytes], name: str) -> None:
        self.file = file
        self.name = name  # for errors
        self.path = file.path.with_name(plain_name(file.path.name) or file.path.name)
        self.stream: IO[bytes] = (buffered := BufferedReader(stream, HEAD_BYTES))  # type: ignore[type-var]
        self._start = buffered.peek()

    @cached_property
    def head(self) -> str:
        """The first lines."""
        start = self._start
        if start.startswith(_UTF16):
            return tidy(start.decode("utf-16", "replace"))
        if len(start) == HEAD_BYTES:  # the last character may be cut in two
            start = start[: start.rfind(b"\n") + 1] or start
        return tidy(text_of(start))

    @cached_property
    def first_lines(self) -> list[str]:
        return [line for line in self.head.split("\n", 60)[:60] if line.strip()]

    @cached_property
    def is_json(self) -> bool:
        return bool(_JSON.match(self.head))

    @property
    def is_binary(self) -> bool:
        return "\0" in self.head[:100].lstrip("\0")  # a log cut short in place begins with NULs

    @property
    def is_near_the_top(self) -> bool:
        """Where a person puts files by hand. An archive may add a folder above them."""
        return len(self.path.parts) <= 2

    @property
    def origin(self) -> str:
        return origin_of(self.file.path)

    def bytes(self, limit: int = MAX_DUMPED_BYTES) -> bytes:
        # Asking for the limit at once would allocate all of it.
        parts, size = [], 0
        while size <= limit >= self.file.size and (part := self.stream.read(4 * MB)):
            parts.append(part)
            size += len(part)
        if max(size, self.file.size) > limit:
            raise InputError(f"{self.name}: larger than the limit of {limit // MB} MB")
        return b"".join(parts)

    def text(self) -> str:
        return tidy(text_of(self.bytes()))

    def documents(self) -> Iterator[Any]:
        """Each JSON or YAML document, or the `InputError` that says why it cannot be read."""
        return documents_in(self.text(), self.name)

    def lines(self) -> Iterator[list[str]]:
        return line_batches(self.stream, self.file.most_bytes)


@contextmanager
def opened(bundle: Path, file: File) -> Iterator[Content]:
    name = str(bundle) if file.alone else f"{bundle}/{file.path}"
    with readable(name), file.open() as stream:
        yield Content(file, stream, name)


def documents_in(text: str, name: str) -> Iterator[Any]:
    if "\nW" in text:
        text = _WARNING.sub("", text)
    closing = _CLOSING.search(text, max(0, len(text) - 500))
    return parse_each(text[: closing.start()] if closing else text, name)


def origin_of(path: PurePosixPath) -> str:
    """Enough of a path to find the file by."""
    parts = path.parts
    return "/".join(parts[parts.index("namespaces") :] if "namespaces" in parts else parts[-3:])


def line_batches(stream: IO[bytes], limit: float = float("inf")) -> Iterator[list[str]]:
    """The lines, about a megabyte at a time. A line is cut a little past `MAX_LINE`."""
    start = stream.read(_BLOCK_BYTES)
    blocks = chain([start], iter(lambda: stream.read(_BLOCK_BYTES), b""))
    if start.startswith(_UTF16):
        blocks = (text.encode() for text in codecs.iterdecode(blocks, "utf-16", "replace"))  # type: ignore[assignment]
    unfinished = b""
    for block in blocks:
        if (limit := limit - len(block)) < 0:
            raise OSError(0, "expands past the limit for a file of its size; unpack it")
        whole, _, rest = (unfinished + block).rpartition(b"\n")
        unfinished = rest[: MAX_LINE * 4 + 4]
        if whole:
            yield plain(text_of(whole)).split("\n")
    if unfinished:
        yield plain(text_of(unfinished)).split("\n")


def tidy(text: str) -> str:
    """A command's output, without what the terminal showed before it."""
    shown = _TERMINAL.match(text := plain(text))
    return text[shown.end() :] if shown else text


def plain(text: str) -> str:
    """Without what terminals and web pages add: colours, no-break spaces and other line ends."""
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
    if text.isascii():
        return text
    text = normalize("NFC", text.replace("\xa0", " "))  # macOS takes Hangul syllables apart
    return _KOREAN_MONTH.sub(_in_english, text)


def _in_english(date: re.Match[str]) -> str:
    """Nothing reads the day of the week, so any will do."""
    return ("[Mon " if date["weekday"] else "") + MONTHS[int(date["month"]) - 1].title()
