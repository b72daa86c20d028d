"""Everything that a live investigation would read, its probes included, with no workflow."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from rca.catalog import Catalog
from rca.connection import SourceError
from rca.settings.sources import SourcesSettings
from rca.sources import reading
from rca.sources.attempt import Attempt
from rca.sources.extent import Extent
from rca.sources.registry import SOURCES
from rca.sources.request import ReadRequest
from rca.state import Coverage, SourceCoverage
from rca.state.document import Document
from rca.state.raw import Raw, Scope

SECONDS = 50  # for each source


def capture(document: Document, settings: SourcesSettings, catalog: Catalog) -> list[Raw]:
    scope = Scope(
        incident=document.incident, environment=document.environment, target=document.target
    )
    request = ReadRequest(settings, catalog, scope, Extent.of(scope.target), on_demand=True)
    document.incident.timestamp = request.moment  # so that a replay judges the same moment
    with suppress(SourceError):  # the read of the same API, below, reports it
        request = replace(
            request, extent=reading.walk(request, Attempt("kubernetes", SECONDS / 4))[0]
        )

    document.environment = request.extent.filling(document.environment)

    def read(source: str) -> Raw:
        try:
            return reading.read(request, Attempt(source, SECONDS))
        except SourceError as error:
            failed = SourceCoverage(name=source, status="failed", detail=str(error))
            return Raw(source, coverage=Coverage(sources=[failed]))

    with ThreadPoolExecutor() as pool:
        first = pool.map(read, (source.name for source in SOURCES if not source.stands_in_for))
    parts = {raw.source: raw for raw in first}
    for source in SOURCES:
        if source.stands_in_for and not parts[source.stands_in_for].logs and request.extent.walked:
            parts[source.name] = read(source.name)
    return list(parts.values())
