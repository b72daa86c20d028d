"""OpenSearch queries. Names go in as values, never into a query string, so none needs escaping."""

from collections.abc import Iterable

from rca.sources.opensearch.api import Json
from rca.sources.opensearch.floods import Flood
from rca.sources.opensearch.log_layout import Field, Layout
from rca.sources.request import ReadRequest


def scope_filter(layout: Layout, indices: list[str], request: ReadRequest) -> list[Json]:
    """The target's namespaces, and the system's pods and journals on its hosts."""
    window, extent, settings = request.window, request.extent, request.settings
    start, end = (int(time.timestamp() * 1000) for time in (window.start, window.end))
    when = {"gte": start, "lte": end, "format": "epoch_millis"}
    scope: list[Json] = [{"terms": {"_index": indices}}, {"range": {layout.time: when}}]
    on_hosts = [among(layout.node, extent.hosts)] if layout.node and extent.hosts else []
    if not layout.pod:
        program = [{"exists": {"field": layout.container.path}}] if layout.container else []
        return [*scope, *on_hosts, *program]
    scope.append({"exists": {"field": layout.pod.path}})
    named = [among(layout.pod, extent.pods)] if extent.pods else []
    if layout.namespace and extent.namespaces:
        system = among(layout.namespace, settings.kubernetes.system_namespaces)
        near = [any_of([*on_hosts, *named])] if on_hosts else []
        return [
            *scope,
            any_of([among(layout.namespace, extent.namespaces), all_of([system, *near])]),
        ]
    return [*scope, any_of([*on_hosts, *named])] if on_hosts or named else scope


def among(field: Field, names: list[str]) -> Json:
    if field.keyword:
        return {"terms": {field.keyword: names}}
    return any_of({"match_phrase": {field.path: name}} for name in names[:30])


def all_of(queries: Iterable[Json]) -> Json:
    return {"bool": {"filter": list(queries)}}


def any_of(queries: Iterable[Json]) -> Json:
    return {"bool": {"should": list(queries), "minimum_should_match": 1}}


def none_of(queries: Iterable[Json]) -> Json:
    return {"bool": {"must_not": list(queries)}}


def members_of(flood: Flood, layout: Layout) -> Json:
    """A common message does not hide the lines that give an error beside it."""
    if flood.field in layout.details or not layout.details:
        return flood.query
    return all_of([flood.query, none_of({"exists": {"field": path}} for path in layout.details)])
