"""Node 15: the steps from the cause to the symptoms that no failure mode spells out."""

from typing import Annotated

from rca.llm.briefing import evidence_line, evidence_section, ranked
from rca.llm.consultation import Consultation
from rca.llm.grounding import Facts
from rca.llm.question import Question, Section
from rca.llm.replies import LOWER, Ids, Sentence, Shape, at_most
from rca.reason.case import Case
from rca.state import CausalStep, Hypothesis, Layer, MatrixRow, fresh_ids


class Link(Shape):
    layer: Annotated[Layer, LOWER]
    text: Sentence
    evidence: Ids


class Links(Shape):
    steps: Annotated[list[Link], *at_most(4)]


async def extend_chain(
    model: Consultation,
    case: Case,
    hypotheses: list[Hypothesis],
    matrix: list[MatrixRow],
    steps: list[CausalStep],
) -> list[CausalStep]:
    """The chain, with the model's steps after those that the rules gave the first cause."""
    if not steps:
        return steps
    cause = next(h for h in hypotheses if h.id == steps[0].hypothesis_id)
    row = next(row for row in matrix if row.hypothesis_id == cause.id)
    known = [step for step in steps if step.hypothesis_id == cause.id]
    # A proposal's first step holds all its evidence, and says nothing of how one led to another.
    told = known if cause.author == "catalog" else known[1:]
    untold = {*row.supporting, *row.explained} - {i for step in told for i in step.evidence_ids}
    items = [item for item in ranked(case) if item.id in untold and item.standing != "normal"]
    if not model.is_news(item.id for item in items):
        return steps
    sections = (
        Section("Root cause", [cause.description]),
        Section("Known steps", [step.cause for step in known[1:]], share=0.25),
        evidence_section(case, items),
    )
    reply = await model.ask(Question("chain", Links, sections, 1200, 350))
    facts = Facts(case, [evidence_line(case, item) for item in items], cause.description)
    added: list[CausalStep] = []
    for link in reply.steps:
        cited = [item.id for item in items if item.id in link.evidence]
        if not cited or not facts.bear_out(link.text) or any(s.cause == link.text for s in added):
            model.drop()
            continue
        model.drop(len(set(link.evidence)) - len(cited))
        update = {"layer": link.layer, "cause": link.text, "evidence_ids": cited, "author": "model"}
        added.append(known[0].model_copy(update=update))
    # What the users felt comes last.
    felt = [step for step in known[1:] if step.layer == "service"]
    chain = [*(s for s in known if s not in felt), *added, *felt]
    chain += [step for step in steps if step not in known]
    return [
        step.model_copy(update={"id": id_, "step": number})
        for number, (step, id_) in enumerate(zip(chain, fresh_ids("CAUSE"), strict=False), 1)
    ]
