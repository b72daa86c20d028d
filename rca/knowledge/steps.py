"""The steps that a site's document gives, as actions that cite it."""

import re
from collections.abc import Iterator, Sequence

from rca.knowledge.roles import action_type
from rca.state import Action, Hypothesis, Passage
from rca.state.rag import SHIPPED

MAX_STEPS = 8

_BLOCK = re.compile(
    r"^[ \t]*(?P<fence>```+|~~~+)[^\n]*\n(?P<code>.*?)(?:^[ \t]*(?P=fence)|\Z)"
    r"|^(?P<text>[ \t]*\S[^\n]*(?:\n(?![ \t]*(?:```|~~~|[-*+•] |\d+[.)] |$))[^\n]*)*)",
    re.MULTILINE | re.DOTALL,
)
_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)]) +")
_INLINE_COMMAND = re.compile(r"`([a-z./][\w./-]* [^`]+)`")
_LINK = re.compile(r"\[([^\]\[]+)\]\((\S+?)\)")


def steps_for(hypothesis: Hypothesis, passages: Sequence[Passage]) -> list[Action]:
    """From the one site document that bears most on the hypothesis, in the document's order.

    A shipped runbook gives none: its steps are the failure mode's own actions.
    """
    own = [p for p in passages if p.hypothesis_id == hypothesis.id and p.source != SHIPPED]
    own = own or [p for p in passages if p.id in hypothesis.documents and p.source != SHIPPED]
    if not own:
        return []
    remedies = {p.id: p for p in own if action_type(p.section)}
    best = next(iter(remedies.values()), own[0])
    sections = [p for p in remedies.values() if p.document_id == best.document_id]
    actions = [action for p in sections or [best] for action in _actions(hypothesis, p)]
    if actions and len(actions) <= MAX_STEPS:
        return actions
    # A procedure cut short can do harm, so a long one is pointed to and not half told.
    checks = [action for action in actions if action.type == "verification"][: MAX_STEPS // 2]
    fixes = [action for action in actions if action.type == "mitigation"]
    if 0 < len(fixes) <= MAX_STEPS:
        return [*checks, *fixes]
    pointer = Action(
        priority="P2",
        type="mitigation" if fixes else "verification",
        action=f'{"Follow" if fixes else "Read"} "{best.title}" ({best.source}).',
        author="runbook",
        cites=[hypothesis.id, *(p.id for p in sections or [best])],
    )
    return [*checks, pointer]


def _actions(hypothesis: Hypothesis, passage: Passage) -> Iterator[Action]:
    kind = action_type(passage.section)
    for text, command in _steps(passage.content):
        # Outside a section of steps, only a command is known to be one.
        if kind or command:
            yield Action(
                priority="P3" if kind == "prevention" else "P1",
                type=kind or "mitigation",
                action=text or f'Run, as "{passage.title}" says',
                command=command,
                author="runbook",
                cites=[hypothesis.id, passage.id],
            )


def _steps(content: str) -> list[tuple[str, str]]:
    """Each list item or paragraph, with the command in it or in the code block after it."""
    steps: list[tuple[str, str]] = []
    for block in _BLOCK.finditer(content):
        if block["fence"]:
            lines = (line.strip().removeprefix("$ ") for line in block["code"].splitlines())
            introduced = steps and not steps[-1][1]
            steps.append((steps.pop()[0] if introduced else "", "\n".join(filter(None, lines))))
        else:
            bullet = _BULLET.match(block["text"])
            text = " ".join(block["text"][bullet.end() if bullet else 0 :].split())
            commands = _INLINE_COMMAND.findall(text)
            steps.append((_LINK.sub(r"\1 (\2)", text), commands[0] if len(commands) == 1 else ""))
    return steps
