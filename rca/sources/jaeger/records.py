"""Spans as Jaeger and Data Prepper store them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from rca.connection import SourceError
from rca.sources.spans import KINDS, error_of, peer_of, process_of
from rca.state.raw import Span

Json = dict[str, Any]


@contextmanager
def of_known_shape(url: str, what: str) -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError):
        raise SourceError(f"{url} did not answer with {what}; check the address") from None


def from_jaeger(record: Json, process: Json, origin: str) -> Span:
    tags, trace_id = _tags(record), record["traceID"]
    references = [one for one in record.get("references") or () if one["traceID"] == trace_id]
    parent: Json = min(references, key=lambda one: one["refType"] != "CHILD_OF", default={})
    # A caller does not wait for a span that only follows from its own.
    queued = parent.get("refType") == "FOLLOWS_FROM"
    kind = "consumer" if queued else _kind(tags.get("span.kind", ""))
    if failed := tags.get("error") in (True, "true"):
        for log in record.get("logs") or ():
            tags |= {field["key"]: field["value"] for field in log["fields"]}
    start = record["startTime"] / 1e6
    return Span(
        trace_id.zfill(32),
        record["spanID"].zfill(16),
        parent["spanID"].zfill(16) if parent else "",
        process_of(process["serviceName"], tags | _tags(process), origin),
        record["operationName"],
        start,
        start + record["duration"] / 1e6,
        kind,
        error_of(failed, "", tags),
        peer_of(kind, tags),
    )


def _tags(record: Json) -> Json:
    """An index may also hold them as fields, with `@` for each dot."""
    listed = {tag["key"]: tag["value"] for tag in record.get("tags") or ()}
    return listed | dict(_flat(record.get("tag") or {}))


def from_data_prepper(record: Json, origin: str) -> Span:
    fields = dict(_flat(record))
    attributes = _under(fields, "span.attributes.") | _under(fields, "attributes.")
    if failed := fields.get("status.code") == 2:
        for event in record.get("events") or ():
            attributes |= dict(_flat(event.get("attributes") or {}))
    kind = _kind(record.get("kind") or "")
    start = datetime.fromisoformat(record["startTime"]).timestamp()
    return Span(
        record["traceId"],
        record["spanId"],
        record.get("parentSpanId") or "",
        process_of(record["serviceName"], _under(fields, "resource.attributes."), origin),
        record["name"],
        start,
        start + record["durationInNanos"] / 1e9,
        kind,
        error_of(failed, fields.get("status.message") or "", attributes),
        peer_of(kind, attributes),
    )


def _kind(said: str) -> str:
    kind = said.removeprefix("SPAN_KIND_").lower()
    return kind if kind in KINDS else ""


def _flat(record: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key.replace("@", "."), value


def _under(fields: Json, prefix: str) -> Json:
    return {key.removeprefix(prefix): v for key, v in fields.items() if key.startswith(prefix)}
