"""The bodies of the requests to OpenSearch. A query's text enters them only as a value."""

from typing import Any

from rca.knowledge.index.chunk import Chunk, Labels
from rca.knowledge.index.filters import Rule
from rca.knowledge.index.store import RELATED_WEIGHT, Vectors

Body = dict[str, Any]

MANIFEST_ID = "manifest"
MANIFEST: Body = {"query": {"ids": {"values": [MANIFEST_ID]}}, "stored_fields": ["chunk"]}
READ_ONLY: Body = {"index.blocks.write": True}
WRITABLE: Body = {"settings": {"index.blocks.write": None, "index.auto_expand_replicas": "0-1"}}


def index_body(dimensions: int) -> Body:
    stored = {"type": "keyword", "store": True}
    fields: Body = {
        "terms": {"type": "text", "analyzer": "whitespace"},
        "chunk": stored | {"index": False, "doc_values": False},
        "source": stored,
        "digest": stored,
        **{name: {"type": "keyword"} for name in Labels.model_fields},
    }
    # One shard, so that BM25 weighs a term by the whole collection.
    settings: Body = {"number_of_shards": 1, "auto_expand_replicas": "0-1", "refresh_interval": -1}
    if dimensions:
        # Lucene's engine needs no native library, and filters while it searches.
        method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
        fields["vector"] = {"type": "knn_vector", "dimension": dimensions, "method": method}
        settings["knn"] = True
    mappings = {"dynamic": "strict", "_source": {"enabled": False}, "properties": fields}
    return {"settings": settings, "mappings": mappings}


def document(chunk: Chunk, vector: "Vectors | None") -> Body:
    return {
        "terms": " ".join(chunk.terms),
        "chunk": chunk.stored(),
        "source": chunk.passage.source,
        "digest": chunk.digest,
        **chunk.labels.model_dump(),
        **({} if vector is None else {"vector": vector}),
    }


def keywords(terms: list[str], related: list[str], rules: list[Rule], depth: int) -> Body:
    match = {"match": {"terms": " ".join(dict.fromkeys(terms))}}
    others = {"match": {"terms": {"query": " ".join(related), "boost": RELATED_WEIGHT}}}
    either = {"should": [match, others], "minimum_should_match": 1}
    return _search({"bool": either | {"filter": _filters(rules)}}, depth)


def verbatim(terms: list[str], rules: list[Rule], depth: int) -> Body:
    """Ordered by the weight of the terms themselves."""
    body = keywords(terms, [], rules, depth)
    body["query"]["bool"]["filter"].append({"match_phrase": {"terms": " ".join(terms)}})
    return body


def nearest(vector: Vectors, rules: list[Rule], depth: int) -> Body:
    knn: Body = {"vector": vector, "k": depth, "method_parameters": {"ef_search": max(depth, 100)}}
    if rules:
        # Inside the clause: around it, the filter would only thin out the k already found.
        knn["filter"] = {"bool": {"filter": _filters(rules)}}
    return _search({"knn": {"vector": knn}}, depth)


def _search(query: Body, depth: int) -> Body:
    return {"query": query, "size": depth, "stored_fields": ["chunk"], "track_total_hits": False}


def _filters(rules: list[Rule]) -> list[Body]:
    return [{"bool": {"must_not": _breaks(rule)}} for rule in rules]


def _breaks(rule: Rule) -> Body:
    bound: list[Body] = [{"exists": {"field": rule.field}}]
    if rule.product:
        bound.append({"term": {"product": rule.product}})
    return {"bool": {"filter": bound, "must_not": {"terms": {rule.field: rule.allowed}}}}
