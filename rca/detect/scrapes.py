"""What failed scrapes say about a host and its MinIO process.

One failed scrape names no culprit: in a partition, scrapes of healthy hosts time out too. So these
signals need every target of the host, or of the process, to be down.
"""

from collections import defaultdict
from collections.abc import Iterator

from rca.catalog import Catalog, Reading
from rca.detect.naming import scrape_target
from rca.detect.series import judge_traces
from rca.detect.traces import Metrics
from rca.sources.raw import Series
from rca.state import Evidence


def scrape_signals(metrics: Metrics, catalog: Catalog, now: float) -> Iterator[Evidence]:
    serves: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
    for name, series in metrics.by_name.items():
        if name.startswith(("minio_", "node_")):
            serves[name.partition("_")[0]].update(scrape_target(one.labels) for one in series)
    # A target that was down throughout has no series of its own, but its job's others have.
    jobs = {family: {job for job, _ in targets} for family, targets in serves.items()}

    def answering(*families: str) -> list[Series]:
        wanted = {job for family in families for job in jobs.get(family, ())}
        return [s for s in metrics.by_name.get("up", ()) if s.labels.get("job", "") in wanted]

    def host(series: Series) -> str:
        return metrics.names.of_series(series.labels, "node").key

    # Where MinIO is the only target, its silence says nothing of the host.
    exporting = set(map(host, answering("node")))
    checks = {
        "minio_unscraped": answering("minio"),
        "host_unscraped": [s for s in answering("minio", "node") if host(s) in exporting],
    }
    for signal, series in checks.items():
        traces = Metrics(series, metrics.names).traces(Reading(metric="up"), "node")
        # A target that Prometheus has since dropped, such as a retired host, is not down now.
        last = max((t.times[-1] for t in traces), default=0)
        traces = [t._replace(exporter=(t.times[0], last)) for t in traces]
        yield from judge_traces(traces, catalog.signals[signal], "up", now)
