"""The size, quorum and placement of each of MinIO's erasure sets."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median_high

from rca.catalog import Catalog, Reading
from rca.detect.metrics.anomaly import recent_from
from rca.detect.metrics.curves import Curve, Metrics
from rca.detect.metrics.series import moment
from rca.state import CLUSTER, Evidence

SIGNAL = "erasure_set"


def erasure_sets(metrics: Metrics, catalog: Catalog, now: float) -> Iterator[Evidence]:
    online, read, write = (
        _by_set(metrics, catalog.signals[signal].metrics)
        for signal in (SIGNAL, "erasure_set_read_quorum", "erasure_set_write_quorum")
    )
    readings = catalog.signals[SIGNAL].metrics
    metric = next((r.metric for r in readings if r.metric in metrics.by_name), "")
    for name in sorted(online.keys() & read.keys() & write.keys(), key=_as_numbers):
        views = online[name]
        members = _members(metrics, name, only_set=len(online) == 1)
        size = int(max(len(members), *(max(view.values) for view in views)))
        # A host that is cut off sees almost nothing online; the majority's view is the cluster's.
        last = max(view.times[-1] for view in views)
        current = [v for v in views if v.times[-1] >= min(last, recent_from(v, now))]
        up = int(median_high(_at(view, now) for view in current))
        quorums = [int(max(view.values[-1] for view in found[name])) for found in (read, write)]
        label = f"pool {name[0]}, set {name[1]}"
        item = Evidence(
            type="metric",
            timestamp=moment(last),
            entity=label,
            subject=metrics.names.graph.add(CLUSTER).key,
            name=f"{metric} {{{label}}}",
            value=up,
            unit="drives",
            origin=views[0].origin,
            summary=f"Erasure {label} has {up} of {size} drives online; reads need {quorums[0]} "
            f"and writes {quorums[1]}.",
            signal=SIGNAL,
            facts={
                "drives": str(size),
                "read_quorum": str(quorums[0]),
                "write_quorum": str(quorums[1]),
                "members": " ".join(sorted(members)),
            },
        )
        yield item
        if up < quorums[1]:
            signal = catalog.signals["erasure_set_below_quorum"]
            onsets = [_fell_below(view, quorums[1]) for view in current if _at(view, now) <= up]
            lost = {"signal": signal.id, "standing": "abnormal", "facts": {}, "lag": signal.lag}
            # As with the count, the majority's view is the cluster's.
            when = {"timestamp": moment(median_high(onsets) or None), "last_seen": moment(last)}
            yield item.model_copy(update=lost | when)


def _as_numbers(name: tuple[str, ...]) -> list[tuple[int, str]]:
    """Set 2 comes before set 10."""
    return [(len(part), part) for part in name]


def _at(view: Curve, now: float) -> float:
    """The worst reading since the incident: the count lags, and may have recovered since."""
    since = recent_from(view, now)
    recent = [value for time, value in zip(view.times, view.values, strict=True) if time >= since]
    return min(recent or view.values[-1:])


def _fell_below(view: Curve, quorum: int) -> float:
    """When it last did; zero if that was before the data begins."""
    samples = pairwise(zip(view.times, view.values, strict=True))
    return max((t for (_, before), (t, after) in samples if after < quorum <= before), default=0)


def _by_set(metrics: Metrics, readings: list[Reading]) -> dict[tuple[str, ...], list[Curve]]:
    """Each host's view of each set, from the first version of the metric that exists."""
    found: dict[tuple[str, ...], list[Curve]] = {}
    for trace in next(filter(None, (metrics.traces(r, "node") for r in readings)), []):
        found.setdefault(tuple(trace.facts.values()), []).append(trace)
    return found


def _members(metrics: Metrics, name: tuple[str, ...], only_set: bool) -> set[str]:
    """The keys of the set's drives. Only v3 labels a drive with its set."""
    return {
        metrics.names.of_series(one.labels, "drive").key
        for metric, series in metrics.by_name.items()
        if metric.startswith(("minio_system_drive_", "minio_node_drive_"))
        for one in series
        if "drive" in one.labels
        and (only_set or (one.labels.get("pool_index"), one.labels.get("set_index")) == name)
    }
