"""Nodes 18 and 19: the prose for a settled verdict, and actions where the catalog has none."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from rca.llm.commands import changes_something, is_safe, reaches_out
from rca.llm.consultation import Consultation
from rca.llm.grounding import Facts, strangers
from rca.llm.question import Question, Section
from rca.llm.replies import LOWER, Command, Ids, Sentence, Shape, at_most
from rca.llm.text import clip
from rca.reason.case import Case
from rca.reason.citations import names
from rca.state import (
    Action,
    ActionType,
    CausalStep,
    Entity,
    Hypothesis,
    Impact,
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


class Statement(Shape):
    text: Sentence
    evidence: Ids


class Translated(Statement):
    """Only English can be checked against the facts, so each sentence is written in it first."""

    translation: Sentence = ""


S = TypeVar("S", bound=Statement)


class Advice(Shape):
    type: Annotated[ActionType, LOWER]
    text: Sentence
    command: Command = ""


class Prose(Shape, Generic[S]):
    summary: Annotated[list[S], *at_most(4)]
    actions: Annotated[list[Advice], *at_most(4)] = []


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
            *((s.description, s.evidence_ids) for s in _telling(given)),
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
        notes.append(
            f"Write each summary `text` in English and its `translation` in {language}. Write"
            f" each action's `text` in {language}. Keep names, figures and commands as they are."
        )
    shape: type[Prose[Any]] = Prose[Statement] if english else Prose[Translated]
    tokens = 650 if english else 1300
    reply = await model.ask(Question("report", shape, sections, 1300, tokens, " ".join(notes)))

    lines = [line for section in sections for line in section.lines]
    actions = [
        _action(model, case, advice, "\n".join(lines), cause)
        for advice in reply.actions
        if advice.type in kinds
    ]
    written = rca.model_copy(update={"proposed_actions": [a for a in actions if a]})
    if english and not cause:
        return written
    known = {id_ for ids in cited.values() for id_ in ids}
    facts = Facts(case, lines, rca.root_cause)
    for statement in reply.summary:
        statement.text = _CITATION.sub("", statement.text)
        statement.evidence = [id_ for id_ in statement.evidence if id_ in known]
    kept = [s for s in reply.summary if facts.bear_out(s.text) and (s.evidence or not cause)]
    if cause and not (kept and _states(case, kept[0].text, cause)):
        kept = []
    model.drop(len(reply.summary) - len(kept))
    if kept:
        sentences = {_shown(model, facts, statement): statement.evidence for statement in kept}
        prose = " ".join(_cited(text, ids) for text, ids in sentences.items())
        # Where there is no cause, the rules' words on what is and is not known stay first.
        others = [h.description for h in given.hypotheses if h.id in rca.hypothesis_ids[1:]]
        also = (f"A separate fault: {description}" for description in others)
        written.summary = " ".join((prose, *also) if cause else (rca.summary, prose))
        written.summary_author = "model"
    return written


def _telling(given: Conclusions) -> list[Symptom]:
    """A symptom that the cause does not explain, or in the model's words, could suggest another."""
    causes = given.rca.hypothesis_ids
    told = [h for h in given.hypotheses if h.id in causes or h.effect_of in causes]
    explained = {id_ for hypothesis in told for id_ in hypothesis.explains}
    ruled = (s for s in given.symptoms if s.severity != "LOW" and s.author != "model")
    return [s for s in ruled if s.id in explained or not causes]


def _cited(text: str, ids: list[str]) -> str:
    return clip(text, 480) + (f" [{', '.join(ids[:4])}]" if ids else "")


def _states(case: Case, sentence: str, cause: Hypothesis) -> bool:
    """It names the culprit, and says of it only what the verdict does."""
    verdict = Facts(case, [], f"{cause.description} ({_place(cause.entity)})")
    return names(sentence, cause.entity) and verdict.bear_out(sentence)


def _place(entity: Entity) -> str:
    return f"{entity.kind} {entity.label} {entity.workload} {entity.node}"


def _shown(model: Consultation, facts: Facts, statement: Statement) -> str:
    if not isinstance(statement, Translated):
        return statement.text
    translation = _CITATION.sub("", statement.translation)
    if facts.allow_translation(translation, statement.text):
        return translation
    model.drop()
    return statement.text


def _action(
    model: Consultation, case: Case, advice: Advice, facts: str, cause: Hypothesis | None
) -> Action | None:
    if cause:
        facts += f"\n{_place(cause.entity)}"
    kind, command = advice.type, advice.command
    if kind == "verification" and changes_something(command):
        kind = "mitigation"
    if (
        not advice.text
        or strangers(case, advice.text, facts)
        or reaches_out(advice.text, facts)
        or (kind != "verification" and not cause)
    ):
        model.drop()
        return None
    if not is_safe(command, facts):
        model.drop()
        command = ""
    return Action(
        priority=_PRIORITY[kind],
        type=kind,
        action=advice.text,
        command=command,
        author="model",
        cites=[cause.id] if cause else [],
    )
