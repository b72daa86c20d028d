"""Logs stored in OpenSearch."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rca.sources.source import Check, Flag, LiveSource

if TYPE_CHECKING:
    from rca.catalog import Catalog
    from rca.settings.sources import SourcesSettings
    from rca.sources.attempt import Attempt
    from rca.sources.request import ReadRequest
    from rca.state.raw import Raw


class OpenSearchSource(LiveSource):
    name, title = "opensearch", "OpenSearch"
    flags = (
        Flag("--opensearch-url", "url", "URL", "read logs here"),
        Flag(
            "--opensearch-index",
            "index",
            "PATTERN",
            "the indices that hold the logs (default: all)",
            names_a_server=False,
        ),
    )
    without_it = "Stored logs: no OpenSearch is configured (--opensearch-url)"

    def read(self, request: ReadRequest, attempt: Attempt) -> Raw:
        from rca.sources.opensearch.logs import read_logs

        return read_logs(request, attempt)

    def checks(self, settings: SourcesSettings, catalog: Catalog) -> dict[str, Check]:
        from rca.sources.opensearch import health

        return {
            self.title: lambda: health.server(settings),
            "Log fields": lambda: health.log_fields(settings),
        }
