"""Fetch what one lookup needs from the live sources.

A log or a series is read as a probe for a signal that is made on the spot. So the sources' own
limits, matchers and escaping apply, and nothing that the model wrote is sent as a query.
"""

import re
from contextlib import closing
from dataclasses import replace

from rca.catalog import Catalog, Signal
from rca.catalog.signals import Reading
from rca.kube.graph import Graph
from rca.lookups.logs import writers
from rca.lookups.nothing import Nothing
from rca.lookups.objects import plurals_meant
from rca.settings.sources import SourcesSettings
from rca.sources import reading
from rca.sources.attempt import Attempt
from rca.sources.extent import Extent, distinct
from rca.sources.request import ReadRequest
from rca.state import CLUSTER, Probe
from rca.state.llm import Lookup
from rca.state.raw import Raw, Scope

SECONDS = 10  # for each source that a lookup asks
MINUTES_AROUND = 2


def read_live(settings: SourcesSettings, catalog: Catalog, scope: Scope, lookup: Lookup) -> Raw:
    namespaces = distinct([lookup.namespace or scope.target.namespace])
    if lookup.kind in ("object", "changes"):
        return _objects(settings, lookup, namespaces)
    request = ReadRequest(settings, catalog, scope, Extent(namespaces=namespaces))
    if lookup.kind == "log":
        return _log(request, lookup)
    if not re.fullmatch(r"[A-Za-z_:][\w:]*", metric := lookup.name.partition("{")[0], re.ASCII):
        raise Nothing("that is not the name of a metric")
    return _read("prometheus", _probing(request, metrics=[Reading(metric=metric)]))


def _objects(settings: SourcesSettings, lookup: Lookup, namespaces: list[str]) -> Raw:
    if "kubernetes" not in settings.configured:
        return Raw("kubernetes")
    from rca.sources.kubernetes.api import KubernetesApi
    from rca.sources.kubernetes.objects import Listing, fetch, listings, served

    attempt = Attempt("kubernetes", SECONDS)
    with closing(KubernetesApi(settings.kubernetes, attempt)) as cluster:
        kinds = served(cluster)
        meant = plurals_meant(lookup, (kind.plural for kind in kinds))
        wanted = [Listing(kind) for kind in kinds if kind.plural in meant and not kind.namespaced]
        # A change shows in an object's revisions and events, which are objects of other kinds.
        # Pods say which values are secret.
        within = (k for k in kinds if k.plural in (*meant, "pods") or lookup.kind == "changes")
        objects = fetch(cluster, attempt, wanted + listings(within, namespaces))
    if attempt.errors and not objects:
        raise attempt.errors[0]
    return Raw("kubernetes", objects=objects)


def _log(request: ReadRequest, lookup: Lookup) -> Raw:
    """From the log store, and else from the kubelets."""
    names = sorted(writers(lookup, Graph(request.scope.topology)))
    walked = "kubernetes" in request.settings.configured
    extent = Extent(namespaces=request.extent.namespaces, hosts=names, pods=names, walked=walked)
    request = replace(request, extent=extent)
    if lookup.around:
        near = {"minutes_before": MINUTES_AROUND, "minutes_after": MINUTES_AROUND}
        incident = request.scope.incident.model_copy(update={"timestamp": lookup.around})
        scope = request.scope.model_copy(update={"incident": incident})
        request = replace(request, settings=request.settings.model_copy(update=near), scope=scope)
    if lookup.phrase:
        request = _probing(request, logs=[re.escape(lookup.phrase)])
    stored = _read("opensearch", request)
    stored.logs = [line for line in stored.logs if (line.stream.pod or line.stream.node) in names]
    return stored if stored.logs else _read("pod logs", request)


def _probing(request: ReadRequest, **reads: object) -> ReadRequest:
    made = {"id": "lookup", "title": "Lookup", "category": "lookup", "entity": "pod", **reads}
    signal = Signal.model_validate(made)
    probes = [Probe(signal=signal.id, entity=CLUSTER)]
    return replace(
        request,
        catalog=replace(request.catalog, signals={signal.id: signal}),
        scope=request.scope.model_copy(update={"probes": probes}),
    )


def _read(source: str, request: ReadRequest) -> Raw:
    return reading.read(request, Attempt(source, SECONDS))
