"""Node 09: the failure modes and the errors that the evidence raises, and their look-alikes."""

from collections import Counter
from collections.abc import Iterator

from rca.catalog import FailureMode
from rca.catalog.terms import terms
from rca.reason import quoted
from rca.reason.case import Case
from rca.reason.changes import ending, leading_to
from rca.reason.effects import effects_of, says_why
from rca.reason.sentence import sentence
from rca.reason.wording import facts_of, fill
from rca.state import CLUSTER, OTHER, Entity, Evidence, Hypothesis, fresh_ids

MOST_OF_ONE_MODE = 6
MOST = 40
MOST_QUOTED = 16
UNDONE = "undone_change"  # the failure mode that rests on the fix, where the fault left no record
_COMPONENT_DOWN = (
    *("cilium_agent_down", "kube_proxy_stopped", "scheduler_stopped"),
    *("kubelet_stopped", "runtime_stopped", "runtime_unreachable"),
)
CONTENDERS = 2  # the hypotheses whose rivals are weighed


def generate_hypotheses(
    case: Case, existing: list[Hypothesis], proposed: list[Hypothesis]
) -> list[Hypothesis]:
    """A hypothesis from an earlier round keeps its id."""
    raised = sorted(_raised(case), key=lambda pair: _promise(case, *pair))[:MOST]
    rivals = [rival for pair in raised[:CONTENDERS] for rival in _rivals(case, *pair)]
    fresh = [h for pair in raised + rivals if (h := _of_mode(case, *pair))]
    errors = sorted(quoted.from_errors(case), key=lambda h: -len(h.cited_for))[:MOST_QUOTED]
    fresh += (_completed(case, hypothesis) for hypothesis in errors)
    found = {_identity(hypothesis): hypothesis for hypothesis in existing}
    for hypothesis in fresh:
        earlier = found.get(_identity(hypothesis))
        found[_identity(hypothesis)] = hypothesis
        hypothesis.id = earlier.id if earlier else ""
        hypothesis.path = case.path_to(hypothesis.entity.key)
    for hypothesis in proposed:
        same = found.setdefault(_identity(hypothesis), hypothesis)
        same.documents = list(dict.fromkeys(same.documents + hypothesis.documents))
    hypotheses = list(found.values()) or list(_most_suspect(case))
    ids = fresh_ids("HYP", (hypothesis.id for hypothesis in hypotheses))
    return [h.model_copy(update={"id": h.id or next(ids)}) for h in hypotheses]


def _identity(hypothesis: Hypothesis) -> tuple[str, ...]:
    proposal = hypothesis.cause == OTHER and hypothesis.author != "catalog"
    unlisted = (hypothesis.author, hypothesis.description) if proposal else ()
    return hypothesis.cause, hypothesis.entity.key, *unlisted


def _raised(case: Case) -> Iterator[tuple[FailureMode, Entity]]:
    """A mode is raised wherever the first thing that it requires holds."""
    showing = {item.signal for item in (*case.abnormal, *case.changes)}
    for mode in case.catalog.modes.values():
        if any(term.signal in showing for term in terms(mode.requires[0])):
            pairs = [
                (mode, entity)
                for entity in case.graph.of_kind(mode.entity)
                if (first := case.matching(mode.requires[0], entity))
                and any(
                    i.apart != "unlinked" or case.catalog.alarming(i) or i.change for i in first
                )
                # Most changes break nothing, so one raises a hypothesis only where something broke.
                and (not first[0].change or all(case.matching(c, entity) for c in mode.requires))
            ]
            yield from sorted(pairs, key=lambda pair: _promise(case, *pair))[:MOST_OF_ONE_MODE]


def _promise(case: Case, mode: FailureMode, entity: Entity) -> tuple[object, ...]:
    def held(clauses: list[str]) -> int:
        return sum(bool(case.matching(clause, entity)) for clause in clauses)

    unmet = len(mode.requires) - held(mode.requires)
    apart = all(item.apart for item in case.matching(mode.requires[0], entity))
    victim = any(error.accuses for error in case.trouble.errors_of(case.graph.owner(entity.key)))
    doubts = apart, held(mode.contradicts) > 0, unmet, mode.at_most != "HIGH"
    return *doubts, mode.symptom and victim, -held(mode.supports)


def _rivals(case: Case, mode: FailureMode, entity: Entity) -> Iterator[tuple[FailureMode, Entity]]:
    graph = case.graph
    around = [entity.key, *sorted(graph.hosts(entity.key)), *graph.holders(entity.key)]
    places = [graph.entities[key] for key in around] + graph.of_kind("cluster")
    for rival in filter(None, map(case.catalog.modes.get, mode.rivals)):
        if place := next((e for e in places if e.kind == rival.entity), None):
            yield rival, place


