"""The span indices that Jaeger and Data Prepper write to OpenSearch."""

from typing import NamedTuple

from rca.settings.sources import OpenSearchSettings, SpanIndexSettings
from rca.sources.attempt import Attempt
from rca.sources.jaeger.records import Json, from_data_prepper, from_jaeger, of_known_shape
from rca.sources.jaeger.sampling import Stretch
from rca.sources.opensearch.api import LogStore
from rca.state.raw import Span

MOST_HITS = 10_000  # OpenSearch's default limit for one search
MOST_NAMES = 2000
LONGEST_TRACE = 600  # seconds


class Layout(NamedTuple):
    trace_id: str
    service: str
    time: str

    def during(self, stretch: Stretch) -> Json:
        start, end = (round(seconds * 1000) for seconds in stretch)
        return {"range": {self.time: {"gte": start, "lt": end, "format": "epoch_millis"}}}


JAEGER = Layout("traceID", "process.serviceName", "startTimeMillis")
DATA_PREPPER = Layout("traceId", "serviceName", "startTime")


class SpanIndices:
    def __init__(self, settings: SpanIndexSettings, attempt: Attempt) -> None:
        self._settings, self._attempt = settings, attempt
        self._store = LogStore(OpenSearchSettings(**dict(settings)), attempt)
        self._layouts = [JAEGER, DATA_PREPPER]

    def close(self) -> None:
        self._store.close()

    def services(self, stretch: Stretch) -> list[str]:
        """It also learns which layouts are in use."""
        found = {
            layout: self._values([layout.during(stretch)], field=layout.service, size=MOST_NAMES)
            for layout in self._layouts
        }
        self._layouts = [layout for layout, names in found.items() if names]
        return sorted({name for names in found.values() for name in names})

    def traces(self, services: list[str], stretch: Stretch, each: int) -> list[Span]:
        spans = []
        for layout in self._layouts:
            # Trace ids are random, so the lowest of them are a fair sample.
            ids = self._values(
                [layout.during(stretch), {"terms": {layout.service: services}}],
                field=layout.trace_id,
                size=each * len(services),
                order={"_key": "asc"},
                execution_hint="map",  # so that no table of every id in the index is built
            )
            spans += self._whole(layout, ids, stretch) if ids else []
        return spans

    def _values(self, filters: list[Json], **terms: object) -> list[str]:
        body = {"size": 0, "query": {"bool": {"filter": filters}}, "aggs": {"of": {"terms": terms}}}
        reply = self._store.search(body)
        buckets = reply.get("aggregations", {}).get("of", {}).get("buckets", ())
        return [bucket["key"] for bucket in buckets]

    def _whole(self, layout: Layout, ids: list[str], stretch: Stretch) -> list[Span]:
        around = Stretch(stretch.start - LONGEST_TRACE, stretch.end + LONGEST_TRACE)
        query = {"bool": {"filter": [layout.during(around), {"terms": {layout.trace_id: ids}}]}}
        order = [{layout.trace_id: {"unmapped_type": "keyword"}}]
        reply = self._store.search({"size": MOST_HITS, "query": query, "sort": order})
        with of_known_shape(self._settings.url, "spans of a known shape"):
            spans = [_span(layout, hit["_source"], hit["_index"]) for hit in reply["hits"]["hits"]]
        if len(spans) < MOST_HITS:
            return spans
        return [span for span in spans if span.trace_id != spans[-1].trace_id]  # it may be cut


def _span(layout: Layout, record: Json, index: str) -> Span:
    if layout is JAEGER:
        return from_jaeger(record, record["process"], index)
    return from_data_prepper(record, index)
