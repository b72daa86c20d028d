"""Spans as OTLP JSON, one export request a line, as the Collector's file exporter writes them."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import attrgetter
from typing import IO, Any

import orjson

from rca.errors import InputError
from rca.parsing import MAX_DUMPED_BYTES, parse_dumped
from rca.sources.spans import KINDS, OF_ANY_SPAN, error_of, peer_of, process_of
from rca.state.raw import Process, Span

MOST_SPANS = 1_000_000  # of one file

_KIND_OF = dict(enumerate(KINDS)) | {f"SPAN_KIND_{kind.upper()}": kind for kind in KINDS}
_ERROR = (2, "STATUS_CODE_ERROR")


def read_spans(content: IO[bytes], name: str, origin: str) -> tuple[list[Span], list[str]]:
    """The spans, and what is missing from them."""
    spans: list[Span] = []
    processes: dict[bytes, Process] = {}
    for number, line in enumerate(content, 1):
        if line.isspace():
            continue
        try:
            request = orjson.loads(line.removeprefix(BOM_UTF8))
        except orjson.JSONDecodeError as error:
            if spans and not line.endswith(b"\n"):  # copied while the exporter was writing
                return spans, [f"the last line of {origin} is cut short"]
            if spans:
                raise InputError(f"{name}: line {number}: not valid JSON: {error.msg}") from None
            request = parse_dumped(line + content.read(MAX_DUMPED_BYTES), name)  # indented
        try:
            for batch in request["resourceSpans"] if request else ():
                resource = batch.get("resource", {}).get("attributes", ())
                if (key := orjson.dumps(resource)) not in processes:
                    said = _attributes(resource)
                    processes[key] = process_of(str(said.get("service.name", "")), said, origin)
                for scope in batch.get("scopeSpans", ()):
                    spans += _spans(scope.get("spans", ()), processes[key])
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            wrong = f"{error.args[0]} is missing" if isinstance(error, KeyError) else error
            raise InputError(f"{name}: line {number}: not OTLP JSON spans: {wrong}") from None
        if len(spans) > MOST_SPANS:
            raise InputError(f"{name}: more than {MOST_SPANS:,} spans; export a sample of traces")
    return spans, []


def _spans(records: Iterable[dict[str, Any]], process: Process) -> Iterator[Span]:
    for record in records:
        kind, error, peer = _KIND_OF.get(record.get("kind", 0), ""), "", ""
        if "attributes" in record or "status" in record:
            status, pairs = record.get("status", {}), record.get("attributes", ())
            if failed := status.get("code") in _ERROR:
                events = record.get("events", ())
                attributes = _attributes(chain(pairs, *(e.get("attributes", ()) for e in events)))
            else:
                attributes = {
                    pair["key"]: value
                    for pair in pairs
                    if pair["key"] in OF_ANY_SPAN
                    for value in pair["value"].values()
                }
            if failed or attributes:
                error = error_of(failed, status.get("message", ""), attributes)
                peer = peer_of(kind, attributes)
        yield Span(
            record["traceId"].lower(),
            record["spanId"].lower(),
            record.get("parentSpanId", "").lower(),
            process,
            str(record.get("name", "")),
            int(record["startTimeUnixNano"]) / 1e9,
            int(record["endTimeUnixNano"]) / 1e9,
            kind,
            error,
            peer,
        )


def _attributes(pairs: Iterable[dict[str, Any]]) -> dict[str, Any]:
    return {pair["key"]: value for pair in pairs for value in pair.get("value", {}).values()}


def written(spans: Iterable[Span]) -> Iterator[bytes]:
    """The lines of a file that `read_spans` reads back."""
    by_process = attrgetter("process")
    for process, own in groupby(sorted(spans, key=by_process), by_process):
        resource = {
            "service.name": process.service,
            "k8s.namespace.name": process.namespace,
            "k8s.pod.name": process.pod,
            "k8s.node.name": process.node,
        }
        batch = {
            "resource": {"attributes": _pairs(resource)},
            "scopeSpans": [{"spans": [_record(span) for span in own]}],
        }
        yield orjson.dumps({"resourceSpans": [batch]}, option=orjson.OPT_APPEND_NEWLINE)


def _record(span: Span) -> dict[str, Any]:
    return {
        "traceId": span.trace_id,
        "spanId": span.id,
        "parentSpanId": span.parent_id,
        "name": span.name,
        "kind": KINDS.index(span.kind),
        "startTimeUnixNano": str(round(span.start * 1e9)),
        "endTimeUnixNano": str(round(span.end * 1e9)),
        "attributes": _pairs({"peer.service": span.peer}),
        "status": {"code": 2, "message": span.error} if span.error else {},
    }


def _pairs(attributes: dict[str, str]) -> list[dict[str, Any]]:
    return [{"key": k, "value": {"stringValue": v}} for k, v in attributes.items() if v]
