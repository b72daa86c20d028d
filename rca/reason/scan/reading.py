"""A scan from start to end, for the command and for any other way in."""

from datetime import UTC, datetime
from pathlib import Path

from rca.catalog import load_catalog
from rca.reason.scan import scan
from rca.settings import Settings
from rca.sources.files.reading import open_source, read_together
from rca.state import Incident
from rca.state.raw import Scope
from rca.state.scan import Scan


def scan_capture(paths: list[Path], namespaces: list[str], settings: Settings) -> Scan:
    """As of the end of its data. An incident in it gives only its evidence and its environment."""
    catalog, document = load_catalog(*settings.catalog), read_together(paths, settings.timezone)
    scope = Scope(
        incident=Incident(id=f"scan-{document.incident.id}"), environment=document.environment
    )
    raw = open_source(paths[0], document, catalog=catalog).collect(scope)
    return scan(raw, scope, namespaces, catalog, settings)


def scan_cluster(namespaces: list[str], settings: Settings) -> Scan:
    from rca.sources.whole_cluster import read_cluster

    catalog, began = load_catalog(*settings.catalog), datetime.now(UTC)
    raw = read_cluster(settings.sources, catalog, namespaces)
    return scan(raw, Scope(incident=Incident(timestamp=began)), namespaces, catalog, settings)
