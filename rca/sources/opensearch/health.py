"""What `rca doctor` says of the log store."""

from contextlib import closing
from datetime import UTC, datetime

from rca.connection import SourceError
from rca.settings.sources import SourcesSettings
from rca.sources.attempt import CHECK_SECONDS, Attempt, some
from rca.sources.extent import window_around
from rca.sources.opensearch.api import LogStore


def server(settings: SourcesSettings) -> str:
    attempt = Attempt("opensearch", CHECK_SECONDS)
    with closing(LogStore(settings.opensearch, attempt)) as store:
        shards = store.search({"size": 0}).get("_shards", {}).get("total", 0)
    attempt.raise_gaps()
    return f"{settings.opensearch.url} has {shards} shard(s) in {settings.opensearch.index}"


def log_fields(settings: SourcesSettings) -> str:
    attempt, start = Attempt("opensearch", CHECK_SECONDS), window_around(None, settings).start
    lines, newest = [], datetime.fromtimestamp(0, UTC)
    with closing(LogStore(settings.opensearch, attempt)) as store:
        for layout, indices in store.layouts().items():
            if not layout.searchable:
                raise SourceError(f"{layout}: map {layout.texts[0]} as text, to search it by word")
            last = {"last": {"max": {"field": layout.time}}}
            reply = store.search({"size": 0, "query": {"terms": {"_index": indices}}, "aggs": last})
            seconds = (reply["aggregations"]["last"]["value"] or 0) / 1000
            newest = max(newest, datetime.fromtimestamp(seconds, UTC))
            writer = layout.pod or layout.node
            fields = (layout.time, *layout.texts, *([writer.path] if writer else []))
            lines.append(f"{layout} in {some(indices, most=1)} ({', '.join(fields)})")
    if newest < start:
        raise SourceError(
            f"the newest line is from {newest:%F %T} UTC; check the shipper and the index"
        )
    return "; ".join(lines)
