"""Node 13: a second look at the model's cause, beside the rules' own and the lines near it."""

from typing import Annotated, Literal

from rca.llm.briefing import Briefing
from rca.llm.consultation import Consultation
from rca.llm.question import Question, Section
from rca.llm.replies import LOWER, Ids, Name, Shape, at_most
from rca.llm.text import clip
from rca.reason.citations import concerns
from rca.reason.proposed import row_for
from rca.state import Hypothesis, MatrixRow
from rca.text.commands import holds_command


class Review(Shape):
    contradicting: Ids = []
    missing: Annotated[list[Name], *at_most(2)] = []
    better: Annotated[Literal["finding", "proposal", "neither"], LOWER]


async def review(
    model: Consultation,
    briefing: Briefing,
    hypotheses: list[Hypothesis],
    matrix: list[MatrixRow],
    finding: Hypothesis | None,
) -> tuple[list[Hypothesis], list[MatrixRow]]:
    """The hypotheses and their rows. `finding` is what the rules would conclude alone.

    Only the model's own cause can lose here. Code can verify no more against a cause from the
    catalog or a runbook than it already has, so the model's word could not count there.
    """
    case = briefing.case
    likely = (h for h in hypotheses if h.author == "model" and h.initial_confidence != "LOW")
    if not (before := next(likely, None)) or not model.is_news([before.description]):
        return hypotheses, matrix
    cited = briefing.items([*(quote.evidence_id for quote in before.quotes), *before.cited_for])
    near = [i for i in briefing.ranked if i not in cited and concerns(case, i, before.entity)]
    causes = [f"Proposal: {before.description}"]
    causes.append(f"Finding: {clip(finding.description, 500) if finding else 'none'}")
    sections = (
        Section("Causes", causes),
        briefing.section("Lines that the proposal cites", cited),
        briefing.section("Other lines", near, share=0.3),
    )
    # The lines that it cites are never what is cut to save tokens.
    budget = 300 + int(1.45 * sum(section.tokens for section in sections[:2]))
    said = await model.ask(Question("review", Review, sections, budget, 200))
    after = before.model_copy(
        update={
            "cited_for": [id_ for id_ in before.cited_for if id_ not in said.contradicting],
            "cited_against": said.contradicting,
            "wanted": [want for want in said.missing if want and not holds_command(want)],
            "initial_confidence": before.initial_confidence if said.better == "proposal" else "LOW",
        }
    )
    row = row_for(case, after)
    after.cited_against = row.contradicting
    model.drop(len(set(said.contradicting)) - len(row.contradicting))
    return (
        [after if h is before else h for h in hypotheses],
        [row if r.hypothesis_id == after.id else r for r in matrix],
    )
