"""Care of the data folder: files for the owner alone, damaged databases, and its size."""

import logging
import os
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

# Commands print these on standard error even when they log nothing else.
notices = logging.getLogger("rca.notices")

_SQLITE_FILES = ("", "-wal", "-shm", "-journal")


def make_private(database: Path) -> None:
    """Create the file, or take other users' rights to it away. SQLite's journals copy its mode."""
    database.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Opening and closing a file that exists would drop the locks that this process has on it.
    with suppress(FileExistsError):
        os.close(os.open(database, os.O_CREAT | os.O_EXCL, 0o600))
    with suppress(PermissionError):  # on a volume that belongs to a group
        database.chmod(0o600)


def is_damage(error: BaseException) -> bool:
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return primary_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_sound(db: sqlite3.Connection) -> bool:
    """Reads the whole database."""
    try:
        return bool(db.execute("SELECT * FROM pragma_quick_check(1)").fetchone()[0] == "ok")
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            return False
        raise


def is_sound_file(database: Path) -> bool:
    with closing(sqlite3.connect(database, timeout=30)) as db:
        return is_sound(db)


def set_aside(database: Path) -> Path:
    """Rename a damaged database, with its journals, so that a new one can take its place."""
    kept = Path(f"{database}.damaged-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}")
    for suffix in _SQLITE_FILES:
        with suppress(FileNotFoundError):
            Path(f"{database}{suffix}").rename(f"{kept}{suffix}")
    return kept


def damaged_files(data_dir: Path) -> list[Path]:
    """Those that were set aside, and that nobody has dealt with yet."""
    pattern = "*.db.damaged-*[0-9]"
    return sorted([*data_dir.glob(pattern), *(data_dir / "temporal").glob(pattern)])


def size_of(data_dir: Path) -> int:
    total = 0
    for folder, _, names in os.walk(data_dir):
        for name in names:
            with suppress(FileNotFoundError):  # a journal that has just been folded in
                total += Path(folder, name).lstat().st_size
    return total
