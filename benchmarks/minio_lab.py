"""A distributed MinIO on one machine: four hosts of two drives, each host a set of namespaces.

It must run as root in a mount and a network namespace of its own, as `real_fault.py` arranges.
"""

import fcntl
import os
import shlex
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import httpx
import orjson

from testbed.servers import HTTP, answers

HOSTS = {f"store-{n}": f"192.0.2.{10 + n}" for n in range(1, 5)}
DRIVES = ("/mnt/disk1", "/mnt/disk2")
LAB = Path("/mnt/lab")
FIFREEZE, FITHAW = 0xC0045877, 0xC0045878


def sh(command, stdin=None):
    done = subprocess.run(shlex.split(command), input=stdin, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command}: {done.stderr}")
    return done.stdout.strip()


@contextmanager
def repeating(*steps):
    """Call each step again and again, in a thread of its own, until the block ends."""
    stop = threading.Event()

    def loop(step):
        while not stop.is_set():
            step()

    threads = [threading.Thread(target=loop, args=(step,)) for step in steps]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


@contextmanager
def minio_cluster(folder, minio, mc, node_exporter, opensearch):
    for place in ("/mnt", "/run"):
        sh(f"mount -t tmpfs lab {place}")
    (folder / "hosts").write_text(
        "127.0.0.1 localhost\n" + "".join(f"{ip} {host}\n" for host, ip in HOSTS.items())
    )
    sh(f"mount --bind {folder / 'hosts'} /etc/hosts")
    sh("ip link add lab type bridge")
    sh("ip address add 192.0.2.1/24 dev lab")
    sh("ip link set lab up")
    with ExitStack() as stack:
        for host in HOSTS:
            _connect(host)
            devices = [_make_drive(folder, host, drive) for drive in DRIVES]
            stack.enter_context(_host(host, devices, minio, node_exporter, opensearch))
        deadline = time.monotonic() + 120
        checks = (":9000/minio/health/cluster", ":9100/metrics")
        while not all(answers(f"http://{host}{check}") for host in HOSTS for check in checks):
            if time.monotonic() > deadline:
                raise RuntimeError("MinIO or a node exporter did not start")
            time.sleep(0.5)
        client = f"{mc} --config-dir {folder / 'mc'}"
        sh(f"{client} alias set lab http://store-1:9000 minioadmin minioadmin")
        sh(f"{client} mb lab/load")
        sh(f"{client} anonymous set public lab/load")
        yield


def _connect(host):
    sh(f"ip netns add {host}")
    sh(f"ip link add {host} master lab up type veth peer name eth0 netns {host}")
    sh(f"ip -n {host} address add {HOSTS[host]}/24 dev eth0")
    sh(f"ip -n {host} link set eth0 up")
    sh(f"ip -n {host} link set lo up")


def _outer(host, drive):
    return LAB / host / f"{Path(drive).name}.outer"


def _make_drive(folder, host, drive):
    """A drive's image lies on an outer filesystem of its own, which can be frozen under it."""
    outer, inner = _outer(host, drive), LAB / host / Path(drive).name
    images = ((folder / f"{host}-{inner.name}", "9G", outer), (outer / "image", "8G", inner))
    for image, size, place in images:
        place.mkdir(parents=True)
        sh(f"truncate -s {size} {image}")
        sh(f"mkfs.xfs -q {image}")
        sh(f"mount -o loop {image} {place}")
    Path(drive).mkdir(exist_ok=True)
    return Path(sh(f"findmnt -n -o SOURCE {inner}")).name