def _of_mode(case: Case, mode: FailureMode, entity: Entity) -> Hypothesis | None:
    by_clause = [case.matching(clause, entity) for clause in mode.requires]
    named = f"{mode.title}." if entity == CLUSTER else f"{mode.title}: {entity.label}."
    hypothesis = Hypothesis(description=named, layer=mode.layer, cause=mode.id, entity=entity)
    if not all(by_clause):  # its statement would assert what the evidence has not shown
        return hypothesis
    required = [item for items in by_clause for item in items if not item.change]
    supporting = [
        i for clause in mode.supports for i in case.matching(clause, entity) if not i.change
    ]
    errors = _errors(case, entity, required, supporting)
    kind = next(filter(None, map(case.catalog.kind_of, errors)), None)
    changes = [item for item in by_clause[0] if item.change]
    explained = mode.at_most == "HIGH" or (not changes and any(says_why(case, e) for e in errors))
    shown_by = required + [item for item in errors if item.last_words and entity.kind == "node"]
    led_by = [] if mode.symptom else leading_to(case, entity, shown_by, kind, explained)
    if mode.id == UNDONE:
        ends = [item.last_seen for item in required if item.ended and item.last_seen]
        fix = ending(case, hypothesis, max(ends)) if len(ends) == len(required) else []
        led_by, told = [], [item for item in fix if item in changes]
        hypothesis.cited_for = [item.id for item in told]
    else:
        told = led_by = [item for item in led_by if item in changes or not changes]
    if changes and not told:
        return None
    facts = facts_of(entity, [*(told if changes else ()), *required, *supporting])
    if changes:
        facts["change"] = " and ".join(item.facts["change"] for item in told)
    hypothesis.description = sentence(fill(mode.statement, facts), errors, led_by, case)
    hypothesis.led_by = [item.id for item in led_by]
    hypothesis.initial_confidence = "MEDIUM"
    return hypothesis


def _errors(
    case: Case, entity: Entity, required: list[Evidence], supporting: list[Evidence]
) -> list[Evidence]:
    """The error to quote with a failure mode, so that a general rule hides no specific line."""
    cited = [item for item in required if item.error]
    cited += [item for item in supporting if item.error and item.type == "event"]
    own = case.trouble.errors_of(case.graph.owner(entity.key))
    # A mode that says why needs no error but its own, unless another says why as well.
    vague = all(case.catalog.is_symptom(i) or i.type == "metric" for i in required)
    own = [item for item in own if says_why(case, item) or (vague and entity.kind == "workload")]
    last = _why_it_is_down(case, entity, required)
    return sorted(last or cited or own, key=lambda item: quoted.telling(case, item), reverse=True)[
        :1
    ]


def _why_it_is_down(case: Case, node: Entity, required: list[Evidence]) -> list[Evidence]:
    """For a component of a node: its pod's last words, or the reason in the node's journal."""
    down = [item for item in required if item.signal in _COMPONENT_DOWN]
    pods = (case.graph.find(item.facts.get("pod", ""), "pod") for item in down)
    errors = (i for pod in pods if pod for i in case.trouble.errors_of(case.graph.owner(pod.key)))
    journal = (i for i in case.trouble.errors_of(node.key) if down and not i.signal)
    return [i for i in errors if i.last_words] or [i for i in journal if says_why(case, i)]


def _completed(case: Case, hypothesis: Hypothesis) -> Hypothesis:
    errors = case.items(hypothesis.cited_for)
    relayed = [
        item
        for item in effects_of(case, hypothesis.entity, errors)
        if item.error
        and item.accuses
        and (kind := case.catalog.kind_of(item))
        and kind.says_why
        and kind.id != "connection_refused"
        and case.graph.owner(item.writer) != case.graph.owner(errors[0].writer)
    ]
    changes = case.items(hypothesis.led_by)
    hypothesis.description = sentence(hypothesis.description, errors[:1] + relayed, changes, case)
    return hypothesis


def _most_suspect(case: Case) -> Iterator[Hypothesis]:
    """With no known mode and no error in sight, at least say where to look."""
    suspects = Counter(
        item.subject
        for item in case.abnormal
        if item.subject in case.graph.entities and case.catalog.alarming(item)
    )
    # The deepest of those in trouble is the likeliest to be the cause of the others'.
    for key in sorted(suspects, key=lambda key: (-len(case.path_to(key)), -suspects[key]))[:1]:
        entity = case.graph.entities[key]
        description = f"Something that the catalog does not describe is wrong with {entity.label}."
        yield Hypothesis(
            description=description, layer="service", entity=entity, path=case.path_to(key)
        )
