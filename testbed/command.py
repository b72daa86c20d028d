"""The `rca` command as a real process, with a home of its own."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]


class Command:
    def __init__(self, home, **variables):
        self.home = home
        self.data_dir = home / "data"
        self.variables = {"RCA_DATA_DIR": str(self.data_dir), "COLUMNS": "200", **variables}
        self._started = []

    def __call__(self, *arguments, input=""):
        process = self.start(*arguments)
        out, err = process.communicate(input, timeout=180)
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def start(self, *arguments, script="starter.py"):
        process = subprocess.Popen(
            [sys.executable, ROOT / script, *map(str, arguments)],
            cwd=self.home,
            env=os.environ | self.variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self._started.append(process)
        return process

    def state(self, incident_id):
        return json.loads((self.home / "rca-out" / incident_id / "state.json").read_text())

    def leftovers(self):
        """The processes that work in this home's data folder."""
        return [
            process
            for process in psutil.process_iter(["cmdline"])
            if any(str(self.data_dir) in word for word in process.info["cmdline"] or ())
        ]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            with process:
                process.kill()


def read_until(stream, text):
    lines = []
    for line in stream:
        if text in line:
            return line
        lines.append(line)
    raise AssertionError(f"it ended without saying {text!r}:\n{''.join(lines)}")


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
