"""Traces, from Jaeger's API or from the span indices that Jaeger and Data Prepper write."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rca.sources.source import Check, Flag, LiveSource

if TYPE_CHECKING:
    from rca.catalog import Catalog
    from rca.settings.sources import SourcesSettings
    from rca.sources.attempt import Attempt
    from rca.sources.jaeger.sampling import TraceStore
    from rca.sources.request import ReadRequest
    from rca.state.raw import Raw


class JaegerSource(LiveSource):
    name, title = "jaeger", "Jaeger"
    flags: tuple[Flag, ...] = (Flag("--jaeger-url", "url", "URL", "read traces here"),)

    def store(self, settings: SourcesSettings, attempt: Attempt) -> TraceStore:
        from rca.sources.jaeger.api import JaegerApi

        return JaegerApi(settings.jaeger, attempt)

    def read(self, request: ReadRequest, attempt: Attempt) -> Raw:
        from rca.sources.jaeger.sampling import read_traces

        return read_traces(self.store(request.settings, attempt), request, attempt)

    def checks(self, settings: SourcesSettings, catalog: Catalog) -> dict[str, Check]:
        from rca.sources.attempt import CHECK_SECONDS, Attempt
        from rca.sources.jaeger.sampling import health

        return {self.title: lambda: health(self.store(settings, Attempt(self.name, CHECK_SECONDS)))}


class SpanIndexSource(JaegerSource):
    name, title = "spans", "Span indices"
    flags = (
        Flag("--spans-url", "url", "URL", "read traces from the span indices of this OpenSearch"),
        Flag(
            "--spans-index",
            "index",
            "PATTERN",
            "the indices that hold the spans (default: Jaeger's and Data Prepper's)",
            names_a_server=False,
        ),
    )

    def store(self, settings: SourcesSettings, attempt: Attempt) -> TraceStore:
        from rca.sources.jaeger.indices import SpanIndices

        return SpanIndices(settings.spans, attempt)
