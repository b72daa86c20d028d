"""A real Prometheus, which scrapes what it is told to or is given past samples."""

import json
import shutil
import struct
from contextlib import contextmanager
from itertools import islice

from testbed.programs import missing, need, slow
from testbed.servers import HTTP, answers, free_port, running


@contextmanager
def prometheus(folder, config=None, series=(), flags=()):
    """Yield its address. `config` is prometheus.yml as a dict; `series` are matrix-reply items."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "prometheus.yml").write_text(json.dumps(config or {}))
    address = f"127.0.0.1:{free_port()}"
    command = [
        need("prometheus") / "bin" / "prometheus",
        f"--config.file={folder / 'prometheus.yml'}",
        f"--storage.tsdb.path={folder / 'data'}",
        f"--web.listen-address={address}",
        "--web.enable-remote-write-receiver",
        *flags,
    ]
    url = f"http://{address}"
    with running(command, folder / "log", lambda: answers(f"{url}/-/ready")):
        write(url, series)
        yield url


def write(url, series):
    """Send samples by remote write. Prometheus takes none an hour older than its newest."""
    series = iter(series)
    while batch := list(islice(series, 2000)):
        body = b"".join(_field(1, _series(item)) for item in batch)
        # Snappy's format allows a block that is one uncompressed literal.
        block = _varint(len(body)) + struct.pack("<BI", 63 << 2, len(body) - 1) + body
        reply = HTTP.post(f"{url}/api/v1/write", content=block)
        assert reply.is_success, reply.text


def _series(item):
    """The protocol buffer `prometheus.TimeSeries`."""
    labels = (
        _field(1, _field(1, name.encode()) + _field(2, value.encode()))
        for name, value in sorted(item["metric"].items())
    )
    samples = (
        _field(2, struct.pack("<BdB", 0x09, float(value), 0x10) + _varint(round(time * 1000)))
        for time, value in item["values"]
    )
    return b"".join((*labels, *samples))


def _field(number, data):
    return bytes([number << 3 | 2]) + _varint(len(data)) + data


def _varint(number):
    out = bytearray()
    while number > 0x7F:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*out, number])


@contextmanager
def victoria_metrics(folder, series=()):
    """Yield the address of a real single-node VictoriaMetrics that holds these samples."""
    slow("VictoriaMetrics")
    if not (program := shutil.which("victoria-metrics")):
        missing("victoria-metrics is not on PATH; Debian has a package of that name")
    folder.mkdir(parents=True, exist_ok=True)
    address = f"127.0.0.1:{free_port()}"
    command = [program, f"-storageDataPath={folder}", f"-httpListenAddr={address}"]
    command += ["-retentionPeriod=100y", "-memory.allowedBytes=200MB"]
    url = f"http://{address}"
    with running(command, folder / "log", lambda: answers(f"{url}/health")):
        write(url, series)
        HTTP.get(f"{url}/internal/force_flush").raise_for_status()
        yield url
