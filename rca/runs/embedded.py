"""Temporal's dev server, shared by the commands that use one data folder.

Two servers cannot share a database, so the first command starts one, later ones join it, and
`supervisor.py` stops it when the last has gone.
"""

import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rca.errors import RcaError
from rca.programs import install
from rca.runs import data_folder, supervisor
from rca.runs.locks import EXCLUSIVE, SHARED, can_lock, locked
from rca.settings import Settings

if TYPE_CHECKING:
    from rca.runs.seal import Seal

PACKAGE = "temporalio-cli>=1.7"
RETENTION = timedelta(days=7)
MIN_FREE_BYTES = 16 * 2**20  # with less, the server cannot write and runs would stall in silence

UI_PATH = "/temporal"  # `rca serve` shows the UI under its own address
STOP_SECONDS = 10
# A history up to this size is read whole before each start. A larger one would delay it, so damage
# deep inside is known by what the server logs.
CHECKED_BYTES = 32 * 2**20
_DAMAGE = re.compile(r"disk image is malformed|file is not a database|no such table")

# The dev server is throttled by default, which makes a run nine times slower.
TUNING = {
    "history.transferProcessorMaxPollRPS": 2000,
    "system.enableActivityEagerExecution": True,
    "matching.numTaskqueueReadPartitions": 1,
    "matching.numTaskqueueWritePartitions": 1,
}


class _Record(NamedTuple):
    """What `ports.json` tells the commands that join a server."""

    port: int
    ui_port: int
    process_group: int = 0  # the supervisor's and the server's


@dataclass
class Server:
    folder: Path
    started_here: bool
    port: int
    ui_port: int
    # A short path to the folder, if the server has a network of its own; see `supervisor.py`.
    sockets: str = ""
    seal: "Seal | None" = None  # else this protects what it holds

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"

    @property
    def api_socket(self) -> str | None:
        return f"{self.sockets}/{supervisor.API_SOCKET}" if self.sockets else None

    @property
    def ui_socket(self) -> str | None:
        return f"{self.sockets}/{supervisor.UI_SOCKET}" if self.sockets else None

    def check(self) -> None:
        """Raise if runs cannot go on."""
        _check_space(self.folder)
        log = _log_end(self.folder)
        if _DAMAGE.search(log):
            raise RcaError(
                f"{self.folder / 'history.db'} is damaged. Stop any other rca command and run this "
                "one again: it sets the file aside and starts a new history. Results are not in it"
            )
        if _is_orphaned(self.folder):
            raise RcaError("the embedded Temporal server's supervisor was killed; run this again")
        if _has_stopped(self.folder):
            last = "".join(log.strip().splitlines()[-1:])[:300]
            where = self.folder / "server.log"
            raise RcaError(f"the embedded Temporal server stopped; {where} ends: {last}")


def command(program: str, database: Path, port: int, ui_port: int) -> list[str]:
    return [
        *(program, "server", "start-dev", "--ip=127.0.0.1", "--log-level=error"),
        *(f"--port={port}", f"--ui-port={ui_port}", f"--db-filename={database}"),
        *("--sqlite-pragma=journal_mode=WAL", "--sqlite-pragma=synchronous=NORMAL"),
        *(f"--dynamic-config-value={key}={json.dumps(value)}" for key, value in TUNING.items()),
    ]


def find_program(cache_dir: Path | None = None) -> str:
    try:
        return shutil.which("temporal") or str(
            install(PACKAGE, cache_dir=cache_dir) / "bin" / "temporal"
        )
    except RcaError as error:
        raise RcaError(f"{error}; put `temporal` on PATH, or set temporal.address") from error


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for each in sockets:
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in sockets]


@contextmanager
def running(settings: Settings) -> Iterator[Server]:
    """Start the server or join it. It may take a moment more to answer."""
    folder = settings.data_dir.absolute() / "temporal"
    with ExitStack() as user:
        try:
            for private in (settings.data_dir, folder):
                private.mkdir(mode=0o700, parents=True, exist_ok=True)
            _check_space(folder)
            with locked(folder / "door.lock"):
                user.enter_context(locked(folder / "users.lock", SHARED))
                _end_orphan(folder)
                started = _start(folder, settings) if _has_stopped(folder) else None
                record = _read_record(folder)
            server = Server(folder, bool(started), record.port, record.ui_port)
            if record.process_group and (folder / supervisor.API_SOCKET).exists():
                descriptor = os.open(folder, os.O_RDONLY)
                user.callback(os.close, descriptor)
                server.sockets = f"/proc/self/fd/{descriptor}"
        except OSError as error:
            raise RcaError(f"cannot run Temporal in {folder}: {error.strerror}") from error
        try:
            yield server
        finally:
            with locked(folder / "door.lock"):
                user.close()
                _end_orphan(folder)
                _await_stop_if_last(folder, started)


