"""Node 08: which passages bear on the symptoms, and how."""

from collections.abc import Sequence

from rca.catalog import Catalog
from rca.knowledge.index.roles import Role, action_type, section_role
from rca.knowledge.search.matching import calls_harmless, describes, is_about, names_alert
from rca.knowledge.search.queries import own_words, unjudged
from rca.knowledge.search.shipped import required_signals
from rca.knowledge.search.signs import repeat_of
from rca.state import Evidence, Incident, Level, Passage, RagEvidence, Symptom
from rca.state.rag import SHIPPED, Classification

_CLASSES: dict[Role | None, Classification] = {
    "cause": "KNOWN_CAUSE",
    "verification": "TROUBLESHOOTING",
    "mitigation": "TROUBLESHOOTING",
    "prevention": "TROUBLESHOOTING",
    "configuration": "CONFIGURATION",
    "background": "BACKGROUND",
}


def classify(
    catalog: Catalog,
    incident: Incident,
    symptoms: Sequence[Symptom],
    evidence: Sequence[Evidence],
    passages: Sequence[Passage],
) -> list[RagEvidence]:
    cited = {id_ for symptom in symptoms for id_ in symptom.evidence_ids}
    seen = [item for item in evidence if item.id in cited]
    others = [item for item in evidence if unjudged(item) and item.id not in cited]
    judged = []
    for passage in passages:
        matched, relevance = _matched(catalog, passage, seen, others)
        ids = {item.id for item in matched}
        of_alert = names_alert(passage, incident.alert_name)
        judged.append(
            RagEvidence(
                id=passage.id,
                document_id=passage.document_id,
                classification=_classification(passage) if matched or of_alert else "IRRELEVANT",
                relevance=relevance if matched else "LOW",
                supports=[s.id for s in symptoms if ids.intersection(s.evidence_ids)],
            )
        )
    return judged


def described_by(passage: Passage, items: Sequence[Evidence]) -> list[tuple[Evidence, set[str]]]:
    """Each item that it describes, and by which terms.

    Steps also quote what a healthy system prints, so they count only for what is abnormal. An
    alert is the question: that a runbook names it is no evidence for that runbook's cause.
    """
    told = (item for item in items if item.abnormal or not action_type(passage.section))
    told = (item for item in told if item.source not in ("alertmanager", "grafana"))
    return [(item, shared) for item in told if (shared := describes(passage, own_words(item)))]


def _matched(
    catalog: Catalog, passage: Passage, seen: Sequence[Evidence], others: Sequence[Evidence]
) -> tuple[list[Evidence], Level]:
    if passage.source == SHIPPED:
        mode = catalog.modes.get(passage.cause)
        raised_by = required_signals(catalog, mode) if mode else []
        return [item for item in seen if item.signal in raised_by], "MEDIUM"
    # A confirmed incident quotes its effects and its noise too, so one quotation proves nothing.
    if passage.signals:
        repeat = repeat_of(catalog, passage, seen)
        return repeat.evidence, "HIGH" if repeat.deciding else "MEDIUM"
    if described := described_by(passage, [*seen, *others]):
        return [item for item, _ in described], "HIGH"
    signals = {item.signal for item in seen} & catalog.signals.keys()
    named = {signal for signal in signals if is_about(passage, catalog.signals[signal].title)}
    return [item for item in seen if item.signal in named], "MEDIUM"


def _classification(passage: Passage) -> Classification:
    if calls_harmless(passage) and passage.source != SHIPPED:
        return "BACKGROUND"
    if passage.document_type == "incident" or passage.source == SHIPPED:
        return "KNOWN_CAUSE"
    return _CLASSES.get(section_role(passage.section), "KNOWN_SYMPTOM")
