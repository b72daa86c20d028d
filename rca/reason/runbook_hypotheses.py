"""Hypotheses from a site's documents. Each cites the live evidence that the document describes."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from rca.knowledge.index.roles import topic
from rca.knowledge.search.classify import described_by
from rca.knowledge.search.matching import mentions
from rca.knowledge.search.queries import own_words, unjudged
from rca.knowledge.search.shipped import shipped_runbooks
from rca.knowledge.search.signs import is_error, repeat_of
from rca.knowledge.search.stated_cause import stated_cause
from rca.reason.case import Case
from rca.reason.citations import itself
from rca.reason.effects import says_why
from rca.reason.sentence import sentence
from rca.state import OTHER, Entity, Evidence, Hypothesis, Layer, Passage, RagEvidence, Symptom
from rca.state.rag import SHIPPED
from rca.text.lines import clipped

MAX_PROPOSALS = 3
LONGEST_CAUSE = 240  # characters, which leaves the sentence room for the error

# The evidence that points to the culprit, and all that the document accounts for.
Matched = tuple[list[Evidence], list[Evidence]]

_LAST_WORDS = re.compile(r"\b(?:fatal|panic)\b", re.IGNORECASE)  # logged once, then silence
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

    severity = {id_: symptom.severity for symptom in symptoms for id_ in symptom.evidence_ids}
    seen = [item for item in case.abnormal if item.id in severity]
    alarming = [item for item in seen if severity[item.id] != "LOW"]
    proposals: dict[tuple[str, str], Hypothesis] = {}
    # Runbooks first: an incident that confirms one adds to it, and is no rival.
    for group in sorted(problems.values(), key=lambda group: bool(group[0].signals)):
        if new := _propose(case, seen, alarming, group):
            cause = new.cause if new.cause != OTHER else stated_cause(group[0])
            same = proposals.setdefault((new.entity.key, cause), new)
            same.documents = list(dict.fromkeys(same.documents + new.documents))
            same.repeats |= new.repeats
    ranked = sorted(proposals.values(), key=lambda h: (not h.repeats, -len(h.cited_for)))
    return ranked[:MAX_PROPOSALS]


def _propose(
    case: Case, seen: Sequence[Evidence], alarming: Sequence[Evidence], passages: list[Passage]
) -> Hypothesis | None:
    first = passages[0]
    if first.signals and first.cause and first.cause not in case.catalog.modes:
        return None  # it confirmed an error that the rules read for themselves
    leads, cited = (_repeated if first.signals else _described)(case, seen, passages)
    leads = [item for item in leads if item.subject in case.graph.entities]
    if not leads:
        return None
    mode = case.catalog.modes.get(first.cause)
    entity = _blamed(case, leads, mode.entity if mode else "")
    if mode and entity.kind != mode.entity:
        return None
    own = itself(case, entity)
    trouble = [item for item in alarming if item.subject in own]
    if any(item in alarming or (trouble and _LAST_WORDS.search(item.raw)) for item in leads):
        cited += (item for item in trouble if item.signal and item not in cited)
    elif mentioned := [item for item in trouble if _mentioned(case, item, passages)]:
        cited += (item for item in mentioned if item not in cited)
    else:  # a stray line or a moving series, with none of the trouble that the document tells of
        return None
    cause = clipped(mode.title if mode else stated_cause(first), LONGEST_CAUSE)
    who, title = f"{entity.kind} {entity.label}", clipped(first.title, 80)
    # A past incident's cause may name another entity, so it is not put as a claim about this one.
    statement = (
        f'The {who} fails as in "{title}", where the cause was: {cause}'
        if first.document_type == "incident"
        else f'On {who}: {cause} (runbook "{topic(first.section) or title}")'
    )
    description = sentence(statement, [item for item in leads if item.error][:1], [], case)
    return Hypothesis(
        description=description,
        layer=mode.layer if mode else _LAYERS.get(entity.kind, "application"),
        cause=mode.id if mode else OTHER,
        entity=entity,
        initial_confidence="MEDIUM" if len(cited) > 1 else "LOW",
        author="runbook",
        cited_for=[item.id for item in cited],
        documents=[passage.id for passage in passages],
        repeats=bool(first.signals),
    )


def _described(case: Case, seen: Sequence[Evidence], passages: list[Passage]) -> Matched:
    items = [*seen, *filter(unjudged, case.evidence.values())]
    matches = [match for passage in passages for match in described_by(passage, items)]
    news = {item.id: item for item, shared in matches if _is_news(case, item, shared)}
    return [*news.values()], [*{item.id: item for item, _ in matches}.values()]


def _repeated(case: Case, seen: Sequence[Evidence], passages: list[Passage]) -> Matched:
    deciding, again = repeat_of(case.catalog, passages[0], seen)
    if passages[0].cause:  # a failure mode, whose own rules will judge it
        return deciding, again
    return [item for item in deciding if _marks_one_cause(case, item)], again


def _marks_one_cause(case: Case, item: Evidence) -> bool:
    """A timeout or a crash may have another cause each time. The report only recalls the last."""
    if not is_error(case.catalog, item):
        return False
    kind = case.catalog.kind_of(item)
    return says_why(case, item) if kind else not item.accuses


def _mentioned(case: Case, item: Evidence, passages: list[Passage]) -> bool:
    signal = case.catalog.signals.get(item.signal)
    name = f"{signal.id} {signal.title}" if signal else own_words(item)
    return any(mentions(passage, name) for passage in passages)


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
