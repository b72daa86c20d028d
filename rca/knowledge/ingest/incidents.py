"""A confirmed incident, written as a document for the index."""

import yaml

from rca.catalog import Catalog
from rca.errors import InputError
from rca.knowledge.search.queries import QUERY_LENGTH, SEEN_ON, own_words, places
from rca.knowledge.search.signs import is_error, sign
from rca.knowledge.search.stated_cause import stated_cause
from rca.secrets import redact
from rca.state import Evidence, Hypothesis, State

MAX_SYMPTOMS = 30


def incident_document(catalog: Catalog, state: State, cause: str, fix: str) -> tuple[str, str]:
    """The true cause as a sentence, and the Markdown.

    `cause` is a sentence, a failure mode's id, a hypothesis's id, or empty for the result's own.
    """
    hypothesis, mode, sentence = _truth(catalog, state, " ".join(cause.split()))
    shown = _marks(catalog, state, hypothesis)
    examples: dict[str, Evidence] = {}
    for item in shown:
        examples.setdefault(sign(catalog, item), item)
    incident, entities = state.incident, places(shown)[:MAX_SYMPTOMS]
    alert = "" if incident.alert_name in incident.id else incident.alert_name
    front = {
        "title": f"Incident {incident.id} {alert}".strip(),
        "document_type": "incident",
        "cause": mode,
        "signals": list(examples),
        "entities": entities,
    }
    symptoms = [_symptom(catalog, item) for item in examples.values()][:MAX_SYMPTOMS]
    symptoms[:0] = [f"- {SEEN_ON} {', '.join(entities)}"] if entities else []
    sections = {
        "Symptoms": "\n".join(symptoms),
        "Root cause": sentence,
        "Resolution": fix.strip(),
    }
    body = "".join(f"\n## {name}\n\n{text}\n" for name, text in sections.items() if text)
    header = yaml.safe_dump(front, allow_unicode=True, sort_keys=False)
    return redact(sentence), f"---\n{header}---\n{redact(body)}"


def _marks(catalog: Catalog, state: State, hypothesis: Hypothesis | None) -> list[Evidence]:
    """The evidence by which to know the incident again, the deciding item first.

    What is merely unusual is left out, as it varies from one incident to the next.
    """
    items = {item.id: item for item in state.evidence if item.abnormal}
    rows = (r for r in state.evidence_matrix if hypothesis and r.hypothesis_id == hypothesis.id)
    required = [items[id_] for row in rows for id_ in row.required if id_ in items]
    seen = [items[id_] for s in state.symptoms for id_ in s.evidence_ids if id_ in items]
    marks = [*required, *filter(catalog.alarming, seen)] or seen
    # A symptom decides nothing while there is an error to go by.
    return sorted(marks, key=lambda item: catalog.is_symptom(item) and not is_error(catalog, item))


def _truth(catalog: Catalog, state: State, cause: str) -> tuple[Hypothesis | None, str, str]:
    """The hypothesis whose evidence marks the incident, the cause's id, and the sentence.

    A person's own sentence has no id, so that no later finding of the rules can claim it.
    """
    leading = state.hypotheses[0] if state.rca.verdict == "identified" else None
    named = next((h for h in state.hypotheses if cause in (h.id, h.cause)), None)
    if not cause and not leading:
        raise InputError(
            f"{state.incident.id}: the verdict was {state.rca.verdict}; give the cause with --cause"
        )
    if hypothesis := named if cause else leading:
        by_rule = hypothesis.author == "catalog" or hypothesis.cause in catalog.modes
        mode = hypothesis.cause if by_rule else ""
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
