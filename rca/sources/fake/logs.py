"""What the fake cluster's pods log. A real MinIO logs nothing about a drive that is only slow."""

from collections.abc import Iterator
from random import Random

from rca.sources.fake.cluster import (
    CLIENT_HOST,
    CLIENT_NAMESPACE,
    CLIENT_POD,
    NAMESPACE,
    PARITY,
    SERVICE,
    FakeCluster,
    Host,
    stamp,
    uuid,
)
from rca.state.raw import LogLine, LogStream

_ORIGIN = "fake OpenSearch"
_WINDOW = 1800
_DEPLOYMENT_ID = "7b1c52e0-93d4-4c6a-8f27-0d5e61a9c3b8"
_STACK = (
    "       2: internal/logger/logonce.go:118:logger.(*logOnceType).logOnceIf()",
    "       1: internal/logger/logonce.go:149:logger.LogOnceIf()",
)


def build_logs(cluster: FakeCluster, random: Random) -> list[LogLine]:
    lines = list(_client(cluster, random))
    for host in cluster.hosts:
        stream = LogStream(NAMESPACE, host.pod, "minio", host.name, origin=_ORIGIN)
        noise = cluster.now - random.randrange(900, _WINDOW)
        lines.append(LogLine(stream, noise, "INFO: IAM load(s) finished. (duration: 41.7ms)"))
        for after, api, error in sorted(_minio_errors(cluster, host, random)):
            time = cluster.onset + after
            block = (
                f"API: SYSTEM.{api}",
                f"Time: {stamp(time, '%H:%M:%S UTC %m/%d/%Y')}",
                f"DeploymentID: {_DEPLOYMENT_ID}",
                f"Error: {error}",
                *_STACK,
            )
            lines += (LogLine(stream, time, text) for text in block)
    return lines


def _minio_errors(
    cluster: FakeCluster, host: Host, random: Random
) -> Iterator[tuple[float, str, str]]:
    """Seconds after the onset, subsystem and text. Each side of a partition blames the other."""
    for peer in cluster.hosts:
        if peer == host or cluster.cut_off not in (host, peer):
            continue
        noticed = random.uniform(14, 28)
        url, timeout = f"http://{peer.server}", f"dial tcp {peer.pod_ip}:9000: i/o timeout"
        drives = [drive for drive in cluster.drives if drive.host == peer]
        pong = f"host {url} last pong too old (20s); disconnecting (*errors.errorString)"
        yield noticed, "grid", pong
        for again in range(2, int(cluster.now - cluster.onset - noticed), 60):
            retry = f"grid: http://{host.server} re-connecting to {url}: {timeout} (*net.OpError)"
            yield noticed + again, "grid", f"{retry} Sleeping 1s (3) (*fmt.wrapError)"
        call = f'Post "{url}/minio/storage{drives[0].path}/v63/cfile?did={uuid(random)}": {timeout}'
        marking = f"Marking {peer.server} offline temporarily; caused by {call} (*fmt.wrapError)"
        yield noticed + 9, "internodes", marking
        for drive in drives:
            missing = f"Drive: {url}{drive.path} returned drive not found (*fmt.wrapError)"
            yield noticed + 24, "peers", missing
    if host == cluster.cut_off:
        own = sum(drive.host == host for drive in cluster.drives)
        for verb in ("Write", "Read"):
            quorum = (
                f"{verb} quorum could not be established on pool: 0, set: 0, expected"
                f" {verb.lower()} quorum: {len(cluster.drives) - PARITY}, drives-online: {own}"
            )
            yield 31, "storage", f"{quorum} (*errors.errorString)"


def _client(cluster: FakeCluster, random: Random) -> Iterator[LogLine]:
    """An application that uploads all the time, and logs its signed URL when an upload fails."""
    stream = LogStream(CLIENT_NAMESPACE, CLIENT_POD, "loader", CLIENT_HOST, origin=_ORIGIN)
    for batch, ago in enumerate(range(_WINDOW, 0, -20), 48_200):
        time = cluster.now - ago
        path, hit = f"lake/orders/part-{batch}.parquet", time > cluster.onset + 30
        if hit and batch % 3 == 0:
            signature = f"X-Amz-Expires=900&X-Amz-Signature={random.getrandbits(256):064x}"
            url = f"http://{SERVICE}.{NAMESPACE}.svc:9000/{path}?{signature}"
            text = f'ERROR upload failed: Put "{url}": context deadline exceeded'
        else:
            text = f"INFO uploaded {path} in {random.randrange(40, 90) * (20 if hit else 1)}ms"
        yield LogLine(stream, time, text)
