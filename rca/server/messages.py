"""What Slack and the generic webhook are told about a result."""

import html
import re
from collections.abc import Sequence
from typing import Any, Literal
from urllib.parse import quote

from pydantic import ConfigDict, Field

from rca.catalog.locale import translator
from rca.catalog.locale.translator import Translator
from rca.knowledge.ingest.confirmation import with_confirmation
from rca.report import recheck
from rca.report.view import Report, for_reader
from rca.settings import Settings
from rca.state import Entity, Level, Model, State, Verdict
from rca.state.recheck import Recheck
from rca.units import counted

RECHECK = "recheck; "  # starts the conclusion of a message that tells of one
SECTION = 3000  # characters; Slack refuses a whole message if one text is over its limit
LIST_SECTIONS = 3  # for the investigations that share a cause. Any more of them are only counted

_MARKUP = [
    (re.compile(r"<(?=\S)"), "< "),  # <!channel>, <@U123>, <mailto:…|label>, <a href=…>
    (re.compile(r"(?<!\w)@(?=\w)"), "(at)"),
    (re.compile(r"://"), "[:]//"),
    (re.compile(r"(?i)\b(www)\."), r"\1[.]"),
    (re.compile(r"\]\("), "] ("),
]


def inert(text: str, width: int = 1000) -> str:
    """Text from alerts and logs, so that no chat service reads a mention or a link in it."""
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return text if len(text) <= width else text[: width - 1] + "…"


class FirstAction(Model):
    action: str
    command: str


class Recovery(Model):
    verdict: Literal["recovered", "still_failing", "unknown"]
    symptoms: list[str] = Field(description="Each with its outcome, and its before and after")


class Message(Model):
    """The body of the generic webhook. Fields may be added within a version, never changed."""

    model_config = ConfigDict(defer_build=False)  # else FastAPI warns when it describes it

    version: Literal[1] = 1
    id: str = Field(description="The investigation")
    revision: int = Field(description="1, then one more each time later alerts change the cause")
    status: Literal["completed", "failed"]
    alert: str
    about: str = Field(description="The workload, node or storage cluster that its alerts share")
    headline: str
    verdict: Verdict
    cause: str
    failure_mode: str | None = Field(description="Its id in the catalog, once `identified`")
    entity: Entity | None = Field(description="What is at fault, once `identified`")
    confidence: Level
    impact: str
    first_action: FirstAction | None
    warnings: list[str] = Field(description="What went wrong with the investigation itself")
    seen_before: list[str] = Field([], description="Confirmed incidents that were like this one")
    link: str = Field(description="The report")
    page: str = Field(description="The investigation's page")
    same_cause_as: str | None = Field(
        None, description="An investigation with this cause that the channel has lately heard of"
    )
    recheck: Recovery | None = Field(
        None, description="Set in the one message that follows when all its alerts have resolved"
    )


def conclusion(state: State) -> str:
    """Equal for two results that tell the team the same thing, however they are worded."""
    causes = (h for h in state.hypotheses if h.id in state.rca.hypothesis_ids)
    named = sorted(f"{h.cause} on {h.entity.key}" for h in causes)
    return "; ".join([state.workflow.status, state.rca.verdict, *named])


def shared_cause(state: State) -> str:
    """Equal for two investigations that found the same fault in the same cluster; else empty."""
    if state.workflow.status != "completed" or state.rca.verdict != "identified":
        return ""
    # With no failure mode from the catalog, only the wording tells two faults of an entity apart.
    unnamed = (
        h for h in state.hypotheses if h.id in state.rca.hypothesis_ids and h.cause == "other"
    )
    return "; ".join(
        [state.environment.cluster, conclusion(state), *(h.description for h in unnamed)]
    )


def page_path(id_: str) -> str:
    return f"investigations/{quote(id_, safe='')}/"


