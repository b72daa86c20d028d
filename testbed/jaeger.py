"""A real Jaeger, and spans sent to it as its own clients send them."""

import os
import struct
import time
from collections import defaultdict
from contextlib import contextmanager

from testbed.programs import need
from testbed.servers import HTTP, answers, free_port, running

LISTENERS = (
    "admin.http.host-port",
    "collector.grpc-server.host-port",
    "collector.http-server.host-port",
    "http-server.host-port",
    "processor.jaeger-binary.server-host-port",
    "processor.jaeger-compact.server-host-port",
    "processor.zipkin-compact.server-host-port",
    "query.grpc-server.host-port",
    "query.http-server.host-port",
)


class Jaeger:
    def __init__(self):
        self.addresses = {name: f"127.0.0.1:{free_port()}" for name in LISTENERS}
        self.url = f"http://{self.addresses['query.http-server.host-port']}"
        self.admin = f"http://{self.addresses['admin.http.host-port']}"

    def send(self, spans):
        """Returns once Jaeger has saved them all."""
        collector = f"http://{self.addresses['collector.http-server.host-port']}/api/traces"
        wanted, by_process = self._saved() + len(spans), defaultdict(list)
        for span in spans:
            by_process[span.process].append(span)
        for process, own in by_process.items():
            thrift = {"Content-Type": "application/x-thrift"}
            HTTP.post(collector, content=_batch(process, own), headers=thrift).raise_for_status()
        deadline = time.monotonic() + 60
        while self._saved() < wanted:
            assert time.monotonic() < deadline, "Jaeger did not save the spans"
            time.sleep(0.1)

    def _saved(self):
        lines = HTTP.get(f"{self.admin}/metrics").text.splitlines()
        counter = "jaeger_spans_saved_by_svc_total"
        return sum(float(line.split()[-1]) for line in lines if line.startswith(counter))


@contextmanager
def jaeger_server(folder, opensearch=None, index_prefix="test"):
    """It keeps spans in memory, or in the OpenSearch at this address."""
    jaeger = Jaeger()
    command = [need("jaeger-all-in-one=1.31") / "bin/jaeger-all-in-one"]
    command += (f"--{name}={address}" for name, address in jaeger.addresses.items())
    command.append("--collector.queue-size=100000")
    if opensearch:
        command += (f"--es.server-urls={opensearch}", f"--es.index-prefix={index_prefix}")
        command += ("--es.version=7", "--es.num-shards=1", "--es.num-replicas=0")
    storage = "elasticsearch" if opensearch else "memory"
    # It would otherwise report traces of itself, to the default port.
    environment = {"PATH": os.environ["PATH"], "JAEGER_DISABLED": "true"}
    with running(
        command,
        folder / "jaeger.log",
        lambda: answers(jaeger.admin) and answers(jaeger.url),
        env=environment | {"SPAN_STORAGE_TYPE": storage},
    ):
        yield jaeger


# Thrift's binary protocol: each value is its type's number and its bytes.
def _bool(value):
    return 2, bytes([value])


def _i32(value):
    return 8, struct.pack(">i", value)


def _i64(value):
    return 10, struct.pack(">Q", value)


def _text(value):
    return 11, struct.pack(">i", len(value.encode())) + value.encode()


def _struct(fields):
    parts = (struct.pack(">bh", kind, number) + data for number, (kind, data) in fields.items())
    return 12, b"".join(parts) + b"\0"


def _list(structs):
    return 15, struct.pack(">bi", 12, len(structs)) + b"".join(data for _, data in structs)


def _tags(tags):
    def tag(key, value):
        typed = {2: _i32(2), 5: _bool(True)} if value is True else {2: _i32(0), 3: _text(value)}
        return _struct({1: _text(key)} | typed)

    return _list([tag(key, value) for key, value in tags.items() if value])


def _span(span):
    tags = {"span.kind": span.kind, "error": bool(span.error), "peer.service": span.peer}
    start = round(span.start * 1e6)
    logs = [_struct({1: _i64(start), 2: _tags({"message": span.error})})] if span.error else []
    return _struct(
        {
            1: _i64(int(span.trace_id[16:], 16)),
            2: _i64(int(span.trace_id[:16], 16)),
            3: _i64(int(span.id, 16)),
            4: _i64(int(span.parent_id or "0", 16)),
            5: _text(span.name),
            7: _i32(1),
            8: _i64(start),
            9: _i64(round((span.end - span.start) * 1e6)),
            10: _tags(tags),
            11: _list(logs),
        }
    )


def _batch(process, spans):
    place = {"k8s.namespace.name": process.namespace, "k8s.pod.name": process.pod}
    writer = {1: _text(process.service), 2: _tags(place | {"k8s.cluster.name": process.cluster})}
    return _struct({1: _struct(writer), 2: _list(list(map(_span, spans)))})[1]
