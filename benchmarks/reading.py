"""Time and memory of reading large inputs: `python -m benchmarks.reading`.

Each input is generated, and read in a process of its own.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from rca.sources.files.reading import open_source, read_input
from rca.state.raw import Scope

LINE = "2026-09-28T10:20:00.123456789Z GET /orders/1234 answered 200 in 12ms for 10.244.1.17\n"
ITEM = {"name": "node_load1", "entity": "n1", "value": 0.91, "timestamp": "2026-09-28T10:20:00Z"}


def inputs(root: Path, scale: int) -> Iterator[tuple[str, Path, int]]:
    """What each is, its path and its size."""
    samples = [[1790590800.5 + 15 * n, f"{n * 0.37:.3f}"] for n in range(240)]
    result = [{"metric": {"__name__": f"m{n}"}, "values": samples} for n in range(1000 * scale)]
    reply = json.dumps({"data": {"result": result}}, separators=(",", ":"))
    for what, name, text in (
        ("log lines", "logs/shop/api/logs.txt", LINE * 200_000 * scale),
        ("samples", "metrics/metrics.json", reply),
        ("evidence items", "incident.json", json.dumps({"metrics": [ITEM] * 2000 * scale})),
    ):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        yield what, root / name.partition("/")[0], (root / name).write_text(text)


def read(path: Path) -> None:
    began = time.process_time()
    (document,) = read_input(path)
    raw = open_source(path, document).collect(Scope(incident=document.incident))
    count = sum(1 for _ in raw.logs) + sum(len(s.times) for s in raw.series) + len(raw.given)
    # Not getrusage, whose peak is inherited from the parent.
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) >> 10
    print(f"{count:,} | {time.process_time() - began:.2f} s | {peak} MB |")


def main() -> None:
    print("| Input | Size | Count | CPU time | Peak memory |\n|---|---|---|---|---|")
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as root:
            for what, path, size in inputs(Path(root), scale):
                print(f"| {what} | {size / 1e6:.1f} MB | ", end="", flush=True)
                subprocess.run([sys.executable, "-m", "benchmarks.reading", path], check=True)


if __name__ == "__main__":
    read(Path(sys.argv[1])) if sys.argv[1:] else main()
