"""Prometheus, and the servers that speak its API."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rca.sources.source import Check, Flag, LiveSource

if TYPE_CHECKING:
    from rca.catalog import Catalog
    from rca.settings.sources import SourcesSettings
    from rca.sources.attempt import Attempt
    from rca.sources.request import ReadRequest
    from rca.state.raw import Raw


class PrometheusSource(LiveSource):
    name, title = "prometheus", "Prometheus"
    flags = (Flag("--prometheus-url", "url", "URL", "read metrics here"),)
    without_it = "Metrics: no Prometheus is configured (--prometheus-url)"

    def read(self, request: ReadRequest, attempt: Attempt) -> Raw:
        from rca.sources.prometheus.metrics import read_metrics

        return read_metrics(request, attempt)

    def checks(self, settings: SourcesSettings, catalog: Catalog) -> dict[str, Check]:
        from rca.sources.prometheus import health

        return {self.title: lambda: health.metrics(settings, catalog)}
