"""Which traces to read: some from each stretch of the window, most of them near the incident."""

from contextlib import closing
from itertools import pairwise
from time import time
from typing import NamedTuple, Protocol

from rca.connection import SourceError
from rca.sources.attempt import Attempt, some
from rca.sources.request import ReadRequest
from rca.state.raw import Raw, Span
from rca.units import counted

MOST_SERVICES = 8  # a trace holds every service that it passed through, so a few reach the rest
TRACES = 120  # of each stretch
MOST_SPANS = 200_000
IN_FLIGHT = 10  # seconds for which a trace's last spans may still be on their way to the store
# Where one stretch ends and the next begins, in minutes from the incident.
CUTS = (-20, -12, -8, -5, -4, -3, -2, -1, 0, 1, 3)


class Stretch(NamedTuple):
    start: float
    end: float

    def __str__(self) -> str:
        return "traces"


class TraceStore(Protocol):
    def services(self, stretch: Stretch) -> list[str]: ...

    def traces(self, services: list[str], stretch: Stretch, each: int) -> list[Span]:
        """Whole traces that passed through these services then, about `each` for each."""

    def close(self) -> None: ...


def read_traces(store: TraceStore, request: ReadRequest, attempt: Attempt) -> Raw:
    with closing(store):
        if request.probing:  # the first round took all that traces have to give
            return Raw(attempt.source)
        stretches = _stretches(request)
        window = Stretch(request.window.start.timestamp(), request.window.end.timestamp())
        services = _in_reach(store.services(window), request)
        if not services:
            attempt.not_checked.append("Traces: no workload in reach is a traced service")
            return Raw(attempt.source)
        asked, left = services[:MOST_SERVICES], services[MOST_SERVICES:]
        each = TRACES // len(asked)
        found = attempt.each(lambda stretch: store.traces(asked, stretch, each), stretches)
    spans = _of_cluster([span for _, part in found for span in part], request)
    seen = {span.process.service for span in spans}
    if unseen := [service for service in left if service not in seen]:
        attempt.cut.append(f"Traces of {some(unseen)}")
    return Raw(attempt.source, spans=_within_limit(spans, attempt))


def health(store: TraceStore) -> str:
    with closing(store):
        services = store.services(Stretch(time() - 3600, time()))
    if not services:
        raise SourceError("it holds no traces; check that the services export them there")
    return f"{counted(len(services), 'traced service')}: {some(sorted(services))}"


def _stretches(request: ReadRequest) -> list[Stretch]:
    start = request.window.start.timestamp()
    end = min(request.window.end.timestamp(), time() - IN_FLIGHT)
    cuts = (request.moment.timestamp() + 60 * minutes for minutes in CUTS)
    within = [cut for cut in cuts if start < cut < end]
    return [Stretch(*pair) for pair in pairwise((start, *within, end)) if start < end]


def _in_reach(traced: list[str], request: ReadRequest) -> list[str]:
    """The traced services that are workloads in reach, the target and then the entrances first."""
    target, topology = request.scope.target, request.scope.topology
    known = {
        name: entity
        for entity in topology.entities
        if entity.kind in ("workload", "service") and entity.namespace in request.extent.namespaces
        for name in (entity.name, f"{entity.name}.{entity.namespace}")  # the second is Istio's
    }
    called = {edge.target for edge in topology.edges}

    def is_target(name: str) -> bool:
        return name.partition(".")[0] == target.service or target.pod.startswith(f"{name}-")

    def order(name: str) -> tuple[bool, bool, bool, str]:
        entity = known.get(name)
        elsewhere = bool(entity and entity.namespace != target.namespace)
        return not is_target(name), elsewhere, bool(entity and entity.key in called), name

    near = [name for name in traced if name in known or is_target(name)]
    # With no Kubernetes API, nothing says which services are the target's.
    return sorted(near if near or known else traced, key=order)


def _of_cluster(spans: list[Span], request: ReadRequest) -> list[Span]:
    """A store that several clusters share has services of the same name from each."""
    cluster = request.scope.environment.cluster
    ours = {span.trace_id for span in spans if cluster and span.process.cluster == cluster}
    theirs = {span.trace_id for span in spans if span.process.cluster} - ours if ours else ()
    return [span for span in spans if span.trace_id not in theirs]


def _within_limit(spans: list[Span], attempt: Attempt) -> list[Span]:
    """Whole traces are left out, since a part of one would seem to stop short."""
    spans = sorted({(span.trace_id, span.id): span for span in spans}.values())
    if len(spans) <= MOST_SPANS:
        return spans
    attempt.cut.append(f"Traces past the first {MOST_SPANS:,} spans")
    return [span for span in spans if span.trace_id < spans[MOST_SPANS].trace_id]
