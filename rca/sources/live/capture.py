"""Everything that a live investigation would read, its probes included, with no workflow."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from rca.catalog import Catalog
from rca.inputs import Document
from rca.settings.sources import SourcesSettings
from rca.sources.live import readers
from rca.sources.live.connection import SourceError
from rca.sources.live.reach import Reach
from rca.sources.live.request import Request
from rca.sources.live.visit import Visit
from rca.sources.raw import Raw, Scope
from rca.state import Coverage, SourceCoverage

SECONDS = 50  # for each source


def capture(document: Document, settings: SourcesSettings, catalog: Catalog) -> list[Raw]:
    scope = Scope(
        incident=document.incident, environment=document.environment, target=document.target
    )
    request = Request(settings, catalog, scope, Reach.of(scope.target), on_demand=True)
    document.incident.timestamp = request.moment  # so that a replay judges the same moment
    with suppress(SourceError):  # the read of the same API, below, reports it
        request = replace(request, reach=readers.walk(request, Visit("kubernetes", SECONDS / 4))[0])

    def read(source: str) -> Raw:
        try:
            return readers.read(request, Visit(source, SECONDS))
        except SourceError as error:
            failed = SourceCoverage(name=source, status="failed", detail=str(error))
            return Raw(source, coverage=Coverage(sources=[failed]))

    with ThreadPoolExecutor() as pool:
        parts = list(pool.map(read, ("kubernetes", "prometheus", "opensearch")))
    if not parts[-1].logs and request.reach.walked:
        parts.append(read("pod logs"))
    return parts
