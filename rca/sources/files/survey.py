"""A quick look through a path for what states the question. Bulk data is left for the run."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rca.errors import InputError
from rca.parsing import MAX_WRITTEN_BYTES
from rca.sources.files.archive import File, files
from rca.sources.files.content import Content, opened
from rca.sources.files.formats import format_of, incidents, prometheus_reply, words
from rca.sources.files.gathered import Format

_ONE_EACH = ("incident", "metrics", "nodes")  # a second of these belongs to another snapshot


class Words(NamedTuple):
    """A chat or a ticket."""

    text: str
    name: str
    saved: datetime


@dataclass
class Survey:
    incidents: list[tuple[bytes, str]] = field(default_factory=list)  # content and name
    words: list[Words] = field(default_factory=list)
    listing: str = ""  # the same for a folder and for any archive of it
    has_data: bool = False


def survey(path: Path) -> Survey:
    found, listing, seen = Survey(), [], dict[tuple[str, int], PurePosixPath]()
    for file in files(path):
        listing.append(f"{file.path.name} {file.size}")
        if found.has_data and len(file.path.parts) > 2 and file.path.stem not in _ONE_EACH:
            continue
        if file.alone or file.path.stem == "incident":
            _look(path, file, found, seen)
        elif file.size:
            try:
                _look(path, file, found, seen)
            except _SecondSnapshotError:
                raise
            except InputError:  # the run names it, and reads the rest
                found.has_data = True
    if not (found.has_data or found.incidents or found.words):
        raise InputError(f"{path}: holds no incident, objects, logs or metrics in a known format")
    found.listing = "\n".join(sorted(listing))
    return found


class _SecondSnapshotError(InputError):
    pass


def _look(
    path: Path, file: File, found: Survey, seen: dict[tuple[str, int], PurePosixPath]
) -> None:
    with opened(path, file) as content:
        format_ = format_of(content)
        if _is_one_of_a_kind(content, format_):
            first = seen.setdefault((file.path.stem, len(file.path.parts)), file.path)
            if first.parent != file.path.parent:
                raise _SecondSnapshotError(
                    f"{path}: holds more than one snapshot ({first} and {file.path});"
                    " give each as an input of its own"
                )
        if format_ in (incidents.FORMAT, incidents.PRESUMED):
            found.incidents.append((content.bytes(MAX_WRITTEN_BYTES), content.name))
        elif format_ is words.FORMAT:
            saved = datetime.fromtimestamp(file.modified, UTC)
            found.words.append(Words(content.text(), content.name, saved))
        elif format_ or content.path.suffix in incidents.DATA_SUFFIXES:
            found.has_data = True


def _is_one_of_a_kind(content: Content, format_: Format | None) -> bool:
    """A Service may be called `metrics` too, and OpenShift has other things called `nodes`."""
    name = content.path.stem
    if name == "nodes":
        return "kubernetes.io/hostname" in content.head or '"NodeList"' in content.head
    return name in _ONE_EACH and format_ in (incidents.FORMAT, prometheus_reply.FORMAT)
