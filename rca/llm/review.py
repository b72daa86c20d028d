"""Node 13: a second look at each proposed cause, for evidence that the proposer passed over."""

from typing import Annotated

from rca.llm.briefing import evidence_section, hypothesis_line, ranked
from rca.llm.consultation import Consultation
from rca.llm.question import Question, Section
from rca.llm.replies import Ids, Name, Shape, at_most
from rca.llm.text import clip
from rca.reason.case import Case
from rca.reason.citations import concerns
from rca.reason.proposed import row_for
from rca.state import Hypothesis, MatrixRow, Passage


class Review(Shape):
    hypothesis: Name
    supporting: Ids = []
    contradicting: Ids = []
    missing: Annotated[list[Name], *at_most(2)] = []


class Reviews(Shape):
    reviews: Annotated[list[Review], *at_most(3)]


async def review(
    model: Consultation,
    case: Case,
    hypotheses: list[Hypothesis],
    matrix: list[MatrixRow],
    passages: list[Passage],
) -> tuple[list[Hypothesis], list[MatrixRow]]:
    """The hypotheses and their rows, with the citations that passed the checks.

    Only the model's own hypotheses are put to it. Code can verify no more against a cause from the
    catalog or a runbook than it already has, so the model's word could not count there.
    """
    own = {h.id: h for h in hypotheses if h.author == "model"}
    cited = {id_ for h in own.values() for id_ in h.cited_for}
    items = [
        item
        for item in ranked(case)
        if item.id in cited or any(concerns(case, item, h.entity) for h in own.values())
    ]
    if not model.is_news([*own, *(item.id for item in items)]):
        return hypotheses, matrix
    sections = (
        Section(
            "Hypotheses",
            [f"{hypothesis_line(h)} | cites {', '.join(h.cited_for)}" for h in own.values()],
            share=0.4,
        ),
        Section(
            "Runbook passages",
            [
                f"{p.hypothesis_id} | {clip(p.content, 300)}"
                for p in passages
                if p.hypothesis_id in own
            ][:2],
            share=0.12,
        ),
        evidence_section(case, sorted(items, key=lambda item: item.id not in cited)),
    )
    reply = await model.ask(Question("review", Reviews, sections, 2000, 300))
    rows = {}
    for said in reply.reviews:
        if not (before := own.get(said.hypothesis)):
            model.drop()
            continue
        after = before.model_copy(
            update={
                "cited_for": [i for i in before.cited_for if i not in said.contradicting]
                + [i for i in said.supporting if i not in before.cited_for],
                "cited_against": before.cited_against + said.contradicting,
                "wanted": list(filter(None, said.missing)),
            }
        )
        row = row_for(case, after)
        after.cited_for = list(dict.fromkeys(row.supporting + row.explained))
        after.cited_against = row.contradicting
        offered = {*said.supporting, *said.contradicting}
        model.drop(len(offered - {*after.cited_for, *after.cited_against}))
        own[after.id], rows[after.id] = after, row
    return [own.get(h.id, h) for h in hypotheses], [rows.get(r.hypothesis_id, r) for r in matrix]
