"""Run a server for as long as anyone holds a shared lock on a file.

    python keeper.py USERS_LOCK ALIVE_FD COMMAND...

The kernel drops a process's locks however it ends, so not even SIGKILL leaves the server behind.
The server inherits ALIVE_FD, whose lock tells others that it is running.
"""

import fcntl
import os
import subprocess
import sys
import threading


def keep(users_lock: str, alive: int, command: list[str]) -> None:
    server = subprocess.Popen(command, pass_fds=[alive])
    os.close(alive)

    def stop_when_unused() -> None:
        # Held until this process ends, so a newcomer never joins a server that is going away.
        fcntl.flock(os.open(users_lock, os.O_RDWR), fcntl.LOCK_EX)
        server.kill()  # SQLite has all that it acknowledged, and a clean stop takes seconds

    threading.Thread(target=stop_when_unused, daemon=True).start()
    server.wait()


if __name__ == "__main__":
    keep(sys.argv[1], int(sys.argv[2]), sys.argv[3:])
