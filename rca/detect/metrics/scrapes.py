"""What failed scrapes say about a host and its MinIO process.

One failed scrape names no culprit: in a partition, scrapes of healthy hosts time out too. So these
signals need every target of the host, or of the process, to be down. A target that is a Service,
as the MinIO Operator's is, stands for no one server.
"""

from collections import defaultdict
from collections.abc import Iterator

from rca.catalog import Catalog, Reading
from rca.detect.metrics.curves import Metrics
from rca.detect.metrics.series import judge_traces
from rca.detect.naming import GIVEN_LABEL, host_of
from rca.state import Evidence
from rca.state.raw import Series


def scrape_signals(metrics: Metrics, catalog: Catalog, now: float) -> Iterator[Evidence]:
    # A target that was down throughout has no series of its own, but its job's others have.
    jobs: defaultdict[str, set[str]] = defaultdict(set)
    for name, series in metrics.by_name.items():
        if name.startswith(("minio_", "node_")):
            jobs[name.partition("_")[0]].update(map(_job, series))

    def serves(up: Series, family: str) -> bool:
        name = "" if "job" in up.labels else up.labels.get(GIVEN_LABEL, "")
        is_machine = bool(jobs[family] and metrics.names.graph.find(name, "node"))
        return _job(up) in jobs[family] or is_machine or family in name

    def answering(*families: str) -> list[Series]:
        ups = metrics.by_name.get("up", ())
        return [up for up in ups if any(serves(up, family) for family in families)]

    def host(series: Series) -> str:
        return metrics.names.of_series(series.labels, "node").key

    def is_service(up: Series) -> bool:
        return metrics.names.is_service(up.labels.get("instance", ""))

    def of_service(up: Series) -> Series:
        address = host_of(up.labels["instance"])
        known = metrics.names.graph.find(address, "service")
        name = known.label if known else "/".join(address.split(".")[1::-1])
        return up._replace(labels=up.labels | {GIVEN_LABEL: name})

    # Where MinIO is the only target, its silence says nothing of the host.
    exporting = set(map(host, answering("node")))
    checks = {
        "minio_unscraped": [up for up in answering("minio") if not is_service(up)],
        "minio_service_unscraped": [of_service(up) for up in answering("minio") if is_service(up)],
        "host_unscraped": [s for s in answering("minio", "node") if host(s) in exporting],
    }
    for signal, series in checks.items():
        kind = catalog.signals[signal].entity
        traces = Metrics(series, metrics.names).traces(Reading(metric="up"), kind)
        # A target that Prometheus has since dropped, such as a retired host, is not down now.
        last = max((t.times[-1] for t in traces), default=0)
        traces = [t._replace(exporter=(t.times[0], last)) for t in traces]
        yield from judge_traces(traces, catalog.signals[signal], "up", now)


def _job(series: Series) -> str:
    """A person seldom gives the job, and their `up` may be that of any process."""
    return series.labels.get("job") or series.labels.get(GIVEN_LABEL, "")
