"""Series from Prometheus: raw samples if they are few, and otherwise reduced by the server."""

import re
from collections import defaultdict
from contextlib import closing
from math import ceil

from rca.sources.attempt import Attempt
from rca.sources.files.snapshot_metrics import finite_samples
from rca.sources.prometheus.api import Prometheus
from rca.sources.prometheus.clusters import keep_to_own_cluster
from rca.sources.prometheus.metric_plan import EVERYWHERE, Fetch, Planner
from rca.sources.prometheus.promql import Need, one_of, selector
from rca.sources.request import ReadRequest
from rca.state.raw import RATE_SUFFIX, Raw, Series

MOST_RAW_SAMPLES = 200_000  # in all
MOST_SAMPLES = 30_000  # of one reduced metric, as far as the fewest points allow
FEWEST_POINTS, MOST_POINTS = 60, 240  # of a reduced series: far below the limit of 11,000
USUAL_INTERVAL = 60  # seconds, for series that no `up` describes

# Seconds between each job's scrapes. A short range is right sooner after a target first appears.
_INTERVALS = (
    "60 / (max by (job) (count_over_time({up}[1m])) >= 4)"
    " or 300 / max by (job) (count_over_time({up}[5m]))"
)


def read_metrics(request: ReadRequest, attempt: Attempt) -> Raw:
    if request.probing and not any(signal.metrics for signal in request.signals):
        return Raw(attempt.source)
    with closing(Prometheus(request.settings.prometheus, attempt, request.window)) as server:
        stated = request.scope.environment.cluster
        keep_to_own_cluster(server, request.moment, stated, request.extent.hosts)
        planner = Planner(server, attempt, request)
        plan = planner.plan()
        reader = _Reader(server, request, plan)
        fetched = attempt.each(reader.read, plan)
        if attempt.errors and not fetched:
            raise attempt.errors[0]
        targets = [*_targets(fetched, planner.in_namespaces), *planner.watched_targets()]
        ups = attempt.each(reader.read, targets)
    distinct_ups = {tuple(sorted(up.labels.items())): up for _, found in ups for up in found}
    # Detection takes its grid from the first series, so the finest go first.
    fetched.sort(key=lambda pair: reader.step(pair[0]))
    series = [one for _, found in fetched for one in found] + list(distinct_ups.values())
    if not series and not request.probing:
        attempt.gap("it has no series for the target in this window")
    return Raw(attempt.source, series=series)


def _targets(fetched: list[tuple[Fetch, list[Series]]], in_namespaces: list[str]) -> list[Fetch]:
    """`up` for the jobs that gave series, which tells a vanished series from a dead exporter."""
    jobs: defaultdict[str, set[str]] = defaultdict(set)
    for fetch, series in fetched:
        jobs[fetch.scope].update(one.labels["job"] for one in series if "job" in one.labels)
    # A target that was down throughout gave no series.
    whole = in_namespaces or ([] if fetched else [EVERYWHERE])
    return [Fetch(Need("up"), scope, 0, frozenset(jobs.pop(scope, ()))) for scope in whole] + [
        Fetch(Need("up", matchers=(one_of("job", sorted(names)),)), scope, 0, frozenset(names))
        for scope, names in jobs.items()
        if names
    ]


class _Reader:
    def __init__(self, server: Prometheus, request: ReadRequest, plan: list[Fetch]) -> None:
        self._server, self._end = server, request.window.end
        self._span = ceil((self._end - request.window.start).total_seconds())
        self._sizes = {fetch.need.metric: fetch.series for fetch in plan}
        up = selector("up", server.within())
        self._intervals = self._by_job(request, _INTERVALS.format(up=up))
        points = self._by_job(request, f"max by (job) (count_over_time({up}[{self._span}s]))")
        lengths = [
            max(
                (points[job] for job in f.jobs & points.keys()), default=self._span / USUAL_INTERVAL
            )
            for f in plan
        ]
        samples = sum(fetch.series * length for fetch, length in zip(plan, lengths, strict=True))
        # All in one form, so that a metric and its divisor have their points at the same times.
        self._raw = samples <= MOST_RAW_SAMPLES and max(lengths, default=0) <= 2 * MOST_POINTS

    def read(self, fetch: Fetch) -> list[Series]:
        need, scope = fetch.need, self._server.within(fetch.scope)
        if self._raw:
            name, query = need.metric, f"{need.selector(scope)}[{self._span}s]"
            result = self._server.at(self._end, query)
        else:
            name = need.metric + RATE_SUFFIX if need.rate else need.metric
            query = need.reduced(scope, self.step(fetch), self._interval(fetch))
            result = self._server.over_window(query, self.step(fetch))
        origin = _brief(query)
        series = []
        for row in result:
            row["metric"].pop("__name__", None)
            times, values = finite_samples(row.get("values"))
            if times:
                series.append(Series(name, row["metric"], times, values, origin))
        return series

    def step(self, fetch: Fetch) -> int:
        """A whole number of scrapes, so that each point is a new sample."""
        size = max(self._sizes.get(metric, 0) for metric in (fetch.need.metric, *fetch.need.per))
        points = min(max(MOST_SAMPLES // max(size, 1), FEWEST_POINTS), MOST_POINTS)
        interval = self._interval(fetch)
        return interval * ceil(self._span / points / interval)

    def _interval(self, fetch: Fetch) -> int:
        # A metric that first appears after the incident's moment was counted in no job.
        jobs = fetch.jobs or self._intervals.keys()
        known = (self._intervals[job] for job in jobs & self._intervals.keys())
        return max(round(max(known, default=USUAL_INTERVAL)), 1)

    def _by_job(self, request: ReadRequest, query: str) -> dict[str, float]:
        rows = self._server.at(request.moment, query)
        return {row["metric"].get("job", ""): float(row["value"][1]) for row in rows}


def _brief(query: str) -> str:
    """The query as evidence cites it: it still runs, but without long lists of names."""
    return re.sub(r'(node|instance|pod|job)=~"(?:[^"\\]|\\.){80,}"', r'\1!=""', query)
