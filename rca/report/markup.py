"""Markdown's building blocks, in which a user's text stays text."""

import re
from collections.abc import Iterable, Sequence
from textwrap import indent

from rca.report.text import CODE, one_line, printable

_WORD = re.compile(rf"{CODE.pattern}|[^ |]+")
# Markup, or what a tracker turns into a link, a mention, a reference or a quick action.
_ACTIVE = re.compile(r"[\\`*_<>@#~$&{}]|![\d\[]|//|^/|\w\.[^\W\d]{2}|www\.", re.I)
_TRAILING = re.compile(
    r"(?<![.,;:)\"'가-힣])[.,;:)\"'가-힣]+$"
)  # punctuation, and Korean particles
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=](?:[-= ]|$)))")


def inline(text: str) -> str:
    """Text that stays text.

    Trackers find links and mentions after they have removed backslashes, so escaping is not
    enough. They leave code spans alone, and a code span can still be copied.
    """
    words = _WORD.sub(_word, one_line(text)).replace("|", r"\|")
    return _BLOCK_START.sub(r"\1\\", words)


def _word(found: re.Match[str]) -> str:
    word = found[0]
    if found[1]:  # a code span already
        return word
    if not _ACTIVE.search(word):
        return word.replace("[", r"\[").replace("]", r"\]")
    rest = word.lstrip("(\"'")
    core = _TRAILING.sub("", rest) or rest
    ticks, pad = fence(core, 1), " " if "`" in core else ""
    return f"{word.removesuffix(rest)}{ticks}{pad}{core}{pad}{ticks}{rest[len(core) :]}"


def fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if rows else ""


def titled(title: str, *blocks: str) -> list[str]:
    return [title, *blocks] if any(blocks) else []


def numbered(items: Iterable[str]) -> list[str]:
    """Items that may each hold several blocks."""
    return [f"{n}. {indent(text, '    ').lstrip()}" for n, text in enumerate(items, 1)]


def shell_block(command: str) -> str:
    command = printable(command)
    ticks = fence(command, 3)
    return f"{ticks}sh\n{command}\n{ticks}"
