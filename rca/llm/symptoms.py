"""Nodes 04 and 06: symptoms in evidence that no rule knows, and phrases to search for."""

from typing import Annotated

from rca.llm.briefing import evidence_line, evidence_section, ranked
from rca.llm.consultation import Consultation
from rca.llm.grounding import Facts
from rca.llm.question import Question, Section
from rca.llm.replies import Ids, Name, Sentence, Shape, at_most
from rca.llm.text import clip
from rca.reason.case import Case
from rca.reason.observations import alarming
from rca.state import Symptom, fresh_ids


class Seen(Shape):
    category: Name
    description: Sentence
    evidence: Ids


class Symptoms(Shape):
    symptoms: Annotated[list[Seen], *at_most(4)]
    searches: Annotated[list[Name], *at_most(3)] = []


def carry_over(known: list[Symptom], earlier: list[Symptom]) -> list[Symptom]:
    """The rules' symptoms, then those that the model found in earlier rounds."""
    return _numbered(known, [symptom for symptom in earlier if symptom.author == "model"])


async def add_symptoms(
    model: Consultation, case: Case, incident: Section, known: list[Symptom]
) -> tuple[list[Symptom], list[str]]:
    """All the symptoms, and the search phrases."""
    unfamiliar = [i for i in ranked(case) if not i.signal and i.standing in ("abnormal", "context")]
    if not model.is_news(item.id for item in unfamiliar):
        return known, []
    named = [symptom for symptom in known if symptom.category != "unfamiliar"]
    sections = (
        incident,
        Section("Known symptoms", [clip(s.description, 140) for s in named], share=0.2),
        evidence_section(case, unfamiliar, "Unfamiliar evidence"),
    )
    reply = await model.ask(Question("symptoms", Symptoms, sections, 2000, 350))
    told = {id_ for symptom in known for id_ in symptom.evidence_ids}
    found = []
    for seen in reply.symptoms:
        cited = [item for item in unfamiliar if item.id in seen.evidence]
        if not Facts(case, (evidence_line(case, i) for i in cited)).show(seen.description):
            model.drop()
            continue
        model.drop(len(set(seen.evidence)) - len(cited))
        ids = [item.id for item in cited]
        if not told.issuperset(ids):
            told.update(ids)
            found.append(
                Symptom(
                    id="",
                    category=seen.category.lower(),
                    description=seen.description,
                    # The model's word alone must not turn a healthy cluster into a sick one.
                    severity="MEDIUM" if any(alarming(case, item) for item in cited) else "LOW",
                    evidence_ids=ids,
                    author="model",
                )
            )
    return _numbered(known, found), list(filter(None, reply.searches))


def _numbered(known: list[Symptom], added: list[Symptom]) -> list[Symptom]:
    taken = {symptom.id for symptom in known}
    ids = fresh_ids("SYM", taken | {symptom.id for symptom in added})
    return known + [
        s if s.id and s.id not in taken else s.model_copy(update={"id": next(ids)}) for s in added
    ]
