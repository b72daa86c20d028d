"""Reduce what one source gave to evidence, and join the evidence of several."""

from collections.abc import Collection, Iterable
from time import time
from typing import NamedTuple

from rca.catalog import Catalog
from rca.detect.coverage import coverage_of, hold_to_complaint
from rca.detect.errors import ErrorReader
from rca.detect.findings import object_evidence
from rca.detect.given import Given
from rca.detect.logs.partitions import blame_the_isolated
from rca.detect.logs.reducer import LogReducer
from rca.detect.metrics import judge_series, locate_origins
from rca.detect.metrics.calls import add_calls
from rca.detect.naming import Names
from rca.detect.path import count_struck, follow, mark_late, mark_over, seen_elsewhere
from rca.detect.path.programs import name_programs
from rca.detect.path.target import aim
from rca.detect.selection import MOST_GIVEN, SPARE, healthy_totals, relevant_entities, select
from rca.detect.silence import without_outdated
from rca.detect.traces import Traces, judge_spans
from rca.kube.cluster import latest_time
from rca.kube.graph import Graph
from rca.kube.topology import add_topology
from rca.secrets import known_secrets, redacted
from rca.sources.clusters import without_other_clusters
from rca.state import CLUSTER, Coverage, Detected, Evidence, Topology, fresh_ids
from rca.state.raw import Raw, Scope
from rca.text.lines import shortened

SAMPLE = 400  # characters kept of a line


class Observed(NamedTuple):
    """All that one source shows, before anything is left out or redacted."""

    items: list[Evidence]
    graph: Graph
    coverage: Coverage
    now: float  # the moment that was judged


def detect(raw: Raw, scope: Scope, catalog: Catalog, alone: bool = False) -> Detected:
    """Evidence from whichever raw forms are present. `alone`: no other source will be joined."""
    return condense(observe(raw, scope, catalog), known_secrets(raw.objects), catalog, alone)


def observe(raw: Raw, scope: Scope, catalog: Catalog) -> Observed:
    raw = without_other_clusters(raw, scope)
    raw.series = [one for one in raw.series if one.times]

    # 1. Learn what exists, so that each name in a line or a label finds its entity.
    graph = Graph(scope.topology)
    graph.add(CLUSTER)
    add_topology(raw.objects, graph)
    name_programs(graph, catalog)
    logs_alone = not (raw.objects or raw.series or raw.spans or scope.topology.entities)
    names = Names(graph, logs_alone)
    names.learn(raw.series)
    add_calls(names, scope, raw.series)
    given = Given(raw.given, scope.target, names)
    traces = Traces(raw.spans, names)

    # 2. Read the logs, which come as a stream. They may be what tells the incident's time.
    logs = LogReducer(names, catalog)
    for line in traces.joining(raw.logs):
        logs.add(line)
    now = _incident_time(raw, scope, logs.latest)
    if logs_alone:
        name_programs(graph, catalog, ports_known=False)
    # The logs of several namespaces are a whole cluster's, and not a few that a person picked.
    whole = logs_alone and not raw.given and len(graph.of_kind("namespace")) > 1
    unknown = aim(graph, scope, catalog, has_pods=whole or bool(raw.objects.get("pods")))

    # 3. Judge each form by itself. Logs go before objects: their errors show who calls whom.
    items = [*judge_series(raw.series, names, catalog, now), *judge_spans(traces, catalog, now)]
    for item in items:
        mark_over(mark_late(item, now, catalog), now, catalog)
    items += logs.evidence(now)
    items += given.judged(catalog, now)
    items += object_evidence(raw, names, catalog, now)

    # 4. Judge what takes several items to see.
    blame_the_isolated(items, names, catalog)
    items += locate_origins(items, graph, catalog)
    items, unchecked = without_outdated(items, graph)
    for item in items:
        item.source = item.source or raw.source
    asked = scope.target.pod or scope.target.service
    heard = logs.heard_from(now) if logs_alone and (whole or asked) else set()
    coverage = coverage_of(raw, scope, items, graph, logs, now, heard)
    coverage.not_checked += unknown + unchecked
    return Observed(items, graph, coverage, now)


