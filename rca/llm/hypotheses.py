"""Nodes 08, 09 and 11: causes that the catalog lacks, and what the passages are."""

from collections.abc import Sequence
from typing import Annotated, Literal

from rca.llm.briefing import evidence_line, evidence_section, ranked, resolve
from rca.llm.consultation import Consultation
from rca.llm.grounding import stems, strangers
from rca.llm.question import Question, Section
from rca.llm.replies import Ids, Name, Sentence, at_most
from rca.llm.text import clip
from rca.reason.case import Case
from rca.reason.citations import names
from rca.reason.matrix import build_matrix
from rca.reason.proposed import row_for
from rca.reason.validation import validate
from rca.state import Hypothesis, Layer, Level, MatrixRow, Model, Passage, RagEvidence, Symptom


class Proposal(Model):
    entity: Name
    description: Sentence
    layer: Layer
    supporting: Ids
    contradicting: Ids
    documents: Ids
    likelihood: Level
    search: Name


class Classified(Model):
    id: Name
    kind: Literal["KNOWN_SYMPTOM", "KNOWN_CAUSE", "TROUBLESHOOTING", "CONFIGURATION", "BACKGROUND"]


class Proposals(Model):
    analysis: Sentence  # first, so that the model reasons before it answers
    hypotheses: Annotated[list[Proposal], *at_most(3)]
    passages: Annotated[list[Classified], *at_most(4)]


async def propose(
    model: Consultation,
    case: Case,
    incident: Section,
    findings: Sequence[tuple[Hypothesis, MatrixRow]],
    passages: list[Passage],
    classes: list[RagEvidence],
) -> tuple[list[Hypothesis], list[RagEvidence]]:
    """The model's hypotheses, and the passages' classes with its own filled in."""
    items = ranked(case)
    if not model.is_news(item.id for item in items if item.standing != "normal"):
        return [], classes
    kinds = {c.id: c.classification for c in classes if c.classification != "IRRELEVANT"}
    relevant = [passage for passage in passages if passage.id in kinds][:4]
    sections = (
        incident,
        Section("Findings of the rules", [_finding(case, *pair) for pair in findings], share=0.12),
        Section("Runbook passages", [_passage(p, kinds[p.id]) for p in relevant], share=0.16),
        Section("Placement", _placement(case, [item.subject for item in items[:30]]), share=0.08),
        evidence_section(case, items),
    )
    reply = await model.ask(Question("hypotheses", Proposals, sections, 4000, 1000))
    proposed = []
    for place, proposal in enumerate(reply.hypotheses):
        if place:  # one incident has one best explanation; the rest are rivals
            proposal.likelihood = "LOW"
        proposal.documents = [p.id for p in relevant if p.id in proposal.documents]
        if hypothesis := _checked(model, case, proposal):
            proposed.append(hypothesis)
        else:
            model.drop()
    said = {c.id: c.kind for c in reply.passages if kinds.get(c.id) == "BACKGROUND"}
    return proposed, [
        c.model_copy(update={"classification": said.get(c.id, c.classification)}) for c in classes
    ]


def supported(
    case: Case, hypotheses: list[Hypothesis], symptoms: list[Symptom]
) -> list[tuple[Hypothesis, MatrixRow]]:
    """What the rules would conclude alone, so that the model need not say it again."""
    ruled = [h for h in hypotheses if h.author != "model"]
    rows = {row.hypothesis_id: row for row in build_matrix(case, ruled)}
    judged = validate(case, ruled, list(rows.values()), symptoms, [])
    return [(h, rows[h.id]) for h in judged if h.status == "SUPPORTED"]


def supersede(existing: list[Hypothesis], proposed: list[Hypothesis]) -> list[Hypothesis]:
    """The hypotheses of earlier rounds that stand: the model has now seen more than it had."""
    return [h for h in existing if not (proposed and h.author == "model")]


def _checked(model: Consultation, case: Case, proposal: Proposal) -> Hypothesis | None:
    entity = resolve(case, proposal.entity, case.items(proposal.supporting))
    if not entity:
        return None
    text = proposal.description
    hypothesis = Hypothesis(
        description=text if names(text, entity) else f"{entity.label}: {text}",
        layer=proposal.layer,
        entity=entity,
        initial_confidence=proposal.likelihood,
        author="model",
        cited_for=proposal.supporting,
        cited_against=proposal.contradicting,
        documents=proposal.documents,
        search_phrases=[proposal.search] if proposal.search else [],
    )
    row = row_for(case, hypothesis)
    counted = list(dict.fromkeys(row.supporting + row.explained))
    lines = [evidence_line(case, item) for item in case.items(counted)]
    around = [case.graph.entities[key].label for key in case.graph.neighbours(entity.key)]
    cited = [evidence_line(case, item) for item in case.items(proposal.supporting)]
    words = stems(text) - stems(entity.label)
    if not words & stems("\n".join(lines)) or strangers(case, text, "\n".join(cited + around)):
        return None
    # A line of evidence said again is an observation, however sure the model is of it.
    if any(len(words - stems(line)) < 2 for line in lines):
        hypothesis.initial_confidence = "LOW"
    offered = {*proposal.supporting, *proposal.contradicting}
    model.drop(len(offered - {*counted, *row.contradicting}))
    hypothesis.cited_for, hypothesis.cited_against = counted, row.contradicting
    return hypothesis


def _finding(case: Case, hypothesis: Hypothesis, row: MatrixRow) -> str:
    mode = case.catalog.modes.get(hypothesis.cause)
    note = "gives the cause" if mode and mode.at_most == "HIGH" else "may not be the whole cause"
    return f"{clip(hypothesis.description, 220)} [{', '.join(row.required[:4])}] ({note})"


def _passage(passage: Passage, kind: str) -> str:
    shown = "unclassified" if kind == "BACKGROUND" else kind
    return f"{passage.id} | {shown} | {clip(passage.title, 80)}: {clip(passage.content, 360)}"


def _placement(case: Case, keys: list[str]) -> list[str]:
    """Where the entities in trouble run, and what they call."""
    graph = case.graph
    lines = []
    for key in dict.fromkeys(keys):
        entity = graph.entities.get(key)
        if entity and entity.node and entity.kind == "pod":
            lines.append(f"{entity.name} runs on {entity.node}")
        for workload in sorted(graph.workloads(key)) if entity and entity.kind != "node" else ():
            if callees := [graph.entities[t].name for t in graph.targets(workload, "calls")]:
                lines.append(f"{graph.entities[workload].name} calls {', '.join(callees[:8])}")
    return list(dict.fromkeys(lines))
