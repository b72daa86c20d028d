"""A reading from before an exporter fell silent says nothing of its health since."""

from datetime import UTC, datetime

from rca.kube.graph import Graph
from rca.state import Evidence
from rca.state.topology import kind_of

SILENCES = ("host_unscraped", "minio_unscraped", "drive_unreported", "filesystem_vanished")


def without_outdated(items: list[Evidence], graph: Graph) -> tuple[list[Evidence], list[str]]:
    """The items without such readings, and what is left unchecked for want of newer ones."""
    since: dict[str, datetime] = {}
    for item in items:
        if item.abnormal and item.signal in SILENCES and item.timestamp:
            since[item.subject] = max(item.timestamp, since.get(item.subject, item.timestamp))
    kept, unchecked = [], {}
    for item in items:
        # The timestamp of a healthy series is that of its last sample.
        last = item.timestamp if item.series and item.standing == "normal" else None
        places = (item.subject, *graph.holders(item.subject))
        host = next((key for key in places if last and key in since and last <= since[key]), None)
        if not host:
            kept.append(item)
        elif kind_of(host) == "node":  # a drive that is gone is listed as affected
            unchecked[graph.entities[host].name] = since[host].astimezone(UTC)
    return kept, [
        f"{name} and what is on it, since it stopped answering scrapes at {time:%H:%M:%S} UTC"
        for name, time in sorted(unchecked.items())
    ]