def compose(
    state: State, settings: Settings, *, investigation: str, title: str, about: str
) -> Message:
    report = Report(for_reader(with_confirmation(state, settings.data_dir), settings))
    page = f"{settings.server.url}/{page_path(investigation)}"
    cause, first = report.faults[0].hypothesis, report.first_action
    return Message(
        id=investigation,
        revision=1,
        status="completed" if state.workflow.status == "completed" else "failed",
        alert=inert(title, 100),
        about=inert(about, 100),
        headline=report.headline,
        verdict=state.rca.verdict,
        cause=inert(report.answer),
        failure_mode=cause.cause if cause else None,
        entity=_inert_entity(cause.entity) if cause else None,
        confidence=state.confidence.level,
        impact=inert(report.impact_line),
        first_action=(
            FirstAction(action=inert(report.do_first), command=inert(first.command))
            if first
            else None
        ),
        warnings=[inert(warning) for warning in report.warnings],
        seen_before=[inert(report.seen_before(precedent)) for precedent in report.precedents],
        link=f"{page}report.html",
        page=page,
    )


def _inert_entity(entity: Entity) -> Entity:
    return entity.model_copy(update={k: inert(v) for k, v in entity if isinstance(v, str)})


def with_recheck(message: Message, result: Recheck, settings: Settings) -> Message:
    say = translator(settings.language)
    symptoms = [inert(line) for line in recheck.lines(result, say)]
    failing = result.verdict == "still_failing"
    headline = (
        say("Resolved, but still failing") if failing else say(recheck.HEADLINES[result.verdict])
    )
    recovery = Recovery(verdict=result.verdict, symptoms=symptoms)
    return message.model_copy(update={"headline": headline, "recheck": recovery})


def for_slack(messages: Sequence[Message], settings: Settings) -> dict[str, Any]:
    """One message for investigations that share a cause.

    Only the links are `mrkdwn`: Slack looks for no mention, address or format in `plain_text`.
    """
    say, first = translator(settings.language), messages[0]
    subject = first.alert + (f" ({say(first.about)})" if first.about else "")
    links = [f"<{first.link}|{say('Open the report')}>"]
    if first.recheck:
        title, lines = (
            f"{first.headline}: {subject}",
            [first.cause, "\n".join(first.recheck.symptoms)],
        )
        lines += _listed(messages, say) if len(messages) > 1 else ()
    elif first.same_cause_as:
        title = say("The same cause again: {0}", say(counted(len(messages), "investigation")))
        lines = [first.cause, *_listed(messages, say)]
    else:
        title, lines = f"{first.headline}: {subject}", _findings(first, say)
        if first.revision > 1:
            title = say("Update: {0}", title)
        if len(messages) > 1:
            lines += (
                say("{0} investigations have this cause", len(messages)),
                *_listed(messages, say),
            )
    if first.same_cause_as or len(messages) > 1:
        everyone = f"{settings.server.url}/?same_cause_as={quote(first.id, safe='')}"
        links.append(f"<{everyone}|{say('List them all')}>")
    else:
        links.append(f"<{first.page}|{say('Alerts, revisions and actions')}>")
    return {
        "text": html.escape(f"{title}. {first.cause}", quote=False),  # for notifications
        "mrkdwn": False,
        "parse": "none",
        "unfurl_links": False,
        "blocks": [
            {"type": "header", "text": _plain(title, 150)},
            *({"type": "section", "text": _plain(line, SECTION)} for line in lines if line),
            {"type": "section", "text": {"type": "mrkdwn", "text": " · ".join(links)}},
        ],
    }


def _findings(message: Message, say: Translator) -> list[str]:
    lines = [message.cause, say("Confidence: {0}", say(message.confidence)), *message.warnings]
    lines += (f"{say('Seen before')}: {incident}" for incident in message.seen_before)
    if message.impact:
        lines.append(say("Impact: {0}", message.impact))
    if first := message.first_action:
        lines += say("First action: {0}", first.action), first.command
    return lines


def _listed(messages: Sequence[Message], say: Translator) -> list[str]:
    """A line for each investigation, in as many sections as it takes."""
    sections = [""]
    for count, message in enumerate(messages):
        name = "" if message.id.startswith(message.alert) else message.alert
        line = " · ".join(filter(None, (inert(message.id), name, say(message.about)))) + "\n"
        if len(html.escape(sections[-1] + line)) > SECTION:
            if len(sections) == LIST_SECTIONS:
                return [*sections, say("And {0} more", len(messages) - count)]
            sections.append("")
        sections[-1] += line
    return sections


def _plain(text: str, limit: int) -> dict[str, Any]:
    return {"type": "plain_text", "text": html.escape(text, quote=False)[:limit], "emoji": False}
