"""Node 16: what is affected, what was checked and is healthy, and what was not checked."""

from collections import Counter, defaultdict

from rca.catalog import Signal
from rca.reason.case import Case
from rca.reason.quorum import erasure_sets
from rca.reason.ranking import causes_among
from rca.reason.wording import listed
from rca.state import CLUSTER, Coverage, Entity, Evidence, Hypothesis, Impact, ImpactItem, Symptom
from rca.units import counted, quantity

MOST_ITEMS = 8
MOST_CITED = 4


def assess_impact(
    case: Case, symptoms: list[Symptom], hypotheses: list[Hypothesis], coverage: Coverage
) -> Impact:
    signals = case.catalog.signals
    causes = causes_among(hypotheses)
    major = [symptom for symptom in symptoms if symptom.severity != "LOW"]
    linked = (item for item in case.abnormal if item.apart != "unlinked")
    harm = [item for item in linked if item.signal and signals[item.signal].severity != "LOW"]
    felt = [item for item in harm if signals[item.signal].user_facing]
    healthy = _healthy(case)
    requests_fine = any(_measures_requests(signals[item.signal]) for item in healthy)
    sets = erasure_sets(case, causes)
    down = any(s.drives_to_spare < 0 for s in sets)
    troubled = bool(causes or harm or major)
    counts = Counter(entity.kind for entity in _struck(case, causes, harm))
    for signal, items in _by_signal(harm).items():
        if case.total(items) > len(case.names(items)):  # its evidence was cut
            counts |= Counter(case.struck[signal])

    impact = Impact(
        nodes=counts["node"],
        pods=counts["pod"],
        drives=counts["drive"],
        affected=_affected(case, sorted(harm, key=lambda item: item not in felt), major),
        healthy=[
            ImpactItem(description=i.summary, evidence_ids=[i.id]) for i in healthy[:MOST_ITEMS]
        ],
        not_checked=[f"{gap.name}: {gap.detail}" for gap in coverage.gaps] + coverage.not_checked,
        erasure_sets=sets,
    )
    if troubled:
        impact.cluster = "full" if down else "partial"
    elif coverage.on_target and not coverage.gaps:
        impact.cluster = "none"

    # With trouble and no cause, nothing says how the service stands.
    impact.service = "degraded" if causes or felt else "unknown"
    if down:
        impact.service = "down"
        impact.user_impact = "Writes fail: an erasure set has too few drives online."
    elif felt:
        impact.user_impact = _felt(case, felt)
    elif any(cause.entity.kind in ("workload", "namespace") for cause in causes):
        # Healthy readings of other services say nothing of this one's users.
        impact.user_impact = (
            f"Not measured; whatever depends on {causes[0].entity.label} is at risk."
        )
    elif requests_fine:
        thinner = ", but there is less redundancy" if any(s.online < s.drives for s in sets) else ""
        impact.user_impact = f"The request metrics that were read show no effect on users{thinner}."
        if impact.cluster == "none":
            impact.service = "healthy"
    else:
        impact.user_impact = "Not measured: no request metrics were read."
    if not felt and not requests_fine:
        impact.not_checked.append("Request latency and errors, as users see them")
    return impact


def _measures_requests(signal: Signal) -> bool:
    """A connection check passes while every request fails, so it is no measure of them."""
    return signal.user_facing and signal.id != "service_unreachable"


def _felt(case: Case, felt: list[Evidence]) -> str:
    """The two gravest things that users feel, each with where and how much."""
    signals = case.catalog.signals
    kinds = sorted(
        {item.signal for item in felt}, key=lambda id_: (signals[id_].severity != "HIGH", id_)
    )
    sentences = []
    for kind in kinds[:2]:
        items = [item for item in felt if item.signal == kind]
        total = case.total(items)
        where = listed(case.names(items)) if total < 3 else counted(total, signals[kind].entity)
        peaks = [(i.series.peak or 0, i.unit) for i in items if i.series and i.unit]
        test = signals[kind].test
        size = f", up to {quantity(*max(peaks))}" if peaks else ""
        if peaks and (test.falls or test.below is not None):
            size = f", down to {quantity(*min(peaks))}"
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


def _by_signal(items: list[Evidence]) -> dict[str, list[Evidence]]:
    found: defaultdict[str, list[Evidence]] = defaultdict(list)
    for item in items:
        found[item.signal].append(item)
    return found


def _affected(case: Case, harm: list[Evidence], major: list[Symptom]) -> list[ImpactItem]:
    found = []
    for signal, items in list(_by_signal(harm).items())[:MOST_ITEMS]:
        title = case.catalog.signals[signal].title
        where = listed(case.names(items), case.total(items))
        found.append(
            ImpactItem(
                description=f"{title}: {where}" if where else title,
                evidence_ids=[item.id for item in items[:MOST_CITED]],
            )
        )
    cited = case.items(id_ for symptom in major for id_ in symptom.evidence_ids)
    unfamiliar = list({item.id: item for item in cited if not item.signal}.values())
    if where := listed(case.names(unfamiliar)):
        ids = [item.id for item in unfamiliar[:MOST_CITED]]
        found.append(
            ImpactItem(description=f"Errors or unusual readings: {where}", evidence_ids=ids)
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
        and item.apart != "place"
        and item.signal
        and signals[item.signal].severity != "LOW"
    ]
    return sorted(totals, key=lambda i: (i.signal not in wrong, not signals[i.signal].user_facing))
