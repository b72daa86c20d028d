"""Node 09: each failure mode that the evidence raises, on each entity, and its look-alikes."""

from collections import Counter
from collections.abc import Iterator

from rca.catalog import FailureMode
from rca.catalog.terms import terms
from rca.reason.case import Case
from rca.reason.wording import facts_of, fill
from rca.state import CLUSTER, OTHER, Entity, Hypothesis, fresh_ids

MOST_OF_ONE_MODE = 6
MOST = 40
CONTENDERS = 2  # the hypotheses whose rivals are weighed


def generate_hypotheses(
    case: Case, existing: list[Hypothesis], proposed: list[Hypothesis]
) -> list[Hypothesis]:
    """A hypothesis from an earlier round keeps its id."""
    raised = sorted(_raised(case), key=lambda pair: _promise(case, *pair))[:MOST]
    rivals = [rival for pair in raised[:CONTENDERS] for rival in _rivals(case, *pair)]
    fresh = [_hypothesis(case, mode, entity) for mode, entity in raised + rivals]
    found = {_identity(hypothesis): hypothesis for hypothesis in existing}
    for hypothesis in fresh:
        earlier = found.get(_identity(hypothesis))
        found[_identity(hypothesis)] = hypothesis
        hypothesis.id = earlier.id if earlier else ""
    for hypothesis in proposed:
        same = found.setdefault(_identity(hypothesis), hypothesis)
        same.documents = list(dict.fromkeys(same.documents + hypothesis.documents))
    hypotheses = list(found.values()) or list(_most_suspect(case))
    ids = fresh_ids("HYP", (hypothesis.id for hypothesis in hypotheses))
    return [h.model_copy(update={"id": h.id or next(ids)}) for h in hypotheses]


def _identity(hypothesis: Hypothesis) -> tuple[str, ...]:
    unlisted = (hypothesis.author, hypothesis.description) if hypothesis.cause == OTHER else ()
    return hypothesis.cause, hypothesis.entity.key, *unlisted


def _raised(case: Case) -> Iterator[tuple[FailureMode, Entity]]:
    """A mode is raised wherever the first thing that it requires holds."""
    showing = {item.signal for item in case.abnormal}
    for mode in case.catalog.modes.values():
        if any(term.signal in showing for term in terms(mode.requires[0])):
            entities = case.graph.of_kind(mode.entity)
            pairs = [(mode, e) for e in entities if case.matching(mode.requires[0], e)]
            yield from sorted(pairs, key=lambda pair: _promise(case, *pair))[:MOST_OF_ONE_MODE]


def _promise(case: Case, mode: FailureMode, entity: Entity) -> tuple[object, ...]:
    def held(clauses: list[str]) -> int:
        return sum(bool(case.matching(clause, entity)) for clause in clauses)

    unmet = len(mode.requires) - held(mode.requires)
    return held(mode.contradicts) > 0, unmet, mode.at_most != "HIGH", -held(mode.supports)


def _rivals(case: Case, mode: FailureMode, entity: Entity) -> Iterator[tuple[FailureMode, Entity]]:
    graph = case.graph
    around = [entity.key, *sorted(graph.hosts(entity.key)), *graph.holders(entity.key)]
    places = [graph.entities[key] for key in around] + graph.of_kind("cluster")
    for rival in filter(None, map(case.catalog.modes.get, mode.rivals)):
        if place := next((e for e in places if e.kind == rival.entity), None):
            yield rival, place


def _hypothesis(case: Case, mode: FailureMode, entity: Entity) -> Hypothesis:
    required = [case.matching(clause, entity) for clause in mode.requires]
    supporting = [case.matching(clause, entity) for clause in mode.supports]
    facts = facts_of(entity, (item for items in required + supporting for item in items))
    # The statement asserts what the evidence showed, and needs its facts.
    named = f"{mode.title}." if entity == CLUSTER else f"{mode.title}: {entity.label}."
    stated = fill(mode.statement, facts) if all(required) else named
    return Hypothesis(
        description=stated,
        layer=mode.layer,
        cause=mode.id,
        entity=entity,
        initial_confidence="MEDIUM" if all(required) else "LOW",
    )


def _most_suspect(case: Case) -> Iterator[Hypothesis]:
    """With no known mode in sight, at least say where to look."""
    suspects = Counter(
        item.subject
        for item in case.abnormal
        if item.subject in case.graph.entities
        and (not item.signal or case.catalog.signals[item.signal].severity != "LOW")
        and (item.signal or item.type != "metric" or not item.origin)
    )
    for key, _ in suspects.most_common(1):
        entity = case.graph.entities[key]
        description = f"Something that the catalog does not describe is wrong with {entity.label}."
        yield Hypothesis(description=description, layer="service", entity=entity)
