"""What the site has taught: confirmed incidents that this one repeats, and the alert's runbook."""

from typing import NamedTuple

from rca.knowledge.index.roles import action_type
from rca.knowledge.search.matching import names_alert
from rca.state import Passage, State

MOST = 2


class Precedent(NamedTuple):
    passage: Passage
    cause: str
    fix: str


def precedents_of(state: State) -> list[Precedent]:
    """Those with the same errors on the same entities."""
    rag = state.rag
    repeated = {judged.id for judged in rag.evidence if judged.relevance == "HIGH"}
    passages = (*rag.initial_results, *rag.targeted_results)
    fixes = {p.document_id: p.content for p in passages if action_type(p.section) == "mitigation"}
    found: dict[str, Precedent] = {}
    for passage in rag.initial_results:
        if passage.signals and passage.explanation and passage.id in repeated:
            fix = fixes.get(passage.document_id, "")
            found.setdefault(passage.explanation, Precedent(passage, passage.explanation, fix))
    return list(found.values())[:MOST]


def runbooks_of_alert(state: State) -> list[Passage]:
    """One passage of each."""
    found: dict[str, Passage] = {}
    bearing = {judged.id for judged in state.rag.evidence if judged.classification != "IRRELEVANT"}
    for passage in state.rag.initial_results:
        if passage.id in bearing and names_alert(passage, state.incident.alert_name):
            found.setdefault(passage.document_id, passage)
    return list(found.values())[:MOST]
