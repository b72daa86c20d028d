"""The series of one metric."""

from rca.detect.naming import Names
from rca.lookups.nothing import Nothing
from rca.state import Evidence, SeriesSummary
from rca.state.llm import Lookup
from rca.state.raw import RATE_SUFFIX, Series

MOST_SERIES = 6
MOST_NAMES = 8
POINTS = 24


def readings(lookup: Lookup, series: list[Series], names: Names) -> list[Evidence]:
    """Those that moved most."""
    metric = lookup.name.partition("{")[0]
    named = [one for one in series if one.name.removesuffix(RATE_SUFFIX) == metric and one.times]
    if not named:
        alike = sorted({one.name for one in series if metric.lower() in one.name.lower()})
        hint = f"; there are {', '.join(alike[:MOST_NAMES])}" if alike else ""
        raise Nothing(f"no such series was found{hint}")
    chosen = [
        one
        for one in named
        if one.labels.get("namespace", lookup.namespace) == lookup.namespace or not lookup.namespace
        if not lookup.phrase or any(lookup.phrase in value for value in one.labels.values())
    ]
    if not chosen:
        raise Nothing(f"none of its {len(named):,} series has such a label")
    chosen.sort(key=lambda one: min(one.values) - max(one.values))
    return [_item(one, _telling_labels(named), names) for one in chosen[:MOST_SERIES]]


def _telling_labels(series: list[Series]) -> set[str]:
    first = series[0].labels
    return {
        name for one in series for name, value in one.labels.items() if first.get(name) != value
    }


def _item(one: Series, telling: set[str], names: Names) -> Evidence:
    entity = names.of_series(one.labels, "pod")
    labels = ", ".join(f"{name}={value}" for name, value in one.labels.items() if name in telling)
    last = len(one.values) - 1
    extremes = {one.values.index(max(one.values)), one.values.index(min(one.values))}
    places = sorted({round(n * last / POINTS) for n in range(POINTS + 1)} | extremes)
    return Evidence(
        type="metric",
        entity=entity.label,
        subject=entity.key,
        name=f"{one.name}{{{labels}}}" if labels else one.name,
        value=one.values[-1],
        summary=f"{one.name} on {entity.label}.",
        series=SeriesSummary(trace=[(one.times[n], one.values[n]) for n in places]),
    )
