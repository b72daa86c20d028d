"""Nodes 08, 09 and 11: causes that the catalog lacks, and what the passages are."""

from collections.abc import Sequence
from typing import Annotated, Literal

from rca.knowledge.index.roles import section_role
from rca.llm.briefing import evidence_line, evidence_section, ranked, resolve
from rca.llm.consultation import Consultation
from rca.llm.grounding import strangers
from rca.llm.question import Question, Section
from rca.llm.replies import LOWER, UPPER, Ids, Name, Sentence, Shape, at_most
from rca.llm.text import clip
from rca.reason.case import Case
from rca.reason.citations import names, stems
from rca.reason.matrix import build_matrix
from rca.reason.proposed import row_for
from rca.reason.validation import validate
from rca.state import (
    OTHER,
    Hypothesis,
    Layer,
    Level,
    MatrixRow,
    Passage,
    RagEvidence,
    Symptom,
)
from rca.state.rag import SHIPPED


class Proposal(Shape):
    entity: Name
    description: Sentence
    layer: Annotated[Layer, LOWER]
    supporting: Ids
    contradicting: Ids = []
    documents: Ids = []
    likelihood: Annotated[Level, UPPER]
    search: Name = ""


class Classified(Shape):
    id: Name
    kind: Literal["KNOWN_SYMPTOM", "KNOWN_CAUSE", "TROUBLESHOOTING", "CONFIGURATION", "BACKGROUND"]


class Proposals(Shape):
    analysis: Sentence = ""  # first, so that the model reasons before it answers
    hypotheses: Annotated[list[Proposal], *at_most(3)]
    passages: Annotated[list[Classified], *at_most(4)] = []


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
    matched = {c.id for c in classes if c.classification != "IRRELEVANT"}
    # The shipped runbooks say what the findings do. The site's may be beyond the rules' reading.
    sites = [p for p in passages if p.source != SHIPPED and (p.id in matched or _unclassified(p))]
    relevant = sorted(sites, key=lambda passage: passage.id not in matched)[:4]
    sections = (
        incident,
        Section("Findings of the rules", [_finding(case, *pair) for pair in findings], share=0.12),
        Section("Runbook passages", [_passage(p) for p in relevant], share=0.16),
        Section("Placement", _placement(case, [item.subject for item in items[:30]]), share=0.08),
        evidence_section(case, items),
    )
    reply = await model.ask(Question("hypotheses", Proposals, sections, 4000, 850))
    proposed = []
    for place, proposal in enumerate(reply.hypotheses):
        if place:  # one incident has one best explanation; the rest are rivals
            proposal.likelihood = "LOW"
        proposal.documents = [p.id for p in relevant if p.id in proposal.documents]
        if hypothesis := _checked(model, case, proposal):
            proposed.append(hypothesis)
        else:
            model.drop()
    # A passage that no rule matched enters the report only as the source of a likely cause.
    matched |= {id_ for h in proposed if h.initial_confidence != "LOW" for id_ in h.documents}
    open_ = {p.id for p in relevant if _unclassified(p) and p.id in matched}
    said = {c.id: c.kind for c in reply.passages if c.id in open_}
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
    """The hypotheses that stand. The model's new ones replace those of its earlier rounds, and
    the rules' bare pointer to a suspect."""
    likely = any(hypothesis.initial_confidence != "LOW" for hypothesis in proposed)
    return [
        h
        for h in existing
        if not (proposed and h.author == "model")
        and not (likely and h.author == "catalog" and h.cause == OTHER)
    ]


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


def _unclassified(passage: Passage) -> bool:
    return passage.document_type != "incident" and section_role(passage.section) is None


def _passage(passage: Passage) -> str:
    shown = "unclassified" if _unclassified(passage) else clip(passage.section, 40)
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
