"""A disk that is busy and completes no writes is not stalled if it is busy reading."""

from rca.catalog import Catalog
from rca.detect.metrics.anomaly import level
from rca.detect.metrics.curves import Metrics
from rca.state import Evidence

READING = 20  # reads a second; a spinning disk that does nothing but seek completes more


def without_busy_readers(
    items: list[Evidence], metrics: Metrics, catalog: Catalog, now: float
) -> list[Evidence]:
    stalled = {item.subject for item in items if item.signal == "disk_stalled" and item.abnormal}
    if not stalled:
        return items
    readers = stalled & {
        trace.entity.key
        for reading in catalog.signals["disk_reads"].metrics
        for trace in metrics.traces(reading, "drive")
        if level(trace, now) >= READING
    }
    return [item for item in items if item.signal != "disk_stalled" or item.subject not in readers]
