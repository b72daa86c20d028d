"""A question for the model: a prompt file, the facts, and the shape of the answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Generic, NamedTuple

from rca.llm.replies import Reply, outline_of
from rca.llm.text import clip, estimate_tokens, inert
from rca.secrets import redact

_PROMPTS = Path(__file__).parent / "prompts"
_WORTH_SHORTENING = 100  # tokens; less of a line says too little


class Section(NamedTuple):
    title: str
    lines: Sequence[str]  # the most useful first: the rest are cut when the budget runs out
    share: float = 1  # of the budget, at most
    order: Sequence[float] = ()  # a sort key for each line, to show those kept in another order

    @property
    def tokens(self) -> int:
        return sum(estimate_tokens(line) + 1 for line in (self.title, *self.lines))


@dataclass(frozen=True)
class Question(Generic[Reply]):
    topic: str  # the name of its prompt
    reply: type[Reply]
    sections: Sequence[Section]
    fact_tokens: int
    reply_tokens: int
    note: str = ""  # a further instruction
    # What is wrong with a well-formed reply, if anything. The model gets one chance to mend it.
    objection: Callable[[Reply], str] = lambda reply: ""

    @property
    def instructions(self) -> str:
        """They end with the reply's shape, as some servers ignore `response_format` in silence."""
        parts = (prompt(self.topic), self.note, prompt("common"), outline_of(self.reply))
        return "\n".join(filter(None, parts))

    def facts(self, budget: int, hide: Callable[[str], str]) -> tuple[str, int]:
        """The sections within `budget` tokens, and how many lines were cut.

        Every byte of the state that leaves for the endpoint passes through here.
        """
        blocks = []
        left, cut = budget, 0
        for section in self.sections:
            room = min(left, int(budget * section.share)) - estimate_tokens(section.title) - 4
            kept: dict[int, str] = {}
            for index, line in enumerate(section.lines):
                line = inert(hide(redact(" ".join(line.split()))))
                # The middle of an error may be its point, so only a first line is ever shortened.
                line = line if kept else _within(line, room - 1)
                if line and estimate_tokens(line) < room:
                    kept[index] = line
                    room -= estimate_tokens(line) + 1
            cut += len(section.lines) - len(kept)
            if kept:
                shown = sorted(kept, key=lambda i: section.order[i]) if section.order else kept
                blocks.append("\n".join((f"## {section.title}", *(kept[i] for i in shown))))
                left -= estimate_tokens(blocks[-1])
        return "\n\n".join(blocks), cut


def _within(line: str, tokens: int) -> str:
    """A character of Korean may cost ten times one of English, so a line's length sets no limit."""
    while (cost := estimate_tokens(line)) > tokens:
        if tokens < _WORTH_SHORTENING:
            return ""
        line = clip(line, len(line) * tokens // cost)
    return line


@cache
def prompt(name: str) -> str:
    return (_PROMPTS / f"{name}.md").read_text(encoding="utf-8").strip()
