"""One look at the live sources, for a recheck."""

from datetime import UTC, datetime

from temporalio import activity

from rca.catalog import Catalog
from rca.detect.signs import measure
from rca.reason.recheck import compare
from rca.settings import Settings
from rca.sources.capture import capture
from rca.state.document import Document
from rca.state.recheck import MEASURE, Recheck, RecheckRequest


class Rechecks:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._sources, self._catalog = settings.sources, catalog

    @activity.defn(name=MEASURE)
    def measure(self, request: RecheckRequest) -> Recheck:
        now = datetime.now(UTC)
        incident = request.incident.model_copy(update={"timestamp": now})
        present = Document(
            incident=incident, environment=request.environment, target=request.target
        )
        parts = capture(present, self._sources, self._catalog)
        return compare(request, measure(parts, request, now, self._catalog))
