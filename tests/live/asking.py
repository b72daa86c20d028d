"""Asking one reader directly, with no workflow."""

from datetime import UTC, datetime

from rca.catalog import load_catalog
from rca.settings.sources import SourcesSettings
from rca.sources.live import readers
from rca.sources.live.reach import Reach
from rca.sources.live.request import Request
from rca.sources.live.visit import Visit
from rca.sources.raw import Scope
from rca.state import Incident, Target

NOW = 1_750_000_000


def request(sources, reach=None, probes=(), catalog=None, at=NOW, **target):
    scope = Scope(
        incident=Incident(timestamp=datetime.fromtimestamp(at, UTC)),
        target=Target(**target),
        probes=list(probes),
    )
    settings = SourcesSettings(**{"minutes_after": 0} | sources)
    return Request(settings, catalog or load_catalog(), scope, reach or Reach.of(scope.target))


def read(source, asked):
    return readers.read(asked, Visit(source, 120))


def status(raw):
    (source,) = raw.coverage.sources
    return source.status, source.detail
