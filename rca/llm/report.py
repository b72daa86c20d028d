"""Nodes 18 and 19: the prose for a settled verdict, and actions where the catalog has none."""

import re
from dataclasses import dataclass
from typing import Annotated

from rca.llm.consultation import Consultation
from rca.llm.grounding import Facts, strangers
from rca.llm.question import Question, Section
from rca.llm.replies import Ids, Sentence, at_most
from rca.llm.text import clip
from rca.reason.case import Case
from rca.reason.citations import names
from rca.state import (
    Action,
    ActionType,
    CausalStep,
    Hypothesis,
    Impact,
    Model,
    Priority,
    Rca,
    Symptom,
)

_LANGUAGES = {
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "ja": "Japanese",
    "ko": "Korean",
    "pt": "Portuguese",
    "zh": "Chinese",
}
_PRIORITY: dict[ActionType, Priority] = {
    "verification": "P1",
    "mitigation": "P2",
    "prevention": "P3",
}
# A small model copies the citations of the line that it echoes.
_CITATION = re.compile(r" ?\[[A-Z]+-\d+(?:, [A-Z]+-\d+)*\]")
# A tired engineer pastes commands, and a log line can dictate one to the model.
_DANGEROUS = re.compile(
    r"\|\s*(sudo\s+)?(\S*/)?((ba|z|da)?sh|python\d?|perl|nc)\b|\beval\b|<\(|base64|>\s*/dev/(?!null)"
    r"|\b(rm|mkfs|wipefs|shred|dd)\b|\bmc\s+rb\b|\bdelete\b.*(\b(ns|namespaces?|pvc?|persistentv\w+)\b|--all)"
    r"|(\$\(|`)\s*(curl|wget)"
)


class Statement(Model):
    text: Sentence
    evidence: Ids


class Advice(Model):
    type: ActionType
    text: Sentence
    command: Sentence


class Prose(Model):
    summary: Annotated[list[Statement], *at_most(4)]
    actions: Annotated[list[Advice], *at_most(4)]


@dataclass(frozen=True)
class Conclusions:
    rca: Rca
    hypotheses: list[Hypothesis]
    chain: list[CausalStep]
    symptoms: list[Symptom]
    impact: Impact


async def write_prose(
    model: Consultation, case: Case, incident: Section, given: Conclusions, language: str
) -> Rca:
    """The conclusion with the model's summary and actions. The verdict and the root cause are
    never the model's to write."""
    rca = given.rca
    language = _LANGUAGES.get(re.split("[-_]", language.lower())[0], language) or "English"
    english = language.lower() == "english"
    cause = next((h for h in given.hypotheses if h.id in rca.hypothesis_ids), None)
    kinds: tuple[ActionType, ...] = ()
    if rca.verdict == "inconclusive":
        kinds = ("verification",)
    elif cause and cause.author == "model":
        kinds = ("verification", "mitigation", "prevention")
    if english and not cause and not kinds:
        return rca

    cited = {
        _cited(text, ids): ids
        for text, ids in (
            *((step.cause, step.evidence_ids) for step in given.chain),
            *((item.description, item.evidence_ids) for item in given.impact.affected[:4]),
            *((s.description, s.evidence_ids) for s in given.symptoms if s.severity != "LOW"),
        )
    }
    verdict = [f"{rca.verdict}, confidence {rca.confidence}", rca.root_cause, rca.impact]
    sections = (
        Section("Verdict", [line for line in verdict if line], share=0.35),
        incident,
        Section("Not yet known", [clip(m, 160) for m in rca.missing_evidence], share=0.12),
        Section("Causal steps, impact and symptoms", list(cited)),
    )
    notes = [f"Give actions of type {', '.join(kinds)}."] if kinds else []
    if cause:
        notes.append("The first sentence states the root cause and names no other entity.")
    if not english:
        notes.append(f"Write every `text` in {language}. Keep names and commands as they are.")
    tokens = 650 if english else 1100
    reply = await model.ask(Question("report", Prose, sections, 1300, tokens, " ".join(notes)))

    lines = [line for section in sections for line in section.lines]
    actions = [
        _action(model, case, advice, "\n".join(lines), cause)
        for advice in reply.actions
        if advice.type in kinds
    ]
    written = rca.model_copy(update={"proposed_actions": [a for a in actions if a]})
    if english and not cause:
        return written
    facts = Facts(case, lines, rca.root_cause, english)
    known = {id_ for ids in cited.values() for id_ in ids}
    for statement in reply.summary:
        statement.text = _CITATION.sub("", statement.text)
    kept = [
        statement
        for statement in reply.summary
        if facts.bear_out(statement.text) and (not cause or known & set(statement.evidence))
    ]
    if cause and not (kept and _states(case, kept[0].text, cause, rca.root_cause)):
        kept = []
    model.drop(len(reply.summary) - len(kept))
    if kept:
        sentences = {s.text: [id_ for id_ in s.evidence if id_ in known] for s in kept}
        prose = " ".join(_cited(text, ids) for text, ids in sentences.items())
        # Where there is no cause, the rules' words on what is and is not known stay first.
        others = [h.description for h in given.hypotheses if h.id in rca.hypothesis_ids[1:]]
        also = (f"A separate fault: {description}" for description in others)
        written.summary = " ".join((prose, *also) if cause else (rca.summary, prose))
        written.summary_author = "model"
    return written


def _cited(text: str, ids: list[str]) -> str:
    return clip(text, 480) + (f" [{', '.join(ids[:4])}]" if ids else "")


def _states(case: Case, sentence: str, cause: Hypothesis, root_cause: str) -> bool:
    entity = cause.entity
    own = f"{root_cause} {entity.label} {entity.workload} {entity.node}"
    return names(sentence, entity) and not strangers(case, sentence, own)


def _action(
    model: Consultation, case: Case, advice: Advice, facts: str, cause: Hypothesis | None
) -> Action | None:
    if cause:
        facts += f"\n{cause.entity.label} {cause.entity.workload} {cause.entity.node}"
    if not advice.text or strangers(case, advice.text, facts):
        model.drop()
        return None
    command = advice.command
    hosts = re.findall(r"://([\w.-]+)", command)
    foreign = [h for h in hosts if h not in ("localhost", "127.0.0.1") and h not in facts]
    # A command that was cut to length would do something else than was meant.
    if foreign or _DANGEROUS.search(command) or " ... " in command:
        model.drop()
        command = ""
    return Action(
        priority=_PRIORITY[advice.type],
        type=advice.type,
        action=advice.text,
        command=command,
        author="model",
        cites=[cause.id] if cause else [],
    )
