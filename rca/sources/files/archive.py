"""The files of a folder, a tar or a zip, as streams. Nothing is ever unpacked to disk."""

import lzma
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from posixpath import normpath
from typing import IO, NamedTuple, cast

from rca.errors import InputError
from rca.parsing import MB

MAX_FILES = 200_000
MAX_EXPANDED_BYTES = 16_384 * MB
# A log that repeats one line shrinks several hundred times, so small archives are exempt.
MAX_EXPANSION, ANY_EXPANSION_BYTES = 500, 1024 * MB
MAX_HEADER_BYTES = MB

_SUFFIXES = (".tar", ".gz", ".tgz", ".xz", ".txz", ".bz2", ".tbz2", ".zip")
_DAMAGE = (
    *(OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error),
    *(NotImplementedError, UnicodeError),
)


class File(NamedTuple):
    path: PurePosixPath  # within the folder or archive
    size: int
    open: Callable[[], IO[bytes]]  # works until the next file is asked for


def is_bundle(path: Path) -> bool:
    return os.path.isdir(path) or path.suffix.lower() in _SUFFIXES  # noqa: PTH112 (never raises)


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
        if bundle.is_dir():
            found, limit = _in_folder(bundle, PurePosixPath()), None
        else:
            found = _in_zip(bundle) if bundle.suffix.lower() == ".zip" else _in_tar(bundle)
            allowed = max(bundle.stat().st_size * MAX_EXPANSION, ANY_EXPANSION_BYTES)
            limit = min(allowed, MAX_EXPANDED_BYTES)
        total = 0
        for count, file in enumerate(found, 1):
            total += file.size
            if count > MAX_FILES:
                raise InputError(f"{bundle}: holds more than the limit of {MAX_FILES:,} files")
            if limit and total > limit:
                raise InputError(
                    f"{bundle}: expands past the limit of {limit // MB:,} MB for an archive of its"
                    " size; if you trust it, unpack it and give the folder"
                )
            if file.path.name and not any(map(_is_hidden, file.path.parts)):
                yield file


def as_text(path: PurePosixPath | str) -> str:
    """A file name that is not UTF-8 could not be written into a result."""
    return os.fsencode(path).decode(errors="replace")


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _in_folder(root: Path, folder: PurePosixPath) -> Iterator[File]:
    for entry in sorted(os.scandir(root / folder), key=lambda entry: entry.name):
        if _is_hidden(entry.name):
            continue
        if entry.is_symlink() and not Path(entry).resolve().is_relative_to(root.resolve()):
            raise InputError(
                f"{root}: {folder / entry.name}: a link that points outside the folder"
            )
        if entry.is_dir(follow_symlinks=False):
            yield from _in_folder(root, folder / entry.name)
        elif entry.is_file():
            yield File(
                PurePosixPath(as_text(folder / entry.name)),
                entry.stat().st_size,
                partial(_open, entry.path),
            )


def _open(path: str) -> IO[bytes]:
    return Path(path).open("rb")


class _Header(tarfile.TarInfo):
    """tarfile reads an extended header into memory whole, whatever size it claims."""

    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        if self.size < 0 or (self.type in b"LKxgX" and self.size > MAX_HEADER_BYTES):
            raise tarfile.TarError("a header claims an impossible size")
        return cast(tarfile.TarInfo, super()._proc_member(archive))  # type: ignore[misc]


def _in_tar(bundle: Path) -> Iterator[File]:
    try:
        archive = tarfile.open(bundle, tarinfo=_Header, errors="replace")  # noqa: SIM115
    except tarfile.ReadError:
        raise InputError(f"{bundle}: not a tar archive, or a damaged one") from None
    with archive:
        for member in archive:
            path = _inside(bundle, member.name, member.name)
            if member.issym():
                yield _link(bundle, path, str(path.parent / member.linkname))
            elif member.islnk():
                yield _link(bundle, path, member.linkname)
            else:
                opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, member))
                # What is not a file is nameless: it counts towards the limits and is passed over.
                yield File(path if member.isfile() else PurePosixPath(), member.size, opener)
        # tarfile takes a damaged header for the end. Reading on also checks the checksum.
        if set(cast(IO[bytes], archive.fileobj).read(MB)) != {0}:
            raise tarfile.TarError("it ends too soon")


def _in_zip(bundle: Path) -> Iterator[File]:
    with zipfile.ZipFile(bundle) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            path = _inside(bundle, member.filename, member.filename)
            if member.flag_bits & 1:
                raise InputError(f"{bundle}: is encrypted; unpack it and give the folder")
            if stat.S_ISLNK(member.external_attr >> 16):
                with archive.open(member) as link:
                    target = os.fsdecode(link.read(4096))
                yield _link(bundle, path, str(path.parent / target))
            elif not member.filename.endswith(("/", "\\")):
                yield File(path, member.file_size, partial(archive.open, member))


def _link(bundle: Path, path: PurePosixPath, target: str) -> File:
    """Following a link would rewind the stream, so one is refused if its content is needed."""
    _inside(bundle, str(path), target)

    def refuse() -> IO[bytes]:
        raise InputError(f"{bundle}: {path} is a link; unpack the archive and give the folder")

    return File(path, len(target), refuse)


def _inside(bundle: Path, member: str, target: str) -> PurePosixPath:
    """Windows tools write backslashes into zip files."""
    path = PurePosixPath(normpath(target.replace("\\", "/")))
    if path.is_absolute() or path.parts[:1] == ("..",) or target[1:2] == ":":
        raise InputError(f"{bundle}: {member!r} points outside the archive")
    return path
