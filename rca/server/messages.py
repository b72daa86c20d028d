"""What Slack and the generic webhook are told about a result."""

import html
import re
from typing import Any, Literal

from pydantic import ConfigDict, Field

from rca.report.view import Report
from rca.state import Entity, Level, Model, State, Verdict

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
    link: str


def conclusion(state: State) -> str:
    """Equal for two results that tell the team the same thing, however they are worded."""
    causes = (h for h in state.hypotheses if h.id in state.rca.hypothesis_ids)
    named = sorted(f"{h.cause} on {h.entity.key}" for h in causes)
    return "; ".join([state.workflow.status, state.rca.verdict, *named])


def compose(state: State, *, investigation: str, revision: int, about: str, link: str) -> Message:
    report = Report(state)
    cause, first = report.faults[0].hypothesis, report.first_action
    return Message(
        id=investigation,
        revision=revision,
        status="completed" if state.workflow.status == "completed" else "failed",
        alert=inert(state.incident.alert_name or state.incident.id, 100),
        about=inert(about, 100),
        headline=report.headline,
        verdict=state.rca.verdict,
        cause=inert(" ".join(report.statements)),
        failure_mode=cause.cause if cause else None,
        entity=Entity(**{k: inert(v) for k, v in cause.entity}) if cause else None,
        confidence=state.confidence.level,
        impact=inert(report.impact_line),
        first_action=(
            FirstAction(action=inert(report.do_first), command=inert(first.command))
            if first
            else None
        ),
        warnings=[inert(warning) for warning in report.warnings],
        link=link,
    )


def for_slack(message: Message) -> dict[str, Any]:
    """Only the link is `mrkdwn`: Slack looks for no mention, address or format in `plain_text`."""
    title = f"{'Update: ' if message.revision > 1 else ''}{message.headline}: {message.alert}"
    if message.about:
        title += f" ({message.about})"
    lines = [message.cause, f"Confidence: {message.confidence}", *message.warnings]
    if message.impact:
        lines.append(f"Impact: {message.impact}")
    if first := message.first_action:
        lines += f"First action: {first.action}", first.command
    link = f"<{message.link}|Open the report>"
    return {
        "text": html.escape(f"{title}. {message.cause}", quote=False),  # for notifications
        "mrkdwn": False,
        "parse": "none",
        "unfurl_links": False,
        "blocks": [
            {"type": "header", "text": _plain(title, 150)},
            *({"type": "section", "text": _plain(line, 3000)} for line in lines if line),
            {"type": "section", "text": {"type": "mrkdwn", "text": link}},
        ],
    }


def _plain(text: str, limit: int) -> dict[str, Any]:
    """Slack refuses the whole message if one text is over its limit."""
    return {"type": "plain_text", "text": html.escape(text, quote=False)[:limit], "emoji": False}
