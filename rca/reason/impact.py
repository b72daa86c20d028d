"""Node 16: what is affected, what was checked and is healthy, and what was not checked."""

from collections import Counter, defaultdict

from rca.reason.case import Case
from rca.reason.quorum import erasure_sets
from rca.reason.ranking import causes_among
from rca.reason.wording import listed
from rca.state import CLUSTER, Coverage, Entity, Evidence, Hypothesis, Impact, ImpactItem
from rca.units import counted, quantity

MOST_ITEMS = 8
MOST_CITED = 4


def assess_impact(case: Case, hypotheses: list[Hypothesis], coverage: Coverage) -> Impact:
    signals = case.catalog.signals
    causes = causes_among(hypotheses)
    harm = [i for i in case.abnormal if i.signal and signals[i.signal].severity != "LOW"]
    felt = [item for item in harm if signals[item.signal].user_facing]
    healthy = _healthy(case)
    users_seen = [item for item in healthy if signals[item.signal].user_facing]
    sets = erasure_sets(case, causes)
    down = any(s.drives_to_spare < 0 for s in sets)
    counts = Counter(entity.kind for entity in _struck(case, causes, harm))

    impact = Impact(
        nodes=counts["node"],
        pods=counts["pod"],
        drives=counts["drive"],
        affected=_affected(case, sorted(harm, key=lambda item: item not in felt)),
        healthy=[
            ImpactItem(description=i.summary, evidence_ids=[i.id]) for i in healthy[:MOST_ITEMS]
        ],
        not_checked=[f"{gap.name}: {gap.detail}" for gap in coverage.gaps] + coverage.not_checked,
        erasure_sets=sets,
    )
    if causes or harm:
        impact.cluster = "full" if down else "partial"
    elif coverage.on_target:
        impact.cluster = "none"
    if down:
        impact.service = "down"
        impact.user_impact = "Writes fail: an erasure set has too few drives online."
    elif felt:
        impact.service, impact.user_impact = "degraded", _felt(case, felt)
    elif any(cause.entity.kind in ("workload", "namespace") for cause in causes):
        # Healthy readings of other services say nothing of this one's users.
        impact.service = "degraded"
        impact.user_impact = (
            f"Not measured; whatever depends on {causes[0].entity.label} is at risk."
        )
    elif users_seen:
        impact.service = "degraded" if causes else "healthy"
        thinner = ", but there is less redundancy" if any(s.online < s.drives for s in sets) else ""
        impact.user_impact = f"The request metrics that were read show no effect on users{thinner}."
    else:
        impact.service = "degraded" if causes else "unknown"
        impact.user_impact = "Not measured: no request metrics were read."
    if not felt and not users_seen:
        impact.not_checked.append("Request latency and errors, as users see them")
    return impact


def _felt(case: Case, felt: list[Evidence]) -> str:
    """The two gravest things that users feel, each with where and how much."""
    signals = case.catalog.signals
    kinds = sorted(
        {item.signal for item in felt}, key=lambda id_: (signals[id_].severity != "HIGH", id_)
    )
    sentences = []
    for kind in kinds[:2]:
        items = [item for item in felt if item.signal == kind]
        names = case.names(items)
        where = listed(names) if len(names) < 3 else counted(len(names), signals[kind].entity)
        sizes = [(float(i.value or 0), i.unit) for i in items if i.series and i.unit]
        size = f", up to {quantity(*max(sizes))}" if sizes else ""
        sentences.append(
            f"{signals[kind].title} ({where}{size})." if where else f"{signals[kind].title}."
        )
    return " ".join(sentences)


def _struck(case: Case, causes: list[Hypothesis], harm: list[Evidence]) -> list[Entity]:
    """The entities at fault or out of order, with the drives and pods that go down with them."""
    graph = case.graph
    keys = {cause.entity.key for cause in causes}
    keys |= {item.subject for item in harm if item.subject.startswith(("pod/", "drive/"))}
    for cause in causes:
        key = cause.entity.key
        if cause.entity.kind in ("node", "workload"):
            keys.update(graph.parts(key))
        elif cause.entity.kind == "drive":
            keys.update(graph.sources(key, "mounts"), graph.hosts(key))
    return [graph.entities[key] for key in keys if key in graph.entities]


def _affected(case: Case, harm: list[Evidence]) -> list[ImpactItem]:
    by_signal: defaultdict[str, list[Evidence]] = defaultdict(list)
    for item in harm:
        by_signal[item.signal].append(item)
    found = []
    for signal, items in list(by_signal.items())[:MOST_ITEMS]:
        title, where = case.catalog.signals[signal].title, listed(case.names(items))
        found.append(
            ImpactItem(
                description=f"{title}: {where}" if where else title,
                evidence_ids=[item.id for item in items[:MOST_CITED]],
            )
        )
    return found


def _healthy(case: Case) -> list[Evidence]:
    """The totals of healthy readings: the peers of what is wrong, then what users feel."""
    signals = case.catalog.signals
    wrong = {item.signal for item in case.abnormal}
    totals = [
        item
        for item in case.evidence.values()
        if item.standing == "normal"
        and item.subject == CLUSTER.key
        and item.signal
        and signals[item.signal].severity != "LOW"
    ]
    return sorted(totals, key=lambda i: (i.signal not in wrong, not signals[i.signal].user_facing))
