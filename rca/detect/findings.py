"""What the API objects show, and what was changed, as evidence."""

from collections.abc import Iterator
from datetime import UTC, datetime

from rca.catalog import Catalog
from rca.detect.changes import find_changes, with_ends, with_series
from rca.detect.errors import ErrorReader
from rca.detect.naming import Names
from rca.detect.objects import check_objects
from rca.detect.objects.inspection import Inspection
from rca.kube.finding import Finding
from rca.kube.graph import Graph
from rca.state import Change, Evidence
from rca.state.raw import Raw


def object_evidence(raw: Raw, names: Names, catalog: Catalog, now: float) -> Iterator[Evidence]:
    graph, changes = names.graph, []
    if raw.objects:
        cluster = Inspection(raw.objects, graph, datetime.fromtimestamp(now, UTC), catalog)
        for finding in with_ends(cluster, check_objects(cluster)):
            yield _of_finding(finding, raw.origin, graph, catalog)
        raw.coverage.not_checked += cluster.unchecked
        changes = find_changes(cluster)
    for change in with_series(changes, raw.series, names):
        if affected := [graph.entities[key] for key in change.affects if key in graph.entities]:
            yield Evidence(
                type="event",
                timestamp=change.time,
                entity=affected[0].label,
                subject=affected[0].key,
                name=change.object,
                origin=" ".join(filter(None, (raw.origin, change.object, change.field))),
                summary=f"Change: {change.summary}.",
                signal=_signal(change),
                facts={"change": change.summary, "source": change.object.partition("/")[2]},
                change=change,
            )


def _of_finding(finding: Finding, origin: str, graph: Graph, catalog: Catalog) -> Evidence:
    entity, facts = graph.add(finding.entity), finding.facts
    if finding.raw and (not finding.signal or catalog.signals[finding.signal].quotes_error):
        facts = ErrorReader(graph, catalog).read_own(finding.raw).facts | facts
    return Evidence(
        type="event",
        timestamp=finding.time,
        last_seen=finding.ended,
        ended=finding.ended is not None,
        entity=entity.label,
        subject=entity.key,
        observer=finding.felt_by.key if finding.felt_by else "",
        name=finding.signal or "warning",
        raw=finding.raw,
        origin=" ".join(filter(None, (origin, finding.origin))),
        summary=finding.summary,
        signal=finding.signal,
        standing=finding.standing,
        facts=facts,
    )


def _signal(change: Change) -> str:
    if change.object.startswith("ConfigMap/"):
        return "config_edited"
    if change.field.endswith("replicas") and not scaled_up(change):
        return "scaled_down"
    return "rolled_out" if "template." in change.field else "changed"


def scaled_up(change: Change) -> bool:
    before, after = change.before or "", change.after or ""
    counts = change.field.endswith("replicas") and after.isdecimal()
    return counts and int(before if before.isdecimal() else 0) < int(after)
