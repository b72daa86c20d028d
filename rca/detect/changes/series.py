"""Changes that only metrics record: reboots, restarts of MinIO, and new versions."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import pairwise

from rca.detect.changes.edit import together
from rca.detect.changes.nodes import REBOOT_LAG, reboot
from rca.detect.naming import Names
from rca.state import Change, Entity
from rca.state.raw import Series

_BOOT_TIMES = ("node_boot_time_seconds",)
_MINIO_START_TIMES = (
    "minio_node_process_starttime_seconds",
    "minio_process_start_time_seconds",
    "minio_system_process_start_time_seconds",
)
# For each metric, the labels that hold a version, and what it is a version of.
_VERSIONS = {
    "minio_software_version_info": {"version": "MinIO"},
    "node_uname_info": {"release": "the kernel"},
    "kube_node_info": {
        "kubelet_version": "the kubelet",
        "container_runtime_version": "the container runtime",
    },
}
METRICS = (*_BOOT_TIMES, *_MINIO_START_TIMES, *_VERSIONS)

# A start time is worked out from the clock, so it moves a little as the clock is corrected.
_DRIFT = 10


def with_series(changes: list[Change], series: list[Series], names: Names) -> list[Change]:
    """The changes and those that the series show, oldest first. A reboot seen twice is one."""
    ours = [one for one in series if one.name in METRICS and one.times]
    found = [*_reboots(ours, names), *_minio_restarts(ours, names), *_versions(ours, names)]
    same = defaultdict(list)
    for change in found:
        same[change.object, change.action, change.after].append(change.time)
    for change in changes:
        times = same[change.object, change.action, change.after]
        if not any(together(change.time, time, REBOOT_LAG) for time in times):
            found.append(change)
    return sorted(found, key=lambda change: change.time.timestamp() if change.time else 0)


def _reboots(series: list[Series], names: Names) -> Iterator[Change]:
    starts = defaultdict[str, set[float]](set)
    for one in series:
        if one.name in _BOOT_TIMES:
            starts[names.of_series(one.labels, "node").name].update(one.values)
    for node, values in sorted(starts.items()):
        yield from (reboot(node, time) for time in _restarts(values))


def _minio_restarts(series: list[Series], names: Names) -> Iterator[Change]:
    starts = defaultdict[str, set[float]](set)
    for one in series:
        if one.name in _MINIO_START_TIMES:
            starts[_server(one, names).key].update(one.values)
    for key, values in sorted(starts.items()):
        server = names.graph.entities[key]
        for time in _restarts(values):
            summary = f"MinIO on {server.name} restarted"
            yield _on(server, Change(time=time, object="", action="restarted", summary=summary))


def _restarts(start_times: set[float]) -> list[datetime]:
    steps = pairwise(sorted(filter(None, start_times)))
    return [datetime.fromtimestamp(new, UTC) for old, new in steps if new - old > _DRIFT]


def _versions(series: list[Series], names: Names) -> Iterator[Change]:
    """A version is a label, so a new one starts a new series."""
    seen = defaultdict[tuple[str, str], list[tuple[float, str]]](list)
    for one in series:
        for label, program in _VERSIONS.get(one.name, {}).items():
            if version := one.labels.get(label):
                minio = program == "MinIO"
                where = _server(one, names) if minio else names.of_series(one.labels, "node")
                seen[where.key, program].append((one.times[0], version))
    for (key, program), versions in sorted(seen.items()):
        where = names.graph.entities[key]
        for (then, before), (time, after) in pairwise(sorted(versions)):
            if before != after and time > then:
                change = Change(
                    time=datetime.fromtimestamp(time, UTC),
                    object="",
                    field="version",
                    before=before,
                    after=after,
                    summary=f"{program} on {where.name} was changed from {before} to {after}",
                )
                yield _on(where, change)


def _server(series: Series, names: Names) -> Entity:
    """A MinIO server's pod, or else its machine."""
    name = series.labels.get("server", "").partition(".")[0] or series.labels.get("pod", "")
    pod = names.graph.find(name, "pod", namespace=series.labels.get("namespace", ""))
    return pod or names.of_series(series.labels, "node")


def _on(entity: Entity, change: Change) -> Change:
    change.object = f"{entity.kind.capitalize()}/{entity.name}"
    change.namespace, change.affects = entity.namespace, [entity.key]
    return change
