"""Keeping to this cluster's lines, in an index that several clusters ship to."""

from collections import Counter

from rca.sources.clusters import Census, own_cluster
from rca.sources.opensearch.api import Json, LogStore
from rca.sources.opensearch.log_layout import Layout
from rca.sources.opensearch.log_queries import all_of, among, any_of
from rca.sources.request import ReadRequest

_MOST_CLUSTERS = 200


def own_lines(
    store: LogStore, layout: Layout, scope: list[Json], request: ReadRequest
) -> list[Json]:
    """The filter to add to `scope`, if any is needed."""
    if stated := request.settings.opensearch.labels:
        return [{"match_phrase": {field: value}} for field, value in stated.items()]
    if not layout.clusters:
        return []

    def count(*filters: Json) -> Census:
        terms = {"size": _MOST_CLUSTERS, "missing": ""}
        aggs = {field: {"terms": terms | {"field": field}} for field in layout.clusters}
        reply = store.search({"size": 0, "query": all_of([*scope, *filters]), "aggs": aggs})
        return {
            field: Counter({bucket["key"]: bucket["doc_count"] for bucket in found["buckets"]})
            for field, found in reply.get("aggregations", {}).items()
        }

    def on_own_hosts() -> Census:
        hosts = request.extent.hosts
        return count(among(layout.node, hosts)) if layout.node and hosts else {}

    advice = "set sources.opensearch.labels"
    own = own_cluster(count(), on_own_hosts, request.scope.environment.cluster, advice)
    if not own:
        return []
    unlabelled = {"bool": {"must_not": {"exists": {"field": own.label}}}}
    return [any_of({"term": {own.label: value}} if value else unlabelled for value in own.values)]
