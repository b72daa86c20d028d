"""Nodes 18 and 19: actions where the catalog has none, and the summary in another language.

The summary itself is built from the verified chain, so the model has no prose in which to assert.
"""

import re
from typing import Annotated

from rca.catalog.locale import language_code
from rca.llm.checks import unfounded
from rca.llm.consultation import Consultation
from rca.llm.question import Question, Section, prompt
from rca.llm.replies import LOWER, Command, Paragraph, Sentence, Shape, at_most
from rca.llm.text import clip
from rca.reason.case import Case
from rca.reason.citations import names
from rca.state import Action, ActionType, Hypothesis, Priority, Rca, Symptom
from rca.text.commands import holds_command, only_reads

_LANGUAGES = {
    "de": "German",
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
_THIS_MACHINE = ("localhost", "127.0.0.1")


class Advice(Shape):
    type: Annotated[ActionType, LOWER]
    text: Sentence
    command: Command = ""


class Report(Shape):
    actions: Annotated[list[Advice], *at_most(4)] = []
    translation: Paragraph = ""


async def advise(
    model: Consultation,
    case: Case,
    incident: Section,
    rca: Rca,
    hypotheses: list[Hypothesis],
    symptoms: list[Symptom],
    language: str,
) -> Rca:
    """The conclusion with the model's actions. The verdict is never the model's to write."""
    cause = next((h for h in hypotheses if h.id in rca.hypothesis_ids), None)
    proposed = bool(cause and cause.author == "model")
    kinds: list[ActionType] = list(_PRIORITY) if proposed else []
    seen = [] if cause else [s.description for s in symptoms if s.severity != "LOW"]
    if rca.verdict == "inconclusive" and seen:
        kinds = ["verification"]
    # The product's own translations cover what its rules write.
    foreign = language_code(language) != "en" and (proposed or not language_code(language))
    if not kinds and not foreign:
        return rca

    text = rca.summary if rca.root_cause in rca.summary else f"{rca.root_cause} {rca.summary}"
    sections = (
        Section("Summary", [text]),
        Section("Where", [_place(cause)] if cause else []),
        Section("Lines", [quote.text for quote in cause.quotes] if cause else [], share=0.3),
        incident,
        Section("Not yet known", [clip(m, 160) for m in rca.missing_evidence], share=0.12),
        Section("Symptoms", seen, share=0.4),
    )
    notes = [f"Give actions of type {', '.join(kinds)}." if kinds else "Give no actions."]
    if foreign:
        name = _LANGUAGES.get(re.split("[-_]", language.lower())[0], language)
        notes.append(prompt("translation").format(language=name))
    tokens = 1400 if foreign else 500
    reply = await model.ask(Question("report", Report, sections, 1100, tokens, " ".join(notes)))

    facts = [line for section in sections for line in section.lines]
    wanted = (advice for advice in reply.actions if advice.type in kinds)
    actions = [action for a in wanted if (action := _action(model, case, a, facts, cause))]
    written = rca.model_copy(update={"proposed_actions": actions})
    if foreign and _is_faithful(case, reply.translation, text, cause):
        written.summary, written.summary_author = reply.translation, "model"
    elif foreign:
        model.drop()
    return written


def _place(cause: Hypothesis) -> str:
    return ", ".join(
        f"{field} {value}" for field, value in cause.entity if value and isinstance(value, str)
    )


def _is_faithful(case: Case, translation: str, text: str, cause: Hypothesis | None) -> bool:
    """Names and figures are the same in any language. No more than that can be checked."""
    lost = cause and names(text, cause.entity) and not names(translation, cause.entity)
    brought = unfounded(case, translation, [text]) or holds_command(translation)
    return bool(translation) and not lost and not brought


def _action(
    model: Consultation, case: Case, advice: Advice, facts: list[str], cause: Hypothesis | None
) -> Action | None:
    def is_ours(host: str) -> bool:
        return host in _THIS_MACHINE or bool(case.graph.find(host))

    command = advice.command
    # One that the model copied from a log is the log's, whatever it does.
    if not only_reads(command, is_ours) or any(command in line for line in facts):
        command = ""
    left_out = command != advice.command
    retold = left_out and " ".join(advice.command.split()[:2]) in advice.text
    strange = [name for name in unfounded(case, advice.text, facts) if not name.isdigit()]
    if not advice.text or retold or strange or holds_command(advice.text):
        model.drop()
        return None
    model.drop(left_out)
    return Action(
        # A check whose command was left out may be no check at all, so it never comes first.
        priority=max(_PRIORITY[advice.type], "P2" if left_out else "P1"),
        type=advice.type,
        action=advice.text,
        command=command,
        author="model",
        cites=[cause.id] if cause else [],
    )
