"""Spans as OTLP JSON."""

import json
from io import BytesIO

import pytest

from rca.errors import InputError
from rca.sources.files.otlp import read_spans, written
from rca.state.raw import Process
from testbed.traced import Fault, requests


def pairs(**values):
    return [{"key": key, "value": {"stringValue": value}} for key, value in values.items()]


def request(**span):
    times = {"startTimeUnixNano": "1800000000000000000", "endTimeUnixNano": 1800000000250000000}
    spans = [{"traceId": "AB" * 16, "spanId": "CD" * 8, "name": "GET", **times, **span}]
    resource = {"attributes": pairs(**{"service.name": "web", "k8s.namespace.name": "site"})}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}


def read(text):
    return read_spans(BytesIO(text.encode()), "spans.jsonl", "here")


LINE = json.dumps(request())


@pytest.mark.parametrize(
    "text", [LINE, f"\ufeff{LINE}\r\n\r\n", f"{{}}\n{LINE}\n", json.dumps(request(), indent=2)]
)
def test_a_span_is_read_however_the_file_was_saved(text):
    (span,), missing = read(text)
    assert (span.trace_id, span.process) == ("ab" * 16, Process("web", "site", origin="here"))
    assert (span.end - span.start, missing) == (pytest.approx(0.25), [])


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"status": {"code": 2, "message": "no route"}}, "no route"),
        ({"status": {"code": "STATUS_CODE_ERROR"}}, "no reason given"),
        ({"status": {"code": 2}, "events": [{"attributes": pairs(message="boom")}]}, "boom"),
        ({"attributes": [{"key": "http.status_code", "value": {"intValue": "503"}}]}, "HTTP 503"),
        ({"status": {"code": 2}, "attributes": pairs(**{"http.status_code": "404"})}, ""),
        ({"status": {"code": 1}}, ""),
    ],
)
def test_why_a_span_failed(fields, error):
    assert read(json.dumps(request(**fields)))[0][0].error == error


def test_a_file_copied_in_mid_line_keeps_its_whole_lines():
    spans, missing = read(f"{LINE}\n{LINE[:40]}")
    assert (len(spans), missing) == (1, ["the last line of here is cut short"])


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("{oops", "line 2: not valid JSON"),
        ('{"data": []}', "line 2: not OTLP JSON spans: resourceSpans is missing"),
        (LINE.replace("spanId", "id"), "line 2: not OTLP JSON spans: spanId is missing"),
    ],
)
def test_a_bad_line_is_named(line, said):
    with pytest.raises(InputError, match=said):
        read(f"{LINE}\n{line}\n{LINE}\n")


def test_what_is_written_is_read_back():
    spans = requests(0, 5, 10, Fault(error={"mail": "boom"}))
    again, _ = read_spans(BytesIO(b"".join(written(spans))), "spans.jsonl", "")
    assert [span[:5] + span[7:] for span in sorted(again)] == [s[:5] + s[7:] for s in sorted(spans)]
