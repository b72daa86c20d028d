"""`rca ask` with a model: it answers from the stored run, and may ask for more."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from rca.catalog import Catalog
from rca.llm import menu
from rca.llm.briefing import Briefing, incident_section, was_looked_up
from rca.llm.checks import unfounded
from rca.llm.consultation import Consultation
from rca.llm.question import Question, Section
from rca.llm.replies import Ids, Sentence, Shape, at_most
from rca.llm.text import clip
from rca.reason.answers import Statement
from rca.reason.case import Case
from rca.reason.routing import MAX_ROUNDS
from rca.state import State
from rca.state.llm import Answers, Lookup
from rca.text.commands import holds_command

LookUp = Callable[[list[Lookup]], Awaitable[Answers]]


class Cited(Shape):
    text: Sentence
    evidence: Ids = []


class Reply(Shape):
    answer: Annotated[list[Cited], *at_most(5)]
    lookups: Annotated[list[menu.EvidenceRequest], *at_most(menu.MOST_AT_ONCE)] = []


async def ask(
    model: Consultation,
    state: State,
    catalog: Catalog,
    question: str,
    by_rule: list[Statement],
    look_up: LookUp | None,
) -> list[Statement]:
    """The sentences that pass the checks. What the lookups bring is added to `state`."""
    for round_ in range(1, MAX_ROUNDS + 1):
        briefing = Briefing(Case(catalog, state.evidence, state.topology))
        sections = _sections(state, briefing, question, by_rule)
        may_look = look_up is not None and round_ < MAX_ROUNDS
        note = f"{menu.instructions(may_look)}\nAnswer in the language of the question."
        reply = await model.ask(Question("ask", Reply, sections, 4500, 700, note))
        wanted = menu.chosen(reply.lookups, state.llm.lookups, briefing)
        if not (look_up and may_look and wanted):
            break
        (await look_up(wanted)).add_to(state)
    facts = [line for section in sections for line in section.lines]
    shown = {line.partition(" | ")[0] for line in facts}
    kept = [
        Statement(text=said.text, cites=said.evidence, author="model")
        for said in reply.answer
        if said.text and shown.issuperset(said.evidence)
        if not unfounded(briefing.case, said.text, facts) and not holds_command(said.text)
    ]
    model.drop(len(reply.answer) - len(kept))
    return kept


def _sections(
    state: State, briefing: Briefing, question: str, by_rule: list[Statement]
) -> list[Section]:
    verdict = f"{state.rca.verdict}, confidence {state.confidence.level}: {state.rca.root_cause}"
    weighed = [f"{h.id} | {h.status} | {h.description} {h.reason}" for h in state.hypotheses]
    pointed = briefing.items(id_ for statement in by_rule for id_ in statement.cites)
    rest = [item for item in briefing.ranked if item not in pointed and not was_looked_up(item)]
    return [
        Section("Question", [question], share=0.2),
        incident_section(state.incident, state.environment, state.target),
        Section("Verdict", [verdict, *state.confidence.reason], share=0.1),
        Section("Hypotheses", [clip(line, 600) for line in weighed], share=0.2),
        Section("Not checked", [*state.coverage.not_checked, *state.coverage.cut], share=0.06),
        *menu.results(briefing, state.llm.lookups, state.rag.targeted_results),
        briefing.section("Evidence", pointed + rest),
    ]
