"""Spans to evidence."""

from collections.abc import Iterable

from rca.catalog import Catalog
from rca.detect.naming import Names
from rca.state import Evidence
from rca.state.raw import LogLine, Span


class Traces:
    def __init__(self, spans: list[Span], names: Names) -> None:
        self.spans = spans
        self.names = names

    def joining(self, lines: Iterable[LogLine]) -> Iterable[LogLine]:
        """Pass the lines on unchanged, noting those that name a trace."""
        return lines


def judge_spans(traces: Traces, catalog: Catalog, now: float) -> list[Evidence]:
    return []
