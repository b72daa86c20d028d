"""Hypotheses from a site's documents. Each cites the live evidence that the document describes."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from rca.knowledge.classify import recurring
from rca.knowledge.matching import describes
from rca.knowledge.queries import own_words
from rca.knowledge.roles import topic
from rca.knowledge.shipped import shipped_runbooks
from rca.reason.case import Case
from rca.state import OTHER, Entity, Evidence, Hypothesis, Layer, Passage, RagEvidence, Symptom
from rca.state.rag import SHIPPED

MAX_PROPOSALS = 3

_LAYERS: dict[str, Layer] = {"node": "os", "drive": "storage", "volume": "storage"}


def propose_from_documents(
    case: Case,
    symptoms: Sequence[Symptom],
    passages: Sequence[Passage],
    rag_evidence: Sequence[RagEvidence],
) -> list[Hypothesis]:
    telling = {r.id for r in rag_evidence if r.relevance == "HIGH"}
    telling -= {r.id for r in rag_evidence if r.classification in ("BACKGROUND", "IRRELEVANT")}
    problems: defaultdict[tuple[str, str], list[Passage]] = defaultdict(list)
    for passage in passages:
        if passage.id in telling and passage.source != SHIPPED:
            problems[passage.document_id, topic(passage.section)].append(passage)

    cited = {id_ for symptom in symptoms for id_ in symptom.evidence_ids}
    seen = [item for item in case.abnormal if item.id in cited]
    proposals = filter(None, (_propose(case, seen, group) for group in problems.values()))
    return sorted(proposals, key=lambda h: -len(h.cited_for))[:MAX_PROPOSALS]


def _propose(case: Case, seen: Sequence[Evidence], passages: list[Passage]) -> Hypothesis | None:
    first = passages[0]
    matches = [
        (item, shared)
        for item in seen
        if (shared := set().union(*(describes(p, own_words(item)) for p in passages)))
    ]
    news = [item for item, shared in matches if _is_news(case, item, shared)]
    repeated = recurring(first, seen)
    leads = news or [item for item in repeated if item.signal == repeated[0].signal]
    leads = [item for item in leads if item.subject in case.graph.entities]
    if not leads:
        return None
    mode = case.catalog.modes.get(first.cause)
    entity = _blamed(case, leads, mode.entity if mode else "")
    if mode and entity.kind != mode.entity:
        return None
    kind = "past incident" if first.document_type == "incident" else "runbook"
    name = topic(first.section) or first.title
    cause = first.explanation.rstrip(".") or name
    items = (*leads, *(item for item, _ in matches), *repeated)
    return Hypothesis(
        description=f'{entity.kind.capitalize()} {entity.label}: {cause} ({kind} "{name}").',
        layer=mode.layer if mode else _LAYERS.get(entity.kind, "application"),
        cause=mode.id if mode else OTHER,
        entity=entity,
        initial_confidence="MEDIUM" if len(matches) > 1 or repeated else "LOW",
        author="runbook",
        cited_for=list(dict.fromkeys(item.id for item in items)),
        documents=[passage.id for passage in passages],
    )


def _is_news(case: Case, item: Evidence, shared: set[str]) -> bool:
    """A runbook that only repeats what the catalog reads in a message names no further cause."""
    signal = case.catalog.signals.get(item.signal)
    if signal is None:
        return True
    known = shipped_runbooks(case.catalog)
    pattern = " ".join((*signal.logs, *(f"{e.reason} {e.message}" for e in signal.events))).lower()
    return sum(not known.knows(term) and term not in pattern for term in shared) >= 2


def _blamed(case: Case, leads: Sequence[Evidence], kind: str) -> Entity:
    """The subject of the evidence; for several subjects, the one thing that holds them all."""
    graph = case.graph
    subjects = Counter(item.subject for item in leads)
    [(commonest, _)] = subjects.most_common(1)
    holders = (graph.entities[key] for key in (commonest, *graph.holders(commonest)))
    candidates = sorted(holders, key=lambda e: (e.key != commonest, e.kind != "workload"))
    for entity in candidates:
        holds_all = subjects.keys() <= {entity.key, *graph.parts(entity.key)}
        if entity.kind == kind or (not kind and holds_all and entity.kind != "namespace"):
            return entity
    return graph.entities[commonest]