def _start(folder: Path, settings: Settings) -> "subprocess.Popen[bytes]":
    program, database = find_program(settings.cache_dir), folder / "history.db"
    if database.exists():
        _clear_if_damaged(database)
    for name in (supervisor.API_SOCKET, supervisor.UI_SOCKET):
        (folder / name).unlink(missing_ok=True)
    ports = free_ports(2)
    with (
        locked(folder / "supervisor.lock") as supervising,
        locked(folder / "server.lock") as alive,
        (folder / "server.log").open("w") as log,
    ):
        process = subprocess.Popen(
            [
                *(sys.executable, "-I", "-S", supervisor.__file__),
                *map(str, (folder, alive, *ports)),
                *command(program, database, *ports),
                f"--ui-public-path={UI_PATH}",
            ],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            pass_fds=[supervising, alive],
            start_new_session=True,  # Ctrl-C in this terminal must not stop another's server
        )
    (folder / "ports.json").write_text(json.dumps([*ports, process.pid]))
    assert process.stdout
    with process.stdout as until_sockets_exist:
        until_sockets_exist.read()
    return process


def _clear_if_damaged(database: Path) -> None:
    """The server would fail on it at each start, or wait on it for ever."""
    if not _DAMAGE.search(_log_end(database.parent)) and _is_usable(database):
        data_folder.make_private(database)
        return
    is_empty, kept = not database.stat().st_size, data_folder.set_aside(database)
    if is_empty:
        kept.unlink()
    data_folder.notices.warning(
        "%s was %s, so Temporal starts a new history. Finished results are not affected; "
        "start any open investigation again",
        database,
        "empty" if is_empty else f"damaged, and is kept as {kept.name}",
    )


def _is_usable(database: Path) -> bool:
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as db:
        try:
            db.execute("SELECT count(*) FROM namespaces").fetchone()
            return database.stat().st_size > CHECKED_BYTES or data_folder.is_sound(db)
        except sqlite3.DatabaseError as error:
            return not (data_folder.is_damage(error) or _DAMAGE.search(str(error)))


def _log_end(folder: Path) -> str:
    with suppress(FileNotFoundError), (folder / "server.log").open("rb") as log:
        log.seek(max(0, log.seek(0, os.SEEK_END) - 2**16))
        return log.read().decode(errors="replace")
    return ""


def _read_record(folder: Path) -> _Record:
    return _Record(*json.loads((folder / "ports.json").read_bytes()))


def _has_stopped(folder: Path) -> bool:
    return can_lock(folder / "server.lock", SHARED)


def _is_orphaned(folder: Path) -> bool:
    """The server runs on, but with its supervisor gone nobody can reach it or would stop it."""
    unsupervised = can_lock(folder / "supervisor.lock", SHARED) and not _has_stopped(folder)
    return unsupervised and bool(_read_record(folder).process_group)


def _end_orphan(folder: Path) -> None:
    if _is_orphaned(folder):
        with suppress(ProcessLookupError):
            os.killpg(_read_record(folder).process_group, signal.SIGKILL)
        _await_stop(folder)


def _await_stop_if_last(folder: Path, started: "subprocess.Popen[bytes] | None") -> None:
    users = folder / "users.lock"
    # Only the supervisor takes this lock exclusively, and only to stop the server.
    if can_lock(users, EXCLUSIVE) or not can_lock(users, SHARED):
        _await_stop(folder)
        if started:
            with suppress(subprocess.TimeoutExpired):
                started.wait(STOP_SECONDS)


def _await_stop(folder: Path) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    while not _has_stopped(folder) and time.monotonic() < deadline:
        time.sleep(0.002)


def _check_space(folder: Path) -> None:
    if shutil.disk_usage(folder).free < MIN_FREE_BYTES:
        raise RcaError(f"the disk that holds {folder} is full; free some space or set RCA_DATA_DIR")
