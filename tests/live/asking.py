"""Asking one reader directly, with no workflow."""

from datetime import UTC, datetime

from rca.catalog import load_catalog
from rca.settings.sources import SourcesSettings
from rca.sources import reading
from rca.sources.attempt import Attempt
from rca.sources.extent import Extent
from rca.sources.request import ReadRequest
from rca.state import Incident, Target
from rca.state.raw import Scope

NOW = 1_750_000_000


def request(sources, reach=None, probes=(), catalog=None, at=NOW, **target):
    scope = Scope(
        incident=Incident(timestamp=datetime.fromtimestamp(at, UTC)),
        target=Target(**target),
        probes=list(probes),
    )
    settings = SourcesSettings(**{"minutes_after": 0} | sources)
    return ReadRequest(settings, catalog or load_catalog(), scope, reach or Extent.of(scope.target))


def read(source, asked):
    return reading.read(asked, Attempt(source, 120))


def status(raw):
    (source,) = raw.coverage.sources
    return source.status, source.detail
