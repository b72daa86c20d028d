"""What still works but is running out: space, inodes, BPF maps, wear, quotas and spare drives."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from rca.catalog import Catalog
from rca.detect.metrics.curves import Curve, Metrics
from rca.detect.naming import Names
from rca.kube import fields
from rca.kube.cluster import items_of
from rca.state import CLUSTER, Entity, Evidence
from rca.state.raw import Objects, Raw
from rca.state.scan import Risk
from rca.units import quantity

NONE_LEFT = 0.01
PARTS = 4  # of a series, each of which must have less left than the one before


class _Stock(NamedTuple):
    kind: str
    signal: str  # whose readings measure it, as a ratio
    counts_what_is_left: bool
    sentence: str


_STOCKS = (
    _Stock("space", "filesystem_full", True, "Drive {entity} has {left} of its space left."),
    _Stock("space", "volume_space", True, "Volume {entity} has {left} of its space left."),
    _Stock("inodes", "inodes_exhausted", True, "Drive {entity} has {left} of its inodes left."),
    _Stock("inodes", "volume_inodes", True, "Volume {entity} has {left} of its inodes left."),
    _Stock("bpf_map", "bpf_map_full", False, "BPF map {map_name} on {entity} has {left} left."),
    _Stock("wear", "drive_worn", False, "Drive {entity} has {left} of its rated endurance left."),
)


def forecast(raw: Raw, items: list[Evidence], names: Names, catalog: Catalog) -> list[Risk]:
    """The most pressing first. `items` is the evidence already drawn from `raw`."""
    never = datetime.max.replace(tzinfo=UTC)
    failing = {item.subject for item in items if catalog.alarming(item)}
    stocks = list(_stocks(Metrics(raw.series, names), failing, catalog))
    stocks.sort(key=lambda risk: risk.due or never)
    return [*_erasure_sets(items), *stocks, *_quotas(raw.objects, catalog)]


def _stocks(metrics: Metrics, failing: set[str], catalog: Catalog) -> Iterator[Risk]:
    limits = catalog.thresholds
    for stock in _STOCKS:
        signal = catalog.signals[stock.signal]
        curves: dict[tuple[str, ...], Curve] = {}
        for reading in signal.metrics:  # alternatives: the first that has an entity speaks for it
            for curve in metrics.traces(reading, signal.entity):
                curves.setdefault((curve.entity.key, *curve.facts.values()), curve)
        for curve in curves.values():
            left = curve.values if stock.counts_what_is_left else [1 - v for v in curve.values]
            lasts = _seconds_left(curve.times, left, limits["trend_needs"])
            soon = lasts is not None and lasts <= limits["runs_out_within"]
            if not soon and left[-1] > limits["little_left"]:
                continue
            if left[-1] < NONE_LEFT and curve.entity.key in failing:
                continue  # it is listed as a fault
            share = quantity(max(left[-1], 0), "ratio")
            said = stock.sentence.format(entity=curve.entity.label, left=share, **curve.facts)
            due = datetime.fromtimestamp(curve.times[-1] + lasts, UTC) if lasts and soon else None
            yield Risk(
                description=said, kind=stock.kind, entity=curve.entity, due=due, origin=curve.origin
            )


def _seconds_left(times: list[float], left: list[float], least_span: float) -> float | None:
    """None unless it fell all the way: one large file is a step, and does not go on for ever."""
    size = len(times) // PARTS
    if not size or times[-1] - times[0] < least_span or left[-1] <= 0:
        return None
    starts = range(len(times) - PARTS * size, len(times), size)
    points = [(median(times[n : n + size]), median(left[n : n + size])) for n in starts]
    rates = [(before - after) / (end - start) for (start, before), (end, after) in pairwise(points)]
    return left[-1] / median(rates) if min(rates) > 0 else None


def _erasure_sets(items: list[Evidence]) -> Iterator[Risk]:
    for item in items:
        if item.signal == "erasure_set" and "write_quorum" in item.facts:
            online, size = int(float(item.value or 0)), int(item.facts["drives"])
            if online == int(item.facts["write_quorum"]) < size:
                yield Risk(
                    description=f"Erasure {item.entity} has {online} of {size} drives online; "
                    "with one fewer it cannot write.",
                    kind="erasure_set",
                    entity=CLUSTER,
                    origin=item.origin,
                )


def _quotas(objects: Objects, catalog: Catalog) -> Iterator[Risk]:
    for quota in items_of(objects, "resourcequotas"):
        used, name = quota.table("status.used"), quota.text("metadata.name")
        entity = Entity(kind="namespace", name=quota.text("metadata.namespace"))
        for resource, hard in sorted(quota.table("status.hard").items()):
            most, taken = fields.quantity(hard), fields.quantity(used.get(resource, ""))
            if most and taken >= most * (1 - catalog.thresholds["little_left"]):
                yield Risk(
                    description=f"Namespace {entity.name} uses {used[resource]} of the {hard} "
                    f"{resource} that its quota {name} allows.",
                    kind="quota",
                    entity=entity,
                    origin=f"resourcequota {entity.name}/{name}",
                )
