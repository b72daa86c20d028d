"""Temporal's dev server, shared by the commands that use one data folder.

Two servers cannot share a database, so the first command starts one, later ones join it, and
`supervisor.py` stops it when the last has gone.
"""

import json
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from rca.errors import RcaError
from rca.programs import install
from rca.runs.locks import EXCLUSIVE, SHARED, can_lock, locked
from rca.settings import Settings

PACKAGE = "temporalio-cli>=1.7"
RETENTION = timedelta(days=7)
MIN_FREE_BYTES = 16 * 2**20  # with less, the server cannot write and runs would stall in silence

# The dev server is throttled by default, which makes a run nine times slower.
TUNING = {
    "history.transferProcessorMaxPollRPS": 2000,
    "system.enableActivityEagerExecution": True,
    "matching.numTaskqueueReadPartitions": 1,
    "matching.numTaskqueueWritePartitions": 1,
}


@dataclass(frozen=True)
class Server:
    folder: Path
    started_here: bool
    port: int
    ui_port: int

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"

    @property
    def ui_url(self) -> str:
        return f"http://127.0.0.1:{self.ui_port}"

    def check(self) -> None:
        """Raise if runs cannot go on."""
        _check_space(self.folder)
        if not can_lock(self.folder / "server.lock", SHARED):
            return
        log = self.folder / "server.log"
        last = "".join(log.read_text(errors="replace").strip().splitlines()[-1:])
        raise RcaError(f"the embedded Temporal server stopped; {log} ends: {last[:300]}")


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
def running(settings: Settings, ui_port: int = 0) -> Iterator[Server]:
    """Start the server or join it. It may take a moment more to answer."""
    folder = settings.data_dir / "temporal"
    with ExitStack() as user:
        try:
            for private in (settings.data_dir, folder):
                private.mkdir(mode=0o700, parents=True, exist_ok=True)
            _check_space(folder)
            with locked(folder / "door.lock"):
                user.enter_context(locked(folder / "users.lock", SHARED))
                stopped = can_lock(folder / "server.lock", SHARED)
                keeper = _start(folder, settings, ui_port) if stopped else None
                ports = json.loads((folder / "ports.json").read_bytes())
        except OSError as error:
            raise RcaError(f"cannot run Temporal in {folder}: {error.strerror}") from error
        try:
            yield Server(folder, stopped, *ports)
        finally:
            with locked(folder / "door.lock"):
                user.close()
                _await_stop_if_last(folder, keeper)


def _start(folder: Path, settings: Settings, ui_port: int) -> "subprocess.Popen[bytes]":
    program = find_program(settings.cache_dir)
    port, spare = free_ports(2)
    ports = (port, ui_port or spare)
    (folder / "ports.json").write_text(json.dumps(ports))
    with locked(folder / "server.lock") as alive, (folder / "server.log").open("w") as log:
        return subprocess.Popen(
            [
                *(sys.executable, "-I", "-S", str(Path(__file__).with_name("supervisor.py"))),
                *(str(folder / "users.lock"), str(alive)),
                *command(program, folder / "history.db", *ports),
            ],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[alive],
            start_new_session=True,  # Ctrl-C in this terminal must not stop another's server
        )


def _await_stop_if_last(folder: Path, keeper: "subprocess.Popen[bytes] | None") -> None:
    users = folder / "users.lock"
    # Only the keeper takes this lock exclusively, and only to stop the server.
    if can_lock(users, EXCLUSIVE) or not can_lock(users, SHARED):
        with locked(folder / "server.lock", SHARED):
            if keeper:
                keeper.wait()


def _check_space(folder: Path) -> None:
    if shutil.disk_usage(folder).free < MIN_FREE_BYTES:
        raise RcaError(f"the disk that holds {folder} is full; free some space or set RCA_DATA_DIR")
