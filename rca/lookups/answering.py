"""Run lookups against raw data, and turn what they find into evidence."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import cache, partial

from rca.catalog import Catalog
from rca.detect.naming import Names
from rca.errors import RcaError
from rca.knowledge.search.retrieve import Retriever
from rca.kube.cluster import latest_time
from rca.kube.graph import Graph
from rca.kube.topology import add_topology
from rca.lookups import logs, objects, series
from rca.lookups.live import read_live
from rca.lookups.nothing import Nothing
from rca.secrets import known_secrets, redact, redacted
from rca.settings import Settings
from rca.state import Evidence, MetadataFilter, Passage, fresh_ids
from rca.state.llm import LOOKED_UP, Answers, Lookup
from rca.state.raw import Raw, Scope, Source
from rca.units import counted

MOST_PASSAGES = 3
LONGEST_TEXT, LONGEST_BRIEF = 2400, 900  # characters of one item


Reader = Callable[[Lookup], Raw]


def reader(source: Source | None, scope: Scope, settings: Settings, catalog: Catalog) -> Reader:
    """Reads a snapshot or, with no `source`, the live sources."""
    if not source:
        return partial(read_live, settings.sources, catalog, scope)
    held = cache(lambda: source.collect(scope))
    # Logs are a stream, which one lookup uses up.
    return lambda lookup: source.collect(scope) if lookup.kind == "log" else held()


def answer(
    lookups: list[Lookup],
    read: Reader,
    scope: Scope,
    taken: Iterable[str],
    settings: Settings,
    catalog: Catalog,
) -> Answers:
    """`read` gives raw data that holds the answer, if any does. `taken` are the ids in use."""
    answers, graph = Answers(), Graph(scope.topology)
    known, used = set(graph.entities), set(taken)
    evidence_ids, passage_ids = fresh_ids("EV", used), fresh_ids("RAG", used)
    for lookup in lookups:
        try:
            if lookup.kind == "runbooks":
                found = _search(lookup, settings, catalog)
                ids = [next(passage_ids) for _ in found]
                answers.passages += (
                    p.model_copy(update={"id": id_}) for p, id_ in zip(found, ids, strict=True)
                )
            else:
                items = _evidence(lookup, read(lookup), scope, graph, catalog)
                ids = [next(evidence_ids) for _ in items]
                answers.evidence += (
                    i.model_copy(update={"id": id_}) for i, id_ in zip(items, ids, strict=True)
                )
            outcome = counted(len(ids), "result")
        except Nothing as nothing:
            ids, outcome = [], str(nothing)
        except RcaError as error:
            ids, outcome = [], f"it could not be read: {error}"
        update = {"outcome": redact(outcome), "found": ids}
        answers.lookups.append(lookup.model_copy(update=update))
    subjects = {item.subject for item in answers.evidence} - known
    answers.entities = [graph.entities[key] for key in sorted(subjects & graph.entities.keys())]
    return answers


def _evidence(
    lookup: Lookup, raw: Raw, scope: Scope, graph: Graph, catalog: Catalog
) -> list[Evidence]:
    add_topology(raw.objects, graph)
    if lookup.kind == "object":
        items = objects.described(lookup, raw.objects, graph)
    elif lookup.kind == "changes":
        now = scope.incident.timestamp or latest_time(raw.objects) or datetime.now(UTC)
        items = objects.changed(lookup, raw.objects, graph, now, catalog)
    elif lookup.kind == "log":
        items = logs.lines(lookup, raw.logs, Names(graph))
    else:
        items = series.readings(lookup, raw.series, Names(graph))
    # Secrets go first: cutting a text short could leave half of one that no pattern finds.
    items = redacted(Answers(evidence=items), also=known_secrets(raw.objects)).evidence
    for item in items:
        item.raw = item.raw[: LONGEST_BRIEF if lookup.brief else LONGEST_TEXT]
        item.source, item.origin = raw.source, LOOKED_UP + lookup.label
    return items


def _search(lookup: Lookup, settings: Settings, catalog: Catalog) -> list[Passage]:
    query = f"{lookup.name} {lookup.phrase}".strip()
    passages, _ = Retriever(settings, catalog).initial([query], MetadataFilter())
    if not passages:
        raise Nothing("no runbook matches")
    return passages[:MOST_PASSAGES]
