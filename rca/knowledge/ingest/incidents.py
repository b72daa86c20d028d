"""A confirmed incident, written as a document for the index."""

import yaml

from rca.catalog import Catalog
from rca.errors import InputError
from rca.knowledge.search.queries import QUERY_LENGTH, own_words
from rca.knowledge.search.signs import sign, signs
from rca.knowledge.search.stated_cause import stated_cause
from rca.secrets import redact
from rca.state import Evidence, Hypothesis, State

MAX_SYMPTOMS = 30


def incident_document(catalog: Catalog, state: State, cause: str, fix: str) -> tuple[str, str]:
    """The true cause as a sentence, and the Markdown.

    `cause` is a sentence, a failure mode's id, a hypothesis's id, or empty for the result's own.
    """
    hypothesis, mode, sentence = _truth(catalog, state, " ".join(cause.split()))
    items = {item.id: item for item in state.evidence if item.abnormal}
    row = next(
        (r for r in state.evidence_matrix if hypothesis and r.hypothesis_id == hypothesis.id), None
    )
    deciding = [items[id_] for id_ in (row.required if row else []) if id_ in items]
    seen = [items[id_] for s in state.symptoms for id_ in s.evidence_ids if id_ in items]
    recorded = list(dict.fromkeys([*map(sign, deciding), *signs(catalog, seen)]))
    examples = {sign(item): item for item in reversed([*deciding, *seen])}
    incident = state.incident
    front = {
        "title": " ".join(filter(None, ("Incident", incident.id, incident.alert_name))),
        "document_type": "incident",
        "cause": mode,
        "signals": recorded,
    }
    sections = {
        "Symptoms": "\n".join(_symptom(catalog, examples[s]) for s in recorded[:MAX_SYMPTOMS]),
        "Root cause": sentence,
        "Resolution": fix.strip(),
    }
    body = "".join(f"\n## {name}\n\n{text}\n" for name, text in sections.items() if text)
    header = yaml.safe_dump(front, allow_unicode=True, sort_keys=False)
    return redact(sentence), f"---\n{header}---\n{redact(body)}"


def _truth(catalog: Catalog, state: State, cause: str) -> tuple[Hypothesis | None, str, str]:
    """The hypothesis whose evidence marks the incident, the failure mode, and the sentence."""
    leading = state.hypotheses[0] if state.rca.verdict == "identified" else None
    named = next((h for h in state.hypotheses if cause in (h.id, h.cause)), None)
    if not cause and not leading:
        raise InputError(
            f"{state.incident.id}: the verdict was {state.rca.verdict}; give the cause with --cause"
        )
    if hypothesis := named if cause else leading:
        mode = hypothesis.cause if hypothesis.cause in catalog.modes else ""
        if hypothesis.author == "runbook":
            cited = (p for p in state.rag.initial_results if p.id in hypothesis.documents)
            return hypothesis, mode, next(map(stated_cause, cited), hypothesis.description)
        return hypothesis, mode, hypothesis.description
    if cause in catalog.modes:
        return None, cause, catalog.modes[cause].title
    if cause.upper().startswith("HYP-") and " " not in cause:
        raise InputError(f"{state.incident.id} has no hypothesis {cause}")
    return leading, "", cause


def _symptom(catalog: Catalog, item: Evidence) -> str:
    signal = catalog.signals.get(item.signal)
    said = own_words(item)[:QUERY_LENGTH].replace("`", "'")
    name = signal.title if signal else item.entity or item.type
    return f"- {name}: `{said}`" if said else f"- {name}"
