"""Reduce what one source gave to evidence, and join the evidence of several."""

from collections.abc import Iterable
from time import time

from rca.catalog import Catalog
from rca.detect.coverage import coverage_of
from rca.detect.given import Given
from rca.detect.logs.partitions import blame_the_isolated
from rca.detect.logs.reducer import SAMPLE, LogReducer
from rca.detect.metrics import judge_series, locate_origins
from rca.detect.metrics.calls import add_calls
from rca.detect.metrics.series import moment
from rca.detect.naming import Names
from rca.detect.objects import check_objects
from rca.detect.relevance import mark_elsewhere, mark_late
from rca.detect.selection import MOST_GIVEN, healthy_totals, relevant_entities, select
from rca.detect.silence import without_outdated
from rca.detect.traces import Traces, judge_spans
from rca.kube.cluster import latest_time
from rca.kube.finding import Finding
from rca.kube.graph import Graph
from rca.kube.topology import add_topology
from rca.secrets import known_secrets, redacted
from rca.sources.clusters import without_other_clusters
from rca.state import CLUSTER, Coverage, Detected, Evidence, fresh_ids
from rca.state.raw import Raw, Scope
from rca.text.lines import shortened

SPARE_NORMAL = 250


def detect(raw: Raw, scope: Scope, catalog: Catalog, alone: bool = False) -> Detected:
    """Evidence from whichever raw forms are present. `alone`: no other source will be joined."""
    raw = without_other_clusters(raw, scope)
    graph = Graph(scope.topology)
    graph.add(CLUSTER)
    add_topology(raw.objects, graph)
    names = Names(graph)
    series = [one for one in raw.series if one.times]
    names.learn(series)
    add_calls(names, scope, series)
    given = Given(raw.given, scope.target, names)

    traces = Traces(raw.spans, names)

    logs = LogReducer(names, catalog)
    for line in traces.joining(raw.logs):
        logs.add(line)
    now = _incident_time(raw, scope, logs.latest)

    measured = (*judge_series(series, names, catalog, now), *judge_spans(traces, catalog, now))
    items = [mark_late(item, now) for item in measured]
    # A person's few samples say little of when something began, so they are never late.
    items += judge_series(list(given.series(now)), names, catalog, now)
    given.read_logs(logs)
    items += (*logs.evidence(now), *given.events(catalog, now))
    if raw.objects and (when := moment(now)):
        findings = check_objects(raw.objects, graph, when, catalog, scope.target.namespace)
        items += (_evidence(finding, raw, graph) for finding in findings)
    blame_the_isolated(items, names, catalog)
    items += locate_origins(items, graph, catalog)
    if raw.objects:  # without them, what the target depends on is unknown
        mark_elsewhere(items, graph, scope.target.namespace)
    items = given.fold(items, catalog, now)
    for item in items:
        item.source = item.source or raw.source

    coverage = coverage_of(raw, scope, items, graph, logs, now)
    items, unchecked = without_outdated(items, graph)
    coverage.not_checked += unchecked
    items += healthy_totals(items, catalog)
    items = _within_given_limit(items, coverage)
    items, cut = select(items, graph, catalog, 0 if alone else SPARE_NORMAL)
    coverage.cut += cut
    # Secrets go first: cutting a line short could leave half of one that no pattern finds.
    detected = redacted(_detected(items, graph, coverage), also=known_secrets(raw.objects))
    for item in detected.evidence:
        item.raw = shortened(item.raw, SAMPLE * (3 if item.id else 1))
    return detected


def merge(catalog: Catalog, *parts: Detected) -> Detected:
    """Join parts, earliest first. An item seen again keeps its id and takes the newer reading."""
    graph, coverage = Graph(*(part.topology for part in parts)), Coverage()
    items: dict[object, Evidence] = {}
    same: dict[object, object] = {}
    for part in parts:
        coverage = coverage.merged(part.coverage)
        for item in part.evidence:
            key = item.id or same.get(_identity(item), _identity(item))
            same.setdefault(_identity(item), key)
            items[key] = item.model_copy(update={"id": items[key].id if key in items else item.id})
    kept, cut = select(list(items.values()), graph, catalog)
    coverage.cut = list(dict.fromkeys(coverage.cut + cut))
    ids = fresh_ids("EV", (item.id for item in kept))
    for item in sorted(kept, key=lambda item: not item.abnormal):
        item.id = item.id or next(ids)
    return _detected(sorted(kept, key=lambda item: (len(item.id), item.id)), graph, coverage)


def _identity(item: Evidence) -> tuple[object, ...]:
    detail = (item.origin, *item.facts.values()) if item.type == "event" else ()
    return item.signal, item.subject, item.observer, item.name, item.abnormal, *detail


def _detected(items: list[Evidence], graph: Graph, coverage: Coverage) -> Detected:
    return Detected(
        events=[item for item in items if item.type == "event"],
        logs=[item for item in items if item.type == "log"],
        metrics=[item for item in items if item.type == "metric"],
        topology=graph.topology(relevant_entities(items, graph)),
        coverage=coverage,
    )


def _incident_time(raw: Raw, scope: Scope, last_line: float | None) -> float:
    """When it happened; if that was not stated, when the data ends."""
    if scope.incident.timestamp:
        return scope.incident.timestamp.timestamp()
    stamps = (latest_time(raw.objects), *(item.timestamp for item in raw.given))
    times: Iterable[float | None] = (
        last_line,
        *(one.times[-1] for one in raw.series if one.times),
        *(span.end for span in raw.spans),
        *(stamp.timestamp() for stamp in stamps if stamp),
    )
    return max(filter(None, times), default=time())


def _evidence(finding: Finding, raw: Raw, graph: Graph) -> Evidence:
    entity = graph.add(finding.entity)
    return Evidence(
        type="event",
        timestamp=finding.time,
        entity=entity.label,
        subject=entity.key,
        name=finding.signal or "warning",
        raw=finding.raw,
        origin=" ".join(filter(None, (raw.origin, finding.origin))),
        summary=finding.summary,
        signal=finding.signal,
        standing=finding.standing,
        facts=finding.facts,
    )


def _within_given_limit(items: list[Evidence], coverage: Coverage) -> list[Evidence]:
    """Past the limit, the user's items that say least are left out."""
    own = [item for item in items if item.id]
    if len(own) <= MOST_GIVEN:
        return items
    own.sort(key=lambda i: (not i.abnormal, not i.signal, i.type == "metric"))
    coverage.cut.append(f"{len(own) - MOST_GIVEN:,} given items, after all had been judged")
    return own[:MOST_GIVEN] + [item for item in items if not item.id]
