"""Series to evidence."""

from rca.catalog import Catalog
from rca.detect.metrics.curves import Metrics
from rca.detect.metrics.erasure import erasure_sets
from rca.detect.metrics.origins import failure_origins, slowdown_origins
from rca.detect.metrics.scrapes import scrape_signals
from rca.detect.metrics.series import declared_signals
from rca.detect.metrics.stalls import without_busy_readers
from rca.detect.metrics.unfamiliar import unfamiliar_metrics
from rca.detect.naming import Names
from rca.kube.graph import Graph
from rca.state import Evidence
from rca.state.raw import Series

_PASSES = (erasure_sets, declared_signals, scrape_signals, unfamiliar_metrics)


def judge_series(
    series: list[Series], names: Names, catalog: Catalog, now: float
) -> list[Evidence]:
    """What the series of one source show at the time `now`. Each must have a sample."""
    if not series:
        return []
    metrics = Metrics(series, names)
    items = [item for judge in _PASSES for item in judge(metrics, catalog, now)]
    return without_busy_readers(items, metrics, catalog, now)


def locate_origins(items: list[Evidence], graph: Graph, catalog: Catalog) -> list[Evidence]:
    """Further evidence of where a slowdown or failing requests begin, given all the rest."""
    return [*slowdown_origins(items, graph, catalog), *failure_origins(items, graph)]
