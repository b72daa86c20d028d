"""What the readers find in the files of one capture."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from rca.errors import InputError
from rca.sources.files.archive import File
from rca.sources.files.content import Content
from rca.sources.files.times import Clock
from rca.sources.files.writers import Writers
from rca.state.raw import LogLine, Object, Raw


class Listed(NamedTuple):
    """API objects from one document."""

    path: PurePosixPath
    plural: str  # of those that do not state their kind
    items: list[Object]
    complete: bool  # a list, which holds all that exist; not objects saved one by one


class LogFile(NamedTuple):
    """Logs are streamed after everything else has been read, so this only says where one is."""

    file: File
    dated: float | None  # the latest full date in its first lines
    marked: bool = False  # only what is between kubectl's START and END markers is log


class Setting(NamedTuple):
    """What is known once every file has been seen."""

    stated: float | None  # when the capture was made, as near as its files say
    saved: float  # when its newest file was written
    writers: Writers


@dataclass
class Gathered:
    """Readers add series and spans to `raw`, and everything else to the other fields."""

    raw: Raw
    clock: Clock
    namespace: str  # for output that does not name its own
    listed: list[Listed] = field(default_factory=list)
    log_files: list[LogFile] = field(default_factory=list)
    lines: list[LogLine] = field(default_factory=list)  # from files that are not logs
    # For a file that does not say when or where it was made: each finishes reading one.
    later: list[Callable[[Setting], None]] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # what is missing; any makes the result partial
    errors: list[InputError] = field(default_factory=list)
    unread: list[PurePosixPath] = field(default_factory=list)  # in no format that is read

    def sound(self, documents: Iterable[Any]) -> Iterator[Any]:
        """The documents that could be parsed. The others are recorded."""
        for document in documents:
            if isinstance(document, InputError):
                self.errors.append(document)
            else:
                yield document


class Format(NamedTuple):
    name: str
    recognises: Callable[[Content], object]  # true or false, by the file's `head` and `path`
    read: Callable[[Content, Gathered], None]  # may raise InputError
