"""Node 15: the steps from the model's cause to the symptoms, which no failure mode spells out.

The model picks the lines and their order, and code words the steps, so none can blame a victim.
"""

from typing import Annotated

from rca.llm.briefing import Briefing
from rca.llm.checks import verified
from rca.llm.consultation import Consultation
from rca.llm.question import Question, Section
from rca.llm.replies import LOWER, Quoted, Shape, at_most
from rca.state import CausalStep, Hypothesis, Layer, MatrixRow, fresh_ids


class Link(Quoted):
    layer: Annotated[Layer, LOWER]


class Links(Shape):
    steps: Annotated[list[Link], *at_most(3)]


async def extend_chain(
    model: Consultation,
    briefing: Briefing,
    hypotheses: list[Hypothesis],
    matrix: list[MatrixRow],
    steps: list[CausalStep],
) -> list[CausalStep]:
    """The chain, with the model's steps before that of what the users felt."""
    cause = next((h for h in hypotheses if steps and h.id == steps[0].hypothesis_id), None)
    if not cause or cause.author == "catalog":
        return steps
    row = next(row for row in matrix if row.hypothesis_id == cause.id)
    known = [step for step in steps if step.hypothesis_id == cause.id]
    told = {id_ for step in known[1:] for id_ in step.evidence_ids}
    told |= {quote.evidence_id for quote in cause.quotes}
    untold = {i.id: i for i in briefing.ranked if i.id in row.explained and i.id not in told}
    if not model.is_news(untold):
        return steps
    sections = (
        Section("Root cause and known steps", [step.cause for step in known], share=0.4),
        briefing.section("Evidence", untold.values()),
    )
    reply = await model.ask(Question("chain", Links, sections, 900, 300))
    added: list[CausalStep] = []
    for link in reply.steps:
        if (quote := verified(briefing, link)) and untold.pop(quote.evidence_id, None):
            shown = {"cause": briefing.attributed(quote), "evidence_ids": [quote.evidence_id]}
            added.append(
                known[0].model_copy(update=shown | {"layer": link.layer, "author": "model"})
            )
        else:
            model.drop()
    felt = [step for step in known[1:] if step.layer == "service"]
    chain = [*(s for s in known if s not in felt), *added, *felt]
    ids = fresh_ids("CAUSE")
    numbered = [step.model_copy(update={"step": n}) for n, step in enumerate(chain, 1)]
    others = [step for step in steps if step not in known]
    return [step.model_copy(update={"id": next(ids)}) for step in numbered + others]
