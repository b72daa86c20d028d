"""What spans add to reading and judging a snapshot, against only parsing their JSON.

python -m benchmarks.spans [SPANS...]
"""

import argparse
import gc
import json
import tempfile
import time
from itertools import groupby
from pathlib import Path

import orjson

from rca.catalog import load_catalog
from rca.detect import detect
from rca.sources.files.otlp import written
from rca.sources.files.snapshot import SnapshotSource
from rca.state import Incident
from rca.state.raw import Scope
from testbed.scene import END, FAULT, START, shop
from testbed.traced import Fault, requests

SPANS_A_REQUEST = 14
BATCH = 512  # spans in one export request, the SDKs' default
# What OpenTelemetry's conventions require or recommend on an HTTP span.
ATTRIBUTES = {
    "http.request.method": "GET",
    "http.route": "/api/items/{id}",
    "http.response.status_code": 200,
    "url.path": "/api/items/1234",
    "url.scheme": "http",
    "server.address": "items.site.svc.cluster.local",
    "server.port": 8080,
    "network.protocol.version": "1.1",
}


def export_requests(count, attributes):
    every = (END - START) * SPANS_A_REQUEST / count
    spans = requests(START, FAULT, END, Fault(work={"mail": 0.4}), every)
    pairs = [
        {"key": key, "value": {"stringValue" if isinstance(v, str) else "intValue": str(v)}}
        for key, v in attributes.items()
    ]
    for _, batch in groupby(enumerate(spans), lambda pair: pair[0] // BATCH):
        for line in map(orjson.loads, written(span for _, span in batch)):
            for span in line["resourceSpans"][0]["scopeSpans"][0]["spans"]:
                span["attributes"] = pairs
            yield orjson.dumps(line) + b"\n"


def cpu_seconds(work):
    """The least of three runs."""
    taken = []
    for _ in range(3):
        began = time.process_time()
        work()
        taken.append(time.process_time() - began)
    return min(taken)


def judge(folder):
    scope = Scope(incident=Incident())
    return detect(SnapshotSource(folder).collect(scope), scope, load_catalog())


def parse(path, loads):
    with path.open("rb") as lines:
        for line in lines:
            loads(line)


def row(count, attributes):
    with tempfile.TemporaryDirectory() as scratch:
        folder = shop().write(Path(scratch))
        without = cpu_seconds(lambda: judge(folder))
        path = folder / "traces" / "spans.jsonl"
        path.parent.mkdir()
        path.write_bytes(b"".join(export_requests(count, attributes)))
        assert any(item.traces for item in judge(folder).evidence)
        added = cpu_seconds(lambda: judge(folder)) - without
        fast = cpu_seconds(lambda: parse(path, orjson.loads))
        standard = cpu_seconds(lambda: parse(path, json.loads))
        size = path.stat().st_size / 1e6
    ratios = f"{added / fast:.1f} | {added / standard:.1f}"
    return f"| {count:,} | {len(attributes)} | {size:.0f} MB | {added:.2f} s | {ratios} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("counts", nargs="*", type=int, default=[10_000, 100_000], metavar="SPANS")
    gc.set_threshold(50_000)  # as the `rca` command does
    print("| Spans | Attributes each | File | CPU time added | Times orjson | Times json |")
    print("|---|---|---|---|---|---|")
    for count in parser.parse_args().counts:
        for attributes in (ATTRIBUTES, {}):
            print(row(count, attributes))


if __name__ == "__main__":
    main()
