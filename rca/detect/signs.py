"""Evidence in the form in which a recheck compares it: then, and now."""

from datetime import datetime
from itertools import chain

from rca.catalog import Catalog
from rca.detect.reduce import observe
from rca.kube.cluster import Cluster
from rca.kube.graph import Graph
from rca.secrets import known_secrets, redacted
from rca.state import Evidence
from rca.state.raw import Raw, Scope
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
    raw = _joined(parts)
    incident = request.incident.model_copy(update={"timestamp": now})
    scope = Scope(incident=incident, environment=request.environment, target=request.target)
    items, graph, coverage, _ = observe(raw, scope, catalog)
    owners = {sign.owner for symptom in request.symptoms for sign in symptom.signs}
    signs = []
    for item in items:
        sign = sign_of(item, graph, serious=item.abnormal and catalog.severity(item) == "HIGH")
        if item.series and item.series.trace and item.standing != "normal":
            sign.value = item.series.trace[-1][1]  # its `value` is typical of the whole episode
        if sign.owner in owners and not item.change:
            signs.append(sign)
    has_data = {
        "event": raw.objects,
        "metric": raw.series or raw.spans,
        "log": coverage.read.get("log lines"),
    }
    workloads = Cluster(raw.objects).workloads.values()
    serving = {workload.entity.key for workload in workloads if workload.serving}
    # A Job's pods are meant to end, and what ran outside Kubernetes has none.
    exempt = {w.entity.key for w in workloads if w.resource.kind in ("job", "cronjob")}
    listed = tuple(f"workload/{namespace}/" for namespace in raw.objects.get("pods", {}))
    measured = Measured(
        time=now,
        signs=signs,
        forms=[form for form, data in has_data.items() if data],
        gaps={gap.name: gap.detail for part in parts for gap in part.coverage.gaps},
        idle=sorted(owner for owner in owners - serving - exempt if owner.startswith(listed)),
    )
    return redacted(measured, also=known_secrets(raw.objects))


def _joined(parts: list[Raw]) -> Raw:
    """Judged together, a line or a series finds the pod that it is about."""
    return Raw(
        "recheck",
        objects={plural: listed for part in parts for plural, listed in part.objects.items()},
        series=[one for part in parts for one in part.series],
        logs=chain.from_iterable(part.logs for part in parts),
        spans=[span for part in parts for span in part.spans],
    )