def condense(
    observed: Observed, secrets: Collection[str], catalog: Catalog, alone: bool = True
) -> Detected:
    """`secrets` are the values that the objects hold, which a line may echo."""
    items, graph, coverage, _ = observed
    # 5. Keep what matters. With sources to come, `merge` chooses again from a wider pick.
    items = [*items, *healthy_totals(items, catalog)]
    items = _within_given_limit(items, coverage)
    path = follow(items, graph, catalog) if alone else {}
    struck = count_struck(items, graph, catalog) if alone else {}
    items, cut = select(items, graph, catalog, 0 if alone else SPARE)
    coverage.cut += cut if alone else []
    topology = graph.topology(relevant_entities(items, graph, path))
    topology.struck = struck

    # 6. Secrets go before lines are cut short, which could leave half of one that no pattern finds.
    detected = redacted(_detected(items, topology, coverage), also=secrets)
    errors = ErrorReader(graph, catalog)
    for item in detected.evidence:
        item.raw = shortened(item.raw, SAMPLE * (3 if item.id else 1))
        if item.error:
            item.facts = item.facts | {"error": errors.quote(item.error)}
    return detected


def merge(catalog: Catalog, *parts: Detected) -> Detected:
    """Join parts, earliest first. An item seen again keeps its id and takes the newer reading."""
    graph, coverage = Graph(*(part.topology for part in parts)), Coverage()
    joined: dict[object, Evidence] = {}
    same: dict[object, object] = {}
    for part in parts:
        coverage = coverage.merged(part.coverage)
        for item in part.evidence:
            key = item.id or same.get(_identity(item), _identity(item))
            same.setdefault(_identity(item), key)
            joined[key] = item.model_copy(
                update={"id": joined[key].id if key in joined else item.id}
            )
    items = list(joined.values())
    path = follow(items, graph, catalog)
    hold_to_complaint(coverage, items, graph, catalog)
    counts = [count_struck(items, graph, catalog), *(part.topology.struck for part in parts)]

    kept, cut = select(items, graph, catalog)
    coverage.cut = list(dict.fromkeys(coverage.cut + cut))
    ids = fresh_ids("EV", (item.id for item in kept))
    for item in sorted(kept, key=lambda item: (bool(item.apart), not item.abnormal)):
        item.id = item.id or next(ids)
    topology = graph.topology(relevant_entities(kept, graph, path))
    topology.path = dict(list(path.items())[: len(topology.entities)])
    topology.elsewhere = seen_elsewhere(kept, graph, catalog)
    topology.struck = {
        signal: max((count.get(signal, {}) for count in counts), key=lambda c: sum(c.values()))
        for signal in counts[0]
    }
    return _detected(sorted(kept, key=lambda item: (len(item.id), item.id)), topology, coverage)


def _identity(item: Evidence) -> tuple[object, ...]:
    detail: tuple[object, ...] = (item.origin, *item.facts.values()) if item.type == "event" else ()
    if item.type == "log" and item.error:  # one signal may come from several different lines
        detail = item.error, item.timestamp
    return item.signal, item.subject, item.observer, item.name, item.abnormal, *detail


def _detected(items: list[Evidence], topology: Topology, coverage: Coverage) -> Detected:
    return Detected(
        events=[item for item in items if item.type == "event"],
        logs=[item for item in items if item.type == "log"],
        metrics=[item for item in items if item.type == "metric"],
        topology=topology,
        coverage=coverage,
    )


def _incident_time(raw: Raw, scope: Scope, last_line: float | None) -> float:
    """When it happened; if that was not stated, when the data ends."""
    if scope.incident.timestamp:
        return scope.incident.timestamp.timestamp()
    saved = raw.coverage.window and raw.coverage.window.end
    stamps = (saved, latest_time(raw.objects), *(item.timestamp for item in raw.given))
    times: Iterable[float | None] = (
        last_line,
        *(one.times[-1] for one in raw.series),
        *(span.end for span in raw.spans),
        *(stamp.timestamp() for stamp in stamps if stamp),
    )
    return max(filter(None, times), default=time())


def _within_given_limit(items: list[Evidence], coverage: Coverage) -> list[Evidence]:
    """Past the limit, the user's items that say least are left out."""
    own = [item for item in items if item.id]
    if len(own) <= MOST_GIVEN:
        return items
    own.sort(key=lambda i: (not i.abnormal, not i.signal, i.type == "metric"))
    coverage.cut.append(f"{len(own) - MOST_GIVEN:,} given items, after all had been judged")
    return own[:MOST_GIVEN] + [item for item in items if not item.id]
