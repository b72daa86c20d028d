"""The steps that a site's document gives, as actions that cite it."""

import re
import textwrap
from collections.abc import Sequence

from rca.knowledge.index.chunk import CUT
from rca.knowledge.index.roles import SEPARATOR, action_type
from rca.state import Action, ActionType, Hypothesis, Passage
from rca.state.rag import SHIPPED
from rca.text.commands import only_reads

MAX_STEPS = 6  # of one section

_BLOCK = re.compile(
    r"^[ \t]*(?P<fence>```+|~~~+)[^\n]*\n(?P<code>.*?)(?:^[ \t]*(?P=fence)|\Z)"
    r"|^(?P<text>[ \t]*\S[^\n]*(?:\n(?![ \t]*(?:```|~~~|[-*+•] |\d+[.)] |$))[^\n]*)*)",
    re.MULTILINE | re.DOTALL,
)
_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)]) +")
# Backticks also quote messages. A command follows a word that says to run it, or a colon.
_INLINE_COMMAND = re.compile(
    r"(?:^|: |\b(?i:run|execute|via|using|with) )`([a-z./][\w./-]* [^`]+)`"
    r"|`([a-z./][^`]* [^`]+)`\S* ?(?:명령|실행)"
)
_NOT_TO_RUN = re.compile(
    r"\b(?:never|not|don't|avoid)\b|금지|마세요|마십시오|안 됩니다", re.IGNORECASE
)
_LINK = re.compile(r"\[([^\]\[]+)\]\(([^()]+)\)")
_UNWRITTEN = re.compile(r"\W*(?:TODO|TBD|N/A|None)?\W*", re.IGNORECASE)


def steps_for(hypothesis: Hypothesis, passages: Sequence[Passage]) -> list[Action]:
    """From the one site document that bears most on the hypothesis, in the document's order.

    A shipped runbook gives none: its steps are the failure mode's own actions.
    """
    own = [p for p in passages if p.hypothesis_id == hypothesis.id and p.source != SHIPPED]
    own = own or [p for p in passages if p.id in hypothesis.documents and p.source != SHIPPED]
    if not own:
        return []
    best = next((p for p in own if action_type(p.section)), own[0])
    # Node 12 puts each section whole after any piece of it that the search found.
    remedies = {action_type(p.section): p for p in own if p.document_id == best.document_id}
    remedies.pop(None, None)
    actions = []
    for passage in remedies.values() or [best]:
        steps = _actions(hypothesis, passage)
        # A procedure cut short can do harm, so a long one is pointed to and not half told.
        whole = len(steps) <= MAX_STEPS and not passage.content.endswith(CUT)
        actions += steps if whole else [_pointer(hypothesis, passage)]
    return actions or [_pointer(hypothesis, best)]


def _pointer(hypothesis: Hypothesis, passage: Passage) -> Action:
    kind = action_type(passage.section)
    name = SEPARATOR.join(filter(None, (passage.title, passage.section)))
    text = f'{"Follow" if kind else "Read"} "{name}" in {passage.source}.'
    return _action(hypothesis, passage, kind or "verification", text)


def _action(
    hypothesis: Hypothesis, passage: Passage, kind: ActionType, text: str, command: str = ""
) -> Action:
    if kind == "verification" and command and not only_reads(command):
        kind = "mitigation"  # whatever heading the document puts it under
    return Action(
        priority="P3" if kind == "prevention" else "P1",
        type=kind,
        action=text,
        command=command,
        author="runbook",
        cites=[hypothesis.id, passage.id],
    )


def _actions(hypothesis: Hypothesis, passage: Passage) -> list[Action]:
    """Outside a section of steps, a code block may as well be a log's output."""
    kind = action_type(passage.section)
    return [
        _action(hypothesis, passage, kind, text or f'Run this, from "{passage.title}".', command)
        for text, command in _steps(passage.content)
        if kind
    ]


def _steps(content: str) -> list[tuple[str, str]]:
    """Each list item or paragraph, with the command in it or in the code block after it."""
    steps: list[tuple[str, str]] = []
    for block in _BLOCK.finditer(content):
        text, command = ("", _code(block["code"])) if block["fence"] else _prose(block["text"])
        # A line that introduces a list may hold its condition, so it stays with the first item.
        if steps and not steps[-1][1] and (block["fence"] or steps[-1][0].endswith(":")):
            text = f"{steps.pop()[0]} {text}".strip()
        if not _UNWRITTEN.fullmatch(text + command):
            steps.append((text, command))
    return steps


def _code(block: str) -> str:
    """Where some lines have a prompt, those without one are what the command printed."""
    lines = textwrap.dedent(block).strip().splitlines()
    if not any(line.startswith("$ ") for line in lines) or "<<" in block:
        return "\n".join(line.removeprefix("$ ") for line in lines)
    typed = zip(lines, ["", *lines], strict=False)
    return "\n".join(
        line.removeprefix("$ ") for line, last in typed if line[:2] == "$ " or last.endswith("\\")
    )


def _prose(block: str) -> tuple[str, str]:
    bullet = _BULLET.match(block)
    text = " ".join(block[bullet.end() if bullet else 0 :].split())
    forbidden = _NOT_TO_RUN.search(re.sub("`[^`]*`", "", text))
    commands = [] if forbidden else ["".join(found) for found in _INLINE_COMMAND.findall(text)]
    text = _LINK.sub(lambda m: f"{m[1]} ({m[2]})" if m[2].startswith("http") else m[1], text)
    text = re.sub("`+([^`]+)`+", r"“\1”", text).replace("**", "")
    return text, commands[0] if len(commands) == 1 else ""
