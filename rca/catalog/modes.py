"""A failure mode: one way in which a kind of entity breaks, and what to do about it.

Its texts may hold `{entity}`, `{name}`, `{namespace}`, `{node}`, `{workload}`, `{device}` and the
facts of the evidence that supports it. In a command, each value is quoted for the shell.
"""

from pydantic import Field

from rca.catalog.signals import Entry, Name
from rca.catalog.terms import Clause
from rca.state import ActionType, Layer, Level


class Step(Entry):
    """A link of the causal chain. It appears only when evidence shows it."""

    layer: Layer
    text: str
    shown_by: Clause


class Advice(Entry):
    type: ActionType
    text: str
    command: str = ""


class FailureMode(Entry):
    id: Name
    title: str
    layer: Layer
    entity: str  # the kind of entity that it blames
    product: str = ""
    statement: str  # the root-cause sentence; it names the entity
    requires: list[Clause] = Field(min_length=1)  # all must hold
    supports: list[Clause] = []  # each corroborates it; one that was not measured is probed
    contradicts: list[Clause] = []  # any one rules it out
    explains: list[Clause] = []  # further effects; a cause found only from these ranks below it
    rivals: list[Name] = []  # look-alikes, weighed whenever this one is
    at_most: Level = "HIGH"  # lower for a mode that says what broke but not why
    symptom: bool = False  # it says only that the entity is failing, so it names a suspect
    confirmed_by: Clause | None = None  # without it, confidence is at most MEDIUM
    takes_offline: bool = False  # the entity's drives no longer count towards a quorum
    chain: list[Step] = []  # the steps after the cause itself
    actions: list[Advice] = Field(min_length=1)
    meaning: str = ""
    impact: str = ""

    @property
    def clauses(self) -> list[str]:
        confirming = [self.confirmed_by] if self.confirmed_by else []
        return [*self.requires, *self.supports, *self.contradicts, *self.effects, *confirming]

    @property
    def effects(self) -> list[str]:
        return [*self.explains, *(step.shown_by for step in self.chain)]

    @property
    def runbook(self) -> str:
        """The runbook as Markdown. Its steps are the mode's actions, so the two cannot differ."""
        sections = {"Meaning": self.meaning, "Impact": self.impact}
        headings = {
            "verification": "Diagnosis",
            "mitigation": "Mitigation",
            "prevention": "Prevention",
        }
        for kind, heading in headings.items():
            sections[heading] = "\n".join(
                f"- {a.text}" + (f" `{a.command}`" if a.command else "")
                for a in self.actions
                if a.type == kind
            )
        body = (f"## {heading}\n\n{text.strip()}\n" for heading, text in sections.items() if text)
        return "\n".join((f"# {self.title}\n", *body))
