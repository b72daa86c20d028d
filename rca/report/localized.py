"""A stored result with its sentences in the reader's language and time zone."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from rca.catalog.locale import translator
from rca.catalog.locale.translator import Translator
from rca.state import (
    Action,
    CausalStep,
    Change,
    Confidence,
    Coverage,
    ErasureSet,
    Evidence,
    Hypothesis,
    Impact,
    ImpactItem,
    MatrixRow,
    Model,
    Passage,
    Rca,
    SourceCoverage,
    State,
    Symptom,
    TimelineEntry,
)
from rca.state.rag import SHIPPED, Rag

Part = TypeVar("Part", bound=Model)
Reword = Callable[[str], str]

# The fields that hold the product's own sentences, or parts that do. All else is data.
PROSE: dict[type[Model], tuple[str, ...]] = {
    State: (
        *("events", "logs", "metrics", "coverage", "symptoms", "timeline", "changes", "rag"),
        *("hypotheses", "evidence_matrix", "causal_chain", "impact", "confidence", "rca"),
        "actions",
    ),
    Action: ("action",),
    CausalStep: ("cause",),
    Change: ("summary",),
    Confidence: ("reason", "missing"),
    Coverage: ("sources", "cut", "not_checked", "notes"),
    ErasureSet: ("name",),
    Evidence: ("summary",),
    Hypothesis: ("description", "reason", "missing_evidence"),
    Impact: ("user_impact", "affected", "healthy", "not_checked", "erasure_sets"),
    ImpactItem: ("description",),
    MatrixRow: ("critical_missing",),
    Rag: ("initial_results", "targeted_results"),
    Rca: ("root_cause", "summary", "also_seen"),
    SourceCoverage: ("detail",),
    Symptom: ("description",),
    TimelineEntry: ("event",),
}
_RUNBOOK_LINE = re.compile(r"^(- |#+ )?(.+?)( `[^`]+`)?$", re.MULTILINE)


def translator_for(state: State, language: str) -> Translator:
    """One that leaves alone what the sources said, and the names that a person gave."""
    said = [item.raw for item in state.evidence if item.raw != item.summary]
    given = [item.entity for item in state.evidence if item.given]
    errors = [item.error for item in state.evidence if item.type == "log"]
    return translator(language).keeping([*said, *errors, *given, state.incident.alert_name])


def localized(part: Part, reword: Reword) -> Part:
    """A copy in which each sentence has been through `reword`."""
    if isinstance(part, Passage):
        return part.model_copy(update=_runbook(part, reword))
    update = {name: _reworded(getattr(part, name), reword) for name in PROSE[type(part)]}
    return part.model_copy(update=update)


def _reworded(value: Any, reword: Reword) -> Any:
    if isinstance(value, list):
        return [_reworded(item, reword) for item in value]
    return reword(value) if isinstance(value, str) else localized(value, reword)


def _runbook(passage: Passage, reword: Reword) -> dict[str, str]:
    """A built-in runbook is made of the catalog's text. A site's own is quoted as it is."""
    if passage.source != SHIPPED:
        return {}
    content = _RUNBOOK_LINE.sub(
        lambda line: f"{line[1] or ''}{reword(line[2])}{line[3] or ''}", passage.content
    )
    return {"title": reword(passage.title), "section": reword(passage.section), "content": content}
