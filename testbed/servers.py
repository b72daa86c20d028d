"""Starting a real server as a child process."""

import socket
import subprocess
import time
from contextlib import contextmanager

import httpx

# For plain HTTP. Each new client that verifies spends its first moments loading certificates.
HTTP = httpx.Client(verify=False, trust_env=False, timeout=120)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command, log, ready=lambda: True, **options):
    """Run `command` until the block ends, entering it once `ready()` holds."""
    with log.open("ab") as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, **options)
    try:
        deadline = time.monotonic() + 600
        while not ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.1)
        yield process
    finally:
        process.kill()
        process.wait()


def answers(url, client=HTTP):
    try:
        return client.get(url, timeout=5).is_success
    except httpx.TransportError:
        return False
