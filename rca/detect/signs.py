"""Evidence in the form in which a recheck compares it: then, and now."""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain

from rca.catalog import Catalog
from rca.detect.naming import Names
from rca.detect.reduce import observe
from rca.kube.cluster import Cluster
from rca.kube.graph import Graph
from rca.secrets import known_secrets, redacted
from rca.sources.kubernetes import PodLogsSource
from rca.state import Evidence
from rca.state.raw import LogLine, LogStream, Objects, Raw, Scope
from rca.state.recheck import Measured, RecheckRequest, Sign

_RECURRING = 3  # lines, from which a pace can be told


def sign_of(item: Evidence, graph: Graph, *, serious: bool) -> Sign:
    # Whoever a line accuses, it is its writer that has the symptom.
    subject = item.writer if item.type == "log" else item.subject
    sign = Sign(
        type=item.type,
        source=item.source,
        signal=item.signal,
        name=item.name,
        subject=subject,
        owner=graph.owner(subject),
        namespace=graph.entities[subject].namespace if subject in graph.entities else "",
        summary=item.summary,
        present=item.abnormal and not item.ended,
        serious=serious,
        unit=item.unit,
        last_seen=item.last_seen,
    )
    if item.type == "log" and item.count >= _RECURRING and item.timestamp and item.last_seen:
        # Lines that all came within a moment are one occurrence, and have no pace.
        if (seconds := (item.last_seen - item.timestamp).total_seconds()) >= 1:
            sign.value = 60 * (item.count - 1) / seconds
    elif item.series and isinstance(item.value, float):
        series = item.series
        sign.value = item.value
        sign.usual = series.peer_median if series.baseline is None else series.baseline
    return sign


def measure(parts: list[Raw], request: RecheckRequest, now: datetime, catalog: Catalog) -> Measured:
    """What the sources show at `now`, of the entities that had the symptoms."""
    streams: set[LogStream] = set()
    raw = _joined(parts, streams)
    incident = request.incident.model_copy(update={"timestamp": now})
    scope = Scope(incident=incident, environment=request.environment, target=request.target)
    items, graph, *_ = observe(raw, scope, catalog)
    watched = [sign for symptom in request.symptoms for sign in symptom.signs]
    owners = {sign.owner for sign in watched}
    idle = _idle(raw.objects, owners)
    signs = (_sign_now(item, graph, catalog, idle) for item in items if not item.change)

    names = Names(graph)
    logged = {names.of_stream(stream).namespace for stream in streams}
    # An empty log from the kubelet is a quiet program. From a log store, it may be a dead shipper.
    if any(part.source == PodLogsSource.name for part in parts):
        logged.update(raw.objects.get("pods", ()))
    sampled = {sign.namespace for sign in watched} if raw.series or raw.spans else ()
    measured = Measured(
        time=now,
        signs=[sign for sign in signs if sign.owner in owners],
        read={
            "event": sorted({name for listed in raw.objects.values() for name in listed}),
            "log": sorted(logged),
            "metric": sorted(sampled),
        },
        gaps={gap.name: gap.detail for part in parts for gap in part.coverage.gaps},
        idle=sorted(idle),
    )
    return redacted(measured, also=known_secrets(raw.objects))


def _sign_now(item: Evidence, graph: Graph, catalog: Catalog, idle: set[str]) -> Sign:
    sign = sign_of(item, graph, serious=item.abnormal and catalog.severity(item) == "HIGH")
    if item.series and item.series.trace and item.standing != "normal":
        sign.value = item.series.trace[-1][1]  # its `value` is typical of the whole episode
        # Detection calls an outage stale once it fills the whole window, but it is not over.
        sign.present |= item.standing == "stale" and not item.ended
    if item.last_words and sign.owner in idle:
        # A crash loop waits ever longer between its tries, so its silence is no sign of an end.
        sign.present, sign.last_seen = True, None
    return sign


def _idle(objects: Objects, owners: set[str]) -> set[str]:
    """The workloads among them that have no ready pod, or are no longer there."""
    workloads = Cluster(objects).workloads.values()
    # A Job's pods are meant to end.
    well = {w.entity.key for w in workloads if w.serving or w.resource.kind in ("job", "cronjob")}
    listed = tuple(f"workload/{namespace}/" for namespace in objects.get("pods", ()))
    return {owner for owner in owners - well if owner.startswith(listed)}


def _joined(parts: list[Raw], streams: set[LogStream]) -> Raw:
    """Judged together, a line or a series finds its pod. `streams` fills as the logs are read."""

    def lines() -> Iterator[LogLine]:
        for line in chain.from_iterable(part.logs for part in parts):
            streams.add(line.stream)
            yield line

    return Raw(
        "recheck",
        objects={plural: listed for part in parts for plural, listed in part.objects.items()},
        series=[one for part in parts for one in part.series],
        logs=lines(),
        spans=[span for part in parts for span in part.spans],
    )
