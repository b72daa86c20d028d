"""Run the embedded server, out of other users' reach, for as long as any command uses it.

    python supervisor.py FOLDER ALIVE_FD PORT UI_PORT COMMAND...

Each command holds a shared lock on `users.lock`. The kernel drops a process's locks however it
ends, so not even SIGKILL leaves the server behind. The server inherits ALIVE_FD, whose lock tells
others that it is running.

Temporal's dev server cannot ask who is calling. So where the system allows it, the server gets a
network namespace of its own, and the only way in is through two sockets in the owner's folder.

This file runs with the standard library alone, and starts in a few milliseconds.
"""

import ctypes
import fcntl
import os
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

API_SOCKET, UI_SOCKET = "api.sock", "ui.sock"

_CLONE_NEWUSER, _CLONE_NEWNET = 0x10000000, 0x40000000
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


def supervise(folder: str, alive: int, port: int, ui_port: int, command: list[str]) -> None:
    os.chdir(folder)  # a socket's path may have only about 100 bytes
    os.umask(0o077)
    if _can_isolate():
        _isolate()
        _in_thread(_relay, _listen(API_SOCKET), port, True)
        _in_thread(_relay, _listen(UI_SOCKET), ui_port, False)
    os.dup2(2, 1)  # closes the pipe on which the starting command waits to learn which it is
    server = subprocess.Popen(command, pass_fds=[alive])
    os.close(alive)

    def stop_when_unused() -> None:
        # Held until this process ends, so a newcomer never joins a server that is going away.
        fcntl.flock(os.open("users.lock", os.O_RDWR), fcntl.LOCK_EX)
        server.kill()  # SQLite has all that it acknowledged, and a clean stop takes seconds

    _in_thread(stop_when_unused)
    server.wait()


def _can_isolate() -> bool:
    """A child tries it, for it cannot be undone, and AppArmor lets it fail half way."""
    if sys.platform != "linux":
        return False
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        _isolate()
        os._exit(0)
    finally:
        os._exit(1)


def _isolate() -> None:
    unshare = ctypes.CDLL(None).unshare
    if unshare(_CLONE_NEWNET):  # only root may do that without a user namespace
        user, group = os.getuid(), os.getgid()
        if unshare(_CLONE_NEWUSER | _CLONE_NEWNET):
            raise PermissionError
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            with open(f"/proc/self/{name}", "w") as file:  # noqa: PTH123 (pathlib is slow to import)
                file.write(text)
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


def _listen(name: str) -> socket.socket:
    return socket.create_server(name, family=socket.AF_UNIX)


def _relay(listener: socket.socket, port: int, as_proxy: bool) -> None:
    while True:
        _in_thread(_connect, listener.accept()[0], port, as_proxy)


def _connect(client: socket.socket, port: int, as_proxy: bool) -> None:
    """Temporal's SDK reaches a Unix socket only as an HTTP proxy, to which it says CONNECT."""
    with suppress(OSError), client, socket.create_connection(("127.0.0.1", port)) as server:
        server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if as_proxy:
            with client.makefile("rb") as request:
                while request.readline().strip():
                    pass
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        replies = _in_thread(_copy, server, client)
        _copy(client, server)
        replies.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(2**16):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


def _in_thread(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


if __name__ == "__main__":
    _, folder, alive, port, ui_port, *command = sys.argv
    supervise(folder, int(alive), int(port), int(ui_port), command)
