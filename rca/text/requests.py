"""The request that a line of an access log records: its path, its status and how long it took."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

_METHOD = "GET|POST|PUT|DELETE|PATCH|HEAD|OPTIONS"
_HAS_METHOD = re.compile(_METHOD).search  # several times quicker than with a word boundary
# The path opens with a slash: a whole URL is a request that the writer made, not one it served.
_ASKED = re.compile(
    rf"\b(?P<method>{_METHOD}) +\"?(?P<path>/[^\s\"?]*)[^\s\"]*(?: HTTP/[\d.]+)?\"?"
)
_STATUS_AFTER = re.compile(
    r"[\s:,>=(\[-]{1,5}(?:status[=: ]+|responded )?([1-5]\d\d)\b(?![.\d]| ?ms)"
)
# HAProxy puts its timers and the status before the request, and so does Gin.
_STATUS_BEFORE = re.compile(
    r"(?:-?\d+/){4}\+?(?P<ms>\d+) (?P<status>[1-5]\d\d) |\| (?P<piped>[1-5]\d\d) \|"
)
_DURATION = re.compile(r"(?<![\w./])(\d+(?:\.\d+)?) ?(ns|[µu]s|ms|s)\b")
_TRAILING_SECONDS = re.compile(r"[ =](\d+\.\d{3,})$")  # nginx's $request_time
_PER_SECOND = {"ns": 1e9, "us": 1e6, "µs": 1e6, "ms": 1e3, "s": 1.0}

_STATUS_KEYS = (
    *("status", "status_code", "statusCode", "response_code", "http_status", "code"),
    *("http.status_code", "http.resp.status", "DownstreamStatus"),
)
_PATH_KEYS = ("path", "uri", "url", "route", "request_uri", "http.req.path", "RequestPath")
_DURATION_KEY = re.compile(r"(?i)duration|latency|elapsed|took|re(sponse|quest)_?time|^(dur_?)?ms$")
_NESTED = ("req", "res", "request", "response", "http", "httpRequest")
_REQUEST_KEYS = {*_STATUS_KEYS, *_NESTED}  # with none of these, the text has to show the request


class LoggedRequest(NamedTuple):
    path: str
    status: int
    seconds: float | None


def request_in(text: str, fields: Mapping[str, Any]) -> LoggedRequest | None:
    if _REQUEST_KEYS.isdisjoint(fields) and not _HAS_METHOD(text):
        return None
    for key in _NESTED:
        if isinstance(fields.get(key), dict):
            fields = {**fields[key], **fields}
    status = next((s for key in _STATUS_KEYS if (s := str(fields.get(key, ""))).isdecimal()), "")
    path = next((p for key in _PATH_KEYS if (p := str(fields.get(key, ""))).startswith("/")), "")
    seconds = _duration_in(fields) if status else None
    if not (status and path) and (asked := _ASKED.search(text)):
        path = asked["path"]
        if after := _STATUS_AFTER.match(text, asked.end()):
            status = after[1]
        elif before := _STATUS_BEFORE.search(text, 0, asked.start()):
            status = before["status"] or before["piped"]
            seconds = int(before["ms"]) / 1000 if before["ms"] else None
    if (
        not (path or (status and "method" in fields))
        or len(status) != 3
        or status[0] not in "12345"
    ):
        return None
    if seconds is None and (took := _DURATION.search(text)):
        seconds = float(took[1]) / _PER_SECOND[took[2]]
    elif seconds is None and (took := _TRAILING_SECONDS.search(text)):
        seconds = float(took[1])
    return LoggedRequest(path.partition("?")[0], int(status), seconds)


def _duration_in(fields: Mapping[str, Any]) -> float | None:
    for key, value in fields.items():
        if not _DURATION_KEY.search(key):
            continue
        if took := _DURATION.fullmatch(str(value)):
            return float(took[1]) / _PER_SECOND[took[2]]
        if re.fullmatch(r"\d+(\.\d+)?", str(value)):
            # With no unit in the name, only seconds are written to three places or more.
            in_ms = (
                re.search(r"(?i)ms$|milli|^responseTime$", key)
                or len(str(value).partition(".")[2]) < 3
            )
            return float(value) / (1000 if in_ms else 1)
    return None
