"""Nodes 04 and 06: symptoms in evidence that no rule knows, and phrases to search for."""

from typing import Annotated

from rca.llm.briefing import Briefing, was_looked_up
from rca.llm.checks import verified
from rca.llm.consultation import Consultation
from rca.llm.question import Question
from rca.llm.replies import Name, Quoted, Shape, at_most
from rca.reason.observations import shows_fault
from rca.state import Symptom, fresh_ids


class Symptoms(Shape):
    symptoms: Annotated[list[Quoted], *at_most(4)]
    searches: Annotated[list[Name], *at_most(3)] = []


def carry_over(known: list[Symptom], earlier: list[Symptom]) -> list[Symptom]:
    """The rules' symptoms, then those that the model found in earlier rounds."""
    return _numbered(known, [symptom for symptom in earlier if symptom.author == "model"])


async def add_symptoms(
    model: Consultation, briefing: Briefing, known: list[Symptom]
) -> tuple[list[Symptom], list[str]]:
    """All the symptoms, and the search phrases. The model only points: the words are the line's."""
    unjudged = [
        item
        for item in briefing.ranked
        if item.standing == "context" and not (item.signal or item.change or item.apart)
        if not was_looked_up(item)
    ]
    if not shows_fault(briefing.case, briefing.ranked) or not model.is_news(i.id for i in unjudged):
        return known, []
    sections = (briefing.section("Evidence", unjudged),)
    reply = await model.ask(Question("symptoms", Symptoms, sections, 700, 350))
    told = {id_ for symptom in known for id_ in symptom.evidence_ids}
    untold = {item.id: item for item in unjudged if item.id not in told}
    found = []
    for said in reply.symptoms:
        if not (quote := verified(briefing, said)):
            model.drop()
        elif item := untold.pop(quote.evidence_id, None):
            found.append(
                Symptom(
                    id="",
                    category="unfamiliar",
                    description=briefing.attributed(quote),
                    severity="LOW",  # the model's word alone must not make a target sick
                    evidence_ids=[item.id],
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