@contextmanager
def _host(host, devices, minio, node_exporter, opensearch):
    collectors = ("diskstats", "filesystem", "netstat", "netdev", "netclass", "uname")
    exporter = [
        str(node_exporter),
        "--log.level=error",
        "--collector.disable-defaults",
        *(f"--collector.{name}" for name in collectors),
        "--collector.diskstats.device-exclude=",  # Debian's default one forbids the next flag
        f"--collector.diskstats.device-include=^({'|'.join(devices)})$",
        "--collector.filesystem.mount-points-exclude=^/($|[^m]|m[^n]|mnt$|mnt/[^d])",
    ]
    script = [
        f"hostname {host}",
        *(f"mount --bind {LAB / host / Path(drive).name} {drive}" for drive in DRIVES),
        f"{{ {shlex.join(exporter)} >/dev/null 2>&1 & }}",
        f"exec {minio} server --certs-dir {LAB}/certs 'http://store-{{1...4}}:9000/mnt/disk{{1...2}}'",
    ]
    inside = f"ip netns exec {host} unshare --mount --uts --pid --mount-proc --kill-child sh -c"
    variables = {"MINIO_CI_CD": "1", "MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
    process = subprocess.Popen(
        [*inside.split(), " && ".join(script)],
        env=os.environ | variables | {"MINIO_PROMETHEUS_AUTH_TYPE": "public"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    shipper = threading.Thread(target=_ship, args=(host, process.stdout, opensearch))
    shipper.start()
    try:
        yield
    finally:
        process.kill()
        process.wait()
        shipper.join()


def _ship(host, output, opensearch):
    """Index each line as Fluent Bit would."""
    writer = {
        "namespace_name": "storage",
        "pod_name": host,
        "container_name": "minio",
        "host": host,
    }
    rest = b""
    while chunk := output.read1():
        *lines, rest = (rest + chunk).split(b"\n")
        shared = {"@timestamp": datetime.now(UTC), "kubernetes": writer}
        documents = (
            orjson.dumps(shared | {"log": line.decode(errors="replace")}) for line in lines
        )
        if body := b"".join(b'{"index":{}}\n%s\n' % document for document in documents):
            headers = {"Content-Type": "application/x-ndjson"}
            url = f"{opensearch}/fluent-bit/_bulk"
            HTTP.post(url, content=body, headers=headers).raise_for_status()


def scrape_config():
    jobs = {
        "minio-cluster": (9000, "/minio/v2/metrics/cluster"),
        "minio-node": (9000, "/minio/v2/metrics/node"),
        "node-exporter": (9100, "/metrics"),
    }
    return {
        "global": {"scrape_interval": "5s", "scrape_timeout": "4s"},
        "scrape_configs": [
            {
                "job_name": job,
                "metrics_path": path,
                "static_configs": [{"targets": [f"{host}:{port}" for host in HOSTS]}],
            }
            for job, (port, path) in jobs.items()
        ],
    }


def traffic():
    """About one PUT and one GET a second on each host."""

    def client_of(host):
        client, numbers = httpx.Client(timeout=10), count()

        def step():
            url = f"http://{host}:9000/load/{host}-{next(numbers) % 20}"
            with suppress(httpx.TransportError):  # requests are meant to stall in a fault
                client.put(url, content=os.urandom(1 << 20))
                client.get(url)
            time.sleep(1)

        return step

    return repeating(*map(client_of, HOSTS))


@contextmanager
def slow_drive(host, drive):
    """Stall its writes, by freezing the filesystem that `_make_drive` put under it."""
    outer = _outer(host, drive)
    if not outer.is_mount():
        raise RuntimeError(f"{outer} is not one of the lab's filesystems")
    descriptor = os.open(outer, os.O_RDONLY)

    def stall():
        fcntl.ioctl(descriptor, FIFREEZE, 0)
        try:
            time.sleep(0.5)
        finally:
            fcntl.ioctl(descriptor, FITHAW, 0)
        time.sleep(0.02)

    try:
        with repeating(stall):
            yield
    finally:
        os.close(descriptor)


@contextmanager
def cut_off(host):
    """Drop all traffic between the host and its peers."""
    peers = ", ".join(ip for other, ip in HOSTS.items() if other != host)
    rules = f"""table inet cut {{
        chain arriving {{ type filter hook input priority 0; ip saddr {{ {peers} }} drop; }}
    }}"""
    sh(f"ip netns exec {host} nft -f -", rules)
    back = rules.replace(peers, HOSTS[host])
    for peer in HOSTS.keys() - {host}:
        sh(f"ip netns exec {peer} nft -f -", back)
    yield
