"""Nodes 08, 09 and 11: the model's causes, what it wants to see, and what the passages are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from rca.knowledge.index.roles import section_role
from rca.llm import menu
from rca.llm.briefing import Briefing, was_looked_up
from rca.llm.consultation import Consultation
from rca.llm.proposals import Proposal, Rejected, checked
from rca.llm.question import Question, Section
from rca.llm.replies import Name, Sentence, Shape, at_most
from rca.llm.text import clip
from rca.reason.case import Case
from rca.reason.observations import shows_fault
from rca.reason.refinement import says_why
from rca.state import Hypothesis, MatrixRow, Passage, RagEvidence
from rca.state.llm import Lookup
from rca.state.rag import SHIPPED

FIRST_LOOK, LATER_LOOK = 3500, 5000  # tokens of facts


class Classified(Shape):
    id: Name
    kind: Literal["KNOWN_SYMPTOM", "KNOWN_CAUSE", "TROUBLESHOOTING", "CONFIGURATION", "BACKGROUND"]


class Proposals(Shape):
    analysis: Sentence = ""  # first, so that the model reasons before it answers
    hypotheses: Annotated[list[Proposal], *at_most(2)]
    lookups: Annotated[list[menu.EvidenceRequest], *at_most(menu.MOST_AT_ONCE)] = []
    passages: Annotated[list[Classified], *at_most(4)] = []


@dataclass(frozen=True)
class SoFar:
    """What the investigation knows besides its evidence."""

    incident: Section
    findings: Sequence[tuple[Hypothesis, MatrixRow]]
    passages: list[Passage]
    classes: list[RagEvidence]
    lookups: list[Lookup]
    looked_up: list[Passage]
    can_look_up: bool


class Proposed(NamedTuple):
    hypotheses: list[Hypothesis]
    lookups: list[Lookup]
    classes: list[RagEvidence]  # those of the passages, with the model's filled in


async def propose(model: Consultation, briefing: Briefing, so_far: SoFar) -> Proposed | None:
    """None if there is nothing, or nothing new, to ask about."""
    news = [item.id for item in briefing.ranked if item.standing != "normal"]
    news += (lookup.label for lookup in so_far.lookups)
    if not shows_fault(briefing.case, briefing.ranked) or not model.is_news(news):
        return None
    matched = {c.id for c in so_far.classes if c.classification != "IRRELEVANT"}
    # The shipped runbooks say what the findings do. The site's may be beyond the rules' reading.
    sites = (p for p in so_far.passages if p.source != SHIPPED)
    relevant = [p for p in sites if p.id in matched or _unclassified(p)]
    relevant = sorted(relevant, key=lambda passage: passage.id not in matched)[:4]
    sections = _sections(briefing, so_far, relevant)
    facts = [line for section in sections for line in section.lines]

    def objection(reply: Proposals) -> str:
        try:
            for best in reply.hypotheses[:1]:
                checked(briefing, best, facts)
        except Rejected as rejected:
            # With lookups to run, the model gets another turn anyway.
            return "" if reply.lookups and so_far.can_look_up else f"In its first cause, {rejected}"
        return ""

    budget = LATER_LOOK if any(not lookup.brief for lookup in so_far.lookups) else FIRST_LOOK
    note = menu.instructions(so_far.can_look_up)
    reply = await model.ask(
        Question("hypotheses", Proposals, sections, budget, 900, note, objection)
    )
    proposed = []
    for place, proposal in enumerate(reply.hypotheses):
        if place:  # one incident has one best explanation; the rest are rivals
            proposal.likelihood = "LOW"
        shown = (*relevant, *so_far.looked_up)
        proposal.documents = [p.id for p in shown if p.id in proposal.documents]
        try:
            proposed.append(checked(briefing, proposal, facts))
            model.drop(len(proposal.quotes) - len(proposed[-1].quotes))
        except Rejected:
            model.drop()
    # A passage that no rule matched enters the report only as the source of a likely cause.
    matched |= {id_ for h in proposed if h.initial_confidence != "LOW" for id_ in h.documents}
    open_ = {p.id for p in relevant if _unclassified(p) and p.id in matched}
    said = {c.id: c.kind for c in reply.passages if c.id in open_}
    classes = [
        c.model_copy(update={"classification": said.get(c.id, c.classification)})
        for c in so_far.classes
    ]
    lookups = menu.chosen(reply.lookups, so_far.lookups, briefing) if so_far.can_look_up else []
    return Proposed(proposed, lookups, classes)


def _sections(briefing: Briefing, so_far: SoFar, passages: list[Passage]) -> list[Section]:
    changes = [item for item in briefing.ranked if item.change]
    seen = [item for item in briefing.ranked if not item.change and not was_looked_up(item)]
    causes = [(h, row) for h, row in so_far.findings if h.status == "SUPPORTED" and not h.effect_of]
    findings = [_finding(briefing.case, *pair) for pair in causes[:3]]
    excerpts = [menu.passage_line(p, "unclassified" * _unclassified(p)) for p in passages]
    return [
        so_far.incident,
        Section("Findings of the rules", findings, share=0.12),
        briefing.paths(),
        *menu.results(briefing, so_far.lookups, so_far.looked_up),
        briefing.section("Changes", changes, share=0.15),
        Section("Runbook passages", excerpts, share=0.12),
        briefing.section("Evidence", seen),
    ]


def _finding(case: Case, hypothesis: Hypothesis, row: MatrixRow) -> str:
    note = "says why" if says_why(case, hypothesis) else "may be only a symptom"
    return f"{clip(hypothesis.description, 500)} [{', '.join(row.required[:4])}] ({note})"


def _unclassified(passage: Passage) -> bool:
    return passage.document_type != "incident" and section_role(passage.section) is None
