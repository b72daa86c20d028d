"""A saved reply of the Prometheus HTTP API."""

from collections.abc import Iterator
from itertools import chain
from math import isfinite
from operator import lt
from typing import Any

import orjson

from rca.errors import InputError
from rca.parsing import parse_dumped
from rca.state.raw import Series

# Between two series, as Prometheus writes them. It cannot be inside a string: its quotes are bare.
_BETWEEN = b']]},{"metric":'


def parse_reply(data: bytes, name: str) -> Any:
    """The reply, parsed a series at a time: all at once, it takes over ten times its size."""
    parts = data.split(_BETWEEN)
    if len(parts) < 3:
        return parse_dumped(data, name)

    def middle() -> Iterator[Any]:
        for part in parts[1:-1]:
            try:
                yield from orjson.loads(b'[{"metric":%b]]}]' % part)
            except orjson.JSONDecodeError:
                parse_dumped(data, name)  # raises, with the place in the whole file
                raise InputError(f"{name}: not a reply of the Prometheus API") from None

    try:
        reply = parse_dumped(parts[0] + _BETWEEN + parts[-1], name)
        first, last = reply["data"]["result"]
    except (InputError, LookupError, TypeError, ValueError):
        return parse_dumped(data, name)
    reply["data"]["result"] = chain([first], middle(), [last])
    return reply


def read_series(reply: Any, name: str, origin: str) -> tuple[list[Series], list[str]]:
    """The series, and what the reply says or shows to be missing from them."""
    if isinstance(reply, dict) and reply.get("status") == "error":
        return [], [f"Prometheus answered with an error: {reply.get('error')}"]
    data = reply.get("data") if isinstance(reply, dict) else None
    if not isinstance(data, dict) or not isinstance(data.get("result"), list | Iterator):
        raise InputError(f"{name}: data.result: missing; not a reply of the Prometheus API")
    warnings = reply.get("warnings")
    gaps = [f"Prometheus warned: {w}" for w in warnings] if isinstance(warnings, list) else []
    found, nameless = [], 0
    for number, result in enumerate(data["result"]):
        try:
            labels = result["metric"]
            "".join(labels.values())  # the quickest check that every label is text
            times, values = finite_samples(
                [result["value"]] if "value" in result else result.get("values")
            )
        except (AttributeError, LookupError, TypeError, ValueError):
            raise InputError(
                f"{name}: data.result[{number}]: expected `metric` with text labels and `values`"
                " with [time, number] pairs"
            ) from None
        if not (metric := labels.pop("__name__", "")):
            nameless += 1
        elif times:
            found.append(Series(metric, labels, times, values, origin))
    if nameless:
        gaps.append(f"{nameless} series have no __name__ and were not read; save raw samples")
    return found, gaps


def finite_samples(pairs: list[Any] | None) -> tuple[list[float], list[float]]:
    """Times and values, in time order, without repeats, NaN and infinities."""
    times = [float(time) for time, _ in pairs or ()]
    values = [float(value) for _, value in pairs or ()]
    if not isfinite(sum(values) + sum(times)) or not all(map(lt, times, times[1:])):
        finite = {t: v for t, v in zip(times, values, strict=True) if isfinite(t + v)}
        times = sorted(finite)
        values = [finite[time] for time in times]
    if times and not 0 <= times[0] <= times[-1] < 1e10:
        raise ValueError("times are Unix seconds")
    return times, values
