"""The files of a folder, a tar or a zip, as streams. Nothing is ever unpacked to disk."""

import bz2
import gzip
import lzma
import os
import re
import stat
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedReader
from pathlib import Path, PurePosixPath
from posixpath import normpath
from typing import IO, Any, NamedTuple, cast

from rca.errors import InputError
from rca.parsing import MB

MAX_FILES = 200_000
MAX_EXPANDED_BYTES = 16_384 * MB
# A log that repeats one line shrinks several hundred times, so small archives are exempt.
MAX_EXPANSION, ANY_EXPANSION_BYTES = 500, 1024 * MB
MAX_HEADER_BYTES = MB
MAX_NESTING = 2  # archives within archives

_SUFFIX = re.compile(r"(?i)(\.tar)?\.(tar|t?gz|t?xz|t?bz2|zip)$")
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"BZh9": bz2.open,
}
_DAMAGE = (
    *(OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error),
    *(NotImplementedError, UnicodeError),
)


class File(NamedTuple):
    path: PurePosixPath  # within the folder or archive
    size: int  # as stored, which may be compressed
    stored: Callable[[], IO[bytes]]  # works until the next file is asked for
    modified: float = 0
    alone: bool = False  # the user named this very file
    link: PurePosixPath | None = None  # where it points, if it is a symbolic link

    @property
    def on_disk(self) -> bool:
        """So it can be opened at any time. An archive's member has to be found again."""
        return isinstance(self.stored, partial) and self.stored.func is _open

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Its bytes, decompressed."""
        with self.stored() as stored:
            # Going back in a compressed archive would decompress all of it again.
            start = cast(BufferedReader, stored).peek(6)
            for magic, decompress in _DECOMPRESSORS.items():
                if start.startswith(magic):
                    with decompress(stored) as plain:
                        yield plain
                    return
            yield stored

    @property
    def most_bytes(self) -> int:
        """What it may expand to."""
        return max(
            self.size, min(max(self.size * MAX_EXPANSION, ANY_EXPANSION_BYTES), MAX_EXPANDED_BYTES)
        )


def is_bundle(path: Path) -> bool:
    """Whether it holds several files."""
    with readable(path):
        return path.is_dir() or bool(_unpacker(_lone(path)))


def plain_name(name: str) -> str:
    """Without the suffixes of archives and compression."""
    return _SUFFIX.sub("", name)


@contextmanager
def readable(where: object) -> Iterator[None]:
    """Turn a missing, forbidden or damaged file into an error that names it."""
    try:
        yield
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"damaged or not readable: {error}"
        raise InputError(f"{where}: {' '.join(cause.split())}") from None


def files(bundle: Path) -> Iterator[File]:
    """Every regular file but hidden ones, which macOS and editors leave behind."""
    with readable(bundle):
        found = _in_folder(bundle, PurePosixPath()) if bundle.is_dir() else iter([_lone(bundle)])
        for count, file in enumerate(_unpacked(bundle, found), 1):
            if count > MAX_FILES:
                raise InputError(f"{bundle}: holds more than the limit of {MAX_FILES:,} files")
            if file.alone or (file.path.name and not any(map(_is_hidden, file.path.parts))):
                yield file


def _lone(path: Path) -> File:
    status = path.stat()
    name = PurePosixPath(as_text(path.name))
    return File(name, status.st_size, partial(_open, path), status.st_mtime, alone=True)


def _unpacked(bundle: Path, found: Iterator[File], depth: int = 0) -> Iterator[File]:
    """Archives give their members, also inside a folder or another archive."""
    for file in found:
        if file.alone and (unpack := _unpacker(file)):
            yield from _unpacked(bundle, _members(bundle, file, unpack), depth + 1)
        elif not file.alone and depth < MAX_NESTING and _SUFFIX.search(file.path.name):
            yield from _inner_archive(bundle, file, depth)
        else:
            yield file


def _inner_archive(bundle: Path, file: File, depth: int) -> Iterator[File]:
    """One that is damaged spoils only itself."""
    name = bundle / file.path
    try:
        with readable(name):
            if not (unpack := _unpacker(file)):
                yield file
                return
            for member in _unpacked(name, _members(name, file, unpack), depth + 1):
                link = member.link and file.path / member.link
                yield member._replace(path=file.path / member.path, link=link)
    except InputError as error:
        yield _unreadable(file.path, str(error))


def _unpacker(file: File) -> "_Unpacker | None":
    with file.open() as content:
        start = content.read(tarfile.BLOCKSIZE)
    if start.startswith(b"PK\x03\x04"):
        return _in_zip
    return _in_tar if start[257:262] == b"ustar" else None


def _members(name: Path, archive: File, unpack: "_Unpacker") -> Iterator[File]:
    total, limit = 0, archive.most_bytes
    with archive.open() as content:
        for member in unpack(name, content):
            if (total := total + member.size) > limit:
                raise InputError(
                    f"{name}: expands past the limit of {limit // MB:,} MB for an archive of its"
                    " size; if you trust it, unpack it and give the folder"
                )
            yield member


def as_text(path: PurePosixPath | str) -> str:
    """A file name that is not UTF-8 could not be written into a result."""
    return os.fsencode(path).decode(errors="replace")


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _in_folder(root: Path, folder: PurePosixPath) -> Iterator[File]:
    for entry in sorted(os.scandir(root / folder), key=lambda entry: entry.name):
        if _is_hidden(entry.name):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _in_folder(root, folder / entry.name)
            continue
        path, link = PurePosixPath(as_text(folder / entry.name)), None
        if entry.is_symlink():
            target = Path(os.path.realpath(entry))
            if not target.is_relative_to(root.resolve()):
                yield _unreadable(path, f"{root}/{path}: a link that points outside the folder")
                continue
            link = PurePosixPath(target.relative_to(root.resolve()))
        if entry.is_file():
            status = entry.stat()
            yield File(path, status.st_size, partial(_open, entry), status.st_mtime, link=link)


def _open(path: os.PathLike[str]) -> IO[bytes]:
    return open(path, "rb")  # noqa: PTH123 (a third quicker, on thousands of files)


class _Header(tarfile.TarInfo):
    """tarfile reads an extended header into memory whole, whatever size it claims."""

    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        if self.size < 0 or (self.type in b"LKxgX" and self.size > MAX_HEADER_BYTES):
            raise tarfile.TarError("a header claims an impossible size")
        return cast(tarfile.TarInfo, super()._proc_member(archive))  # type: ignore[misc]


def _in_tar(name: Path, content: IO[bytes]) -> Iterator[File]:
    with tarfile.open(fileobj=content, mode="r:", tarinfo=_Header, errors="replace") as archive:
        for member in archive:
            path = _inside(name, member.name)
            if member.issym():
                yield _link(name, path, str(path.parent / member.linkname))
            elif member.islnk():
                yield _link(name, path, member.linkname)._replace(link=None)
            else:
                opener = partial(_extracted, archive, member)
                # What is not a file is nameless: it counts towards the limits and is passed over.
                yield File(
                    path if member.isfile() else PurePosixPath(), member.size, opener, member.mtime
                )
        # tarfile takes a damaged header for the end. Reading on also checks the checksum.
        if set(content.read(MB)) != {0}:
            raise tarfile.TarError("it ends too soon")


def _extracted(archive: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    return cast(IO[bytes], archive.extractfile(member))


def _in_zip(name: Path, content: IO[bytes]) -> Iterator[File]:
    with zipfile.ZipFile(content) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            path = _inside(name, member.filename)
            if member.flag_bits & 1:
                raise InputError(f"{name}: is encrypted; unpack it and give the folder")
            if stat.S_ISLNK(member.external_attr >> 16):
                with archive.open(member) as link:
                    target = os.fsdecode(link.read(4096))
                yield _link(name, path, str(path.parent / target))
            elif not member.filename.endswith(("/", "\\")):
                modified = time.mktime((*member.date_time, 0, 0, -1))
                yield File(path, member.file_size, partial(archive.open, member), modified)


_Unpacker = Callable[[Path, IO[bytes]], Iterator[File]]


def _link(name: Path, path: PurePosixPath, target: str) -> File:
    """Following a link would rewind the stream, so its content is read only under its own name."""
    unfollowed = _unreadable(
        path, f"{name}/{path}: is a link; unpack the archive and give the folder"
    )
    return unfollowed._replace(link=PurePosixPath(normpath(target)))


def _unreadable(path: PurePosixPath, cause: str) -> File:
    def refuse() -> IO[bytes]:
        raise InputError(cause)

    return File(path, 1, refuse)


def _inside(name: Path, member: str) -> PurePosixPath:
    """Windows tools write backslashes into zip files."""
    path = PurePosixPath(normpath(member.replace("\\", "/")))
    if path.is_absolute() or path.parts[:1] == ("..",) or member[1:2] == ":":
        raise InputError(f"{name}: {member!r} points outside the archive")
    return path
