"""Node 10: for each hypothesis, the evidence for it, against it and still wanted."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from rca.catalog import FailureMode
from rca.catalog.terms import terms
from rca.reason import proposed, quoted
from rca.reason.case import Case
from rca.reason.citations import names
from rca.reason.correlation import are_machines, missing_tie
from rca.reason.effects import effects_of, says_why
from rca.reason.wording import facts_of, fill_command
from rca.state import CLUSTER, Entity, Evidence, Hypothesis, MatrixRow, Probe

MOST_OF_ONE_CLAUSE = 4  # supporting items cited; the rest are among those it explains


def build_matrix(case: Case, hypotheses: list[Hypothesis]) -> list[MatrixRow]:
    return [_row(case, hypothesis) for hypothesis in hypotheses]


def _row(case: Case, hypothesis: Hypothesis) -> MatrixRow:
    if mode := case.catalog.modes.get(hypothesis.cause):
        return _weigh(case, hypothesis, mode)
    if quoted.is_quoted(case, hypothesis):
        row = quoted.row_for(case, hypothesis)
        required = case.items(row.required)
        row.unconfirmed = missing_tie(
            case, hypothesis.entity, [required], case.items(row.explained)
        )
        row.explained = row.required if row.unconfirmed else row.explained
        return row
    if hypothesis.author != "catalog":
        return proposed.row_for(case, hypothesis)
    own = _ids(case.matching("*", hypothesis.entity))
    probes = [
        Probe(signal=signal.id, entity=hypothesis.entity)
        for signal in case.catalog.signals.values()
        if signal.on_demand and signal.entity == hypothesis.entity.kind
    ]
    missing = [f"The logs, events and recent changes of {hypothesis.entity.label}"]
    return MatrixRow(hypothesis_id=hypothesis.id, supporting=own, missing=missing, probes=probes)


def _weigh(case: Case, hypothesis: Hypothesis, mode: FailureMode) -> MatrixRow:
    entity, cited = hypothesis.entity, {*hypothesis.led_by, *hypothesis.cited_for}

    def matching(clauses: Iterable[str], most: int | None = None) -> list[Evidence]:
        """A change counts only if it led to the fault."""
        found = (item for clause in clauses for item in case.matching(clause, entity)[:most])
        return [item for item in found if not item.change or item.id in cited]

    by_clause = [matching([clause]) for clause in mode.requires]
    required = [item for items in by_clause for item in items]
    unmet = [clause for clause, items in zip(mode.requires, by_clause, strict=True) if not items]
    open_supports = [clause for clause in mode.supports if not case.matching(clause, entity)]
    against = matching(mode.contradicts, MOST_OF_ONE_CLAUSE)
    for clause in unmet:
        against += _refuting(case, clause, entity)
    critical = [_wanted(case, clause, entity) for clause in unmet]
    extra = [
        probe
        for clause in open_supports
        for probe in _unmeasured(case, clause, entity)
        if case.catalog.signals[probe.signal].on_demand
    ]
    followed = required + matching([*mode.supports, *mode.effects])
    unconfirmed = "" if unmet else missing_tie(case, entity, by_clause, followed)
    if unconfirmed:  # it may well be a fault, but it has no claim to the symptoms
        followed = required + [item for item in followed if item.apart]
    elif not unmet:
        followed += effects_of(case, entity, required)
        if mode.confirmed_by and not case.matching(mode.confirmed_by, entity):
            unconfirmed = _wanted(case, mode.confirmed_by, entity)
    if mode.symptom:
        critical.append(f"The reason why {entity.label} fails")
    wanted = [*critical, unconfirmed, *(_wanted(case, probe.signal, entity) for probe in extra)]
    nearby = _unfamiliar_nearby(case, entity, followed)
    before = _earlier(case, nearby, than=required)
    return MatrixRow(
        hypothesis_id=hypothesis.id,
        precursors=_ids(_earlier(case, _trouble_there(case, entity), than=required)),
        required=_ids(required),
        supporting=_ids(
            required + matching(mode.supports, MOST_OF_ONE_CLAUSE) + case.items(hypothesis.led_by)
        ),
        contradicting=_ids(against),
        critical_missing=critical,
        unconfirmed=unconfirmed,
        missing=list(dict.fromkeys(filter(None, wanted))),
        explained=_ids(item for item in followed + nearby if item.abnormal and item not in before),
        probes=[probe for clause in unmet for probe in _unmeasured(case, clause, entity)] + extra,
    )


def _refuting(case: Case, clause: str, entity: Entity) -> list[Evidence]:
    """Readings that show a required signal to be otherwise. Missing data refutes nothing."""
    readings = [(term, case.readings(term, entity)) for term in terms(clause)]
    # Where one drive is slow and two must be, the telling readings are the other drives' latency.
    readings.sort(key=lambda pair: not any(item.abnormal for item in pair[1]))
    refuting = [
        item
        for term, items in readings
        for item in items
        if item.standing == ("abnormal" if term.normal else "normal")
    ]
    return refuting[:MOST_OF_ONE_CLAUSE]


def _unmeasured(case: Case, clause: str, entity: Entity) -> Iterator[Probe]:
    for term in terms(clause):
        if term.signal != "*" and not case.readings(term, entity):
            yield Probe(signal=term.signal, entity=entity)


def _wanted(case: Case, clause: str, entity: Entity) -> str:
    term = terms(clause)[0]
    signal = case.catalog.signals.get(term.signal)
    if signal and signal.on_demand and signal.how:
        return (
            f"The output of `{fill_command(signal.how, facts_of(entity, []))}` for {entity.label}"
        )
    seen = (signal.absence if term.normal else signal.title) if signal else "Anything abnormal"
    return f"Evidence of “{seen}”" + ("" if entity == CLUSTER else f" for {entity.label}")


def _unfamiliar_nearby(case: Case, entity: Entity, followed: list[Evidence]) -> list[Evidence]:
    """Unfamiliar errors and changes on the things that it affects, or that name them."""
    graph = case.graph
    named = [entity, *(graph.entities[key] for key in graph.served(entity.key))]
    affected = {key for item in followed if item.abnormal for key in (item.subject, item.observer)}
    affected |= graph.neighbours(entity.key) | graph.callers(entity.key)
    return [
        item
        for item in case.abnormal
        if not item.signal
        and not (item.accuses or says_why(case, item))
        and (
            not affected.isdisjoint((item.subject, *graph.holders(item.subject)))
            or any(names(item.raw, one) for one in named)
        )
    ]


def _trouble_there(case: Case, entity: Entity) -> list[Evidence]:
    """Unfamiliar errors on it or its host. If that is unknown, on any that a person picked out."""
    hosts = case.graph.hosts(entity.key)
    around = case.graph.own(entity.key) | hosts
    trouble = [item for item in case.abnormal if not item.signal and case.catalog.alarming(item)]
    picked = {item.id for item in trouble if item.given and item.subject.startswith("node/")}
    if picked and are_machines(case, hosts):
        picked = set()
    return [item for item in trouble if item.subject in around or item.id in picked]


def _earlier(case: Case, items: list[Evidence], than: list[Evidence]) -> list[Evidence]:
    began = [i.timestamp - timedelta(seconds=i.lag) for i in than if i.abnormal and i.timestamp]
    slack = timedelta(seconds=case.catalog.thresholds["clock_error"])
    return [i for i in items if began and i.timestamp and i.timestamp < min(began) - slack]


def _ids(items: Iterable[Evidence]) -> list[str]:
    return list(dict.fromkeys(item.id for item in items))
