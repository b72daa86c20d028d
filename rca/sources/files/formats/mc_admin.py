"""`mc admin info --json`, read as the series that MinIO's own metrics would give."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from urllib.parse import urlsplit

from rca.errors import InputError
from rca.kube.fields import Fields
from rca.sources.files.content import Content
from rca.sources.files.formats.logs import is_json_log
from rca.sources.files.gathered import Format, Gathered, Setting
from rca.state.raw import Series

_INFO = re.compile(r'"(?:deploymentID|backendType|standardSCParity)"\s*:|"info":\s*\{\s*"buckets":')
_SIZES = {
    "total_bytes": "totalspace",
    "used_bytes": "usedspace",
    "free_bytes": "availspace",
    "free_inodes": "free_inodes",
}

_Sample = tuple[str, dict[str, str], float]


def read(content: Content, gathered: Gathered) -> None:
    for reply in map(Fields, gathered.sound(content.documents())):
        info = reply["info"] or reply
        if not info.each("servers"):
            cause = reply.text("error.message") or reply.text("error") or "it lists no servers"
            raise InputError(f"{content.name}: mc admin info failed: {cause}")
        gathered.later.append(partial(_add, info, content.origin, gathered))


def _add(info: Fields, origin: str, gathered: Gathered, setting: Setting) -> None:
    # The reply has no time of its own, but Go collects garbage at least every two minutes.
    collected = (server.time("gc_stats.last_gc") for server in info.each("servers"))
    own = max((time.timestamp() for time in collected if time), default=None)
    times = [own or setting.stated or setting.saved]
    gathered.raw.series += (
        Series(name, labels, times, [float(value)], origin)
        for name, labels, value in _samples(info)
    )


def _samples(info: Fields) -> Iterator[_Sample]:
    servers = info.each("servers")
    online: Counter[tuple[int, int]] = Counter()
    for server in servers:
        host = {"server": server.text("endpoint")}
        is_up = server.text("state") in ("online", "ok")
        yield "minio_admin_server_offline", host, not is_up
        for drive in server.each("drives") if is_up else ():
            online[drive.number("pool_index"), drive.number("set_index")] += (
                drive.text("state") == "ok"
            )
            yield from _of_drive(drive, host)
    down = sum(server.text("state") not in ("online", "ok") for server in servers)
    yield "minio_cluster_nodes_offline_total", {}, down
    yield "minio_cluster_drive_offline_total", {}, info.number("backend.offlineDisks")
    yield from _of_sets(info["backend"], online)


def _of_drive(drive: Fields, host: dict[str, str]) -> Iterator[_Sample]:
    state = drive.text("state") or "unknown"
    labels = host | {
        "drive": drive.text("path") or urlsplit(drive.text("endpoint")).path,
        "pool_index": drive.text("pool_index"),
        "set_index": drive.text("set_index"),
    }
    yield "minio_admin_drive_unusable", labels | {"state": state}, state != "ok"
    yield "minio_system_drive_health", labels, (2 if drive.get("healing") else 1) * (state == "ok")
    if drive.number("totalspace"):
        # A size of zero is left out of the reply.
        for metric, key in _SIZES.items():
            yield f"minio_system_drive_{metric}", labels, drive.number(key)
        inodes = drive.number("used_inodes") + drive.number("free_inodes")
        yield "minio_system_drive_total_inodes", labels, inodes


def _of_sets(backend: Fields, online: Counter[tuple[int, int]]) -> Iterator[_Sample]:
    parity = backend.number("standardSCParity")
    pools = zip(backend.texts("totalSets"), backend.texts("totalDrivesPerSet"), strict=False)
    for pool, (sets, size) in enumerate(pools):
        if not (sets.isdecimal() and size.isdecimal()):
            continue
        data = int(size) - parity
        for number in range(min(int(sets), 10_000)):
            labels = {"pool_id": str(pool), "set_id": str(number)}
            yield "minio_cluster_erasure_set_online_drives_count", labels, online[pool, number]
            yield "minio_cluster_erasure_set_read_quorum", labels, data
            # With as much parity as data, a write needs one more, or two halves could both write.
            yield "minio_cluster_erasure_set_write_quorum", labels, data + (data == parity)


def recognises(content: Content) -> bool:
    """MinIO's JSON log has a deployment's id too, and an object may quote anything."""
    if not content.is_json or '"metadata"' in content.head:
        return False
    return bool(_INFO.search(content.head)) and not is_json_log(content)


FORMAT = Format("mc admin info", recognises, read)
