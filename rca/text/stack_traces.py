"""Errors that span several lines: which lines belong together, and which of them say what broke."""

import re

_FRAME = (
    r"[ \t]+(?:at |from |\.\.\. \d+ |\d+: |File \"|[\w./@+-]+:\d+(?: \+0x\w+)?$|[~^]+$)"
    r"|goroutine \d+ |created by |#\d+ |[\w./*()@-]+\(.*\)$|Traceback \(most|Stack trace:"
    r"|During handling of the above|The above exception was|[\s{}\]),]*$|Node\.js v\d"
)
_IS_FRAME = re.compile(_FRAME)
_GOES_ON = re.compile(
    r"[ \t]|Caused by|exit status \d|\[signal |.{0,70}\b(?:DETAIL|HINT|STATEMENT|CONTEXT):  |"
    + _FRAME
)
_EXCEPTION = re.compile(
    r"(?:Exception in thread \S+ )?[\w.$:\\]*(?:Error|Exception)\b(?: \[\w+\])?(?::|$)"
)
_PYTHON_FRAME = re.compile(r"^  File \".*\n(?:    .*\n)*", re.MULTILINE)
_TRACEBACK = "Traceback (most recent call last)"


def continues(previous: str, line: str) -> bool:
    """Whether `line` goes on with the error whose latest line is `previous`."""
    # Python ends a traceback with the exception, which is not indented and may have any name.
    return bool(_GOES_ON.match(line)) or (previous.startswith("  ") and _is_class_name(line))


def opens_trace(line: str) -> bool:
    """The first line of an exception. A logger's own line may have come just before it."""
    return line.startswith(_TRACEBACK) or bool(_EXCEPTION.match(line))


def without_frames(text: str) -> str:
    if "\n" not in text:
        return text
    lines = _PYTHON_FRAME.sub("", text + "\n").splitlines()
    return "\n".join(lines[:1] + [line for line in lines[1:] if not _IS_FRAME.match(line)])


def statements(text: str) -> list[str]:
    """The lines of an error that say something: the logger's, then each exception and cause."""
    if "\n" not in text and (line := text.strip()):
        return [line.removeprefix("Caused by: ")]
    joined = re.sub(r"(?<!call last\)):\n\s*", ": ", without_frames(text))  # a colon leads on
    lines = (line.strip().removeprefix("Caused by: ") for line in joined.splitlines())
    return [line for line in lines if line and not line.startswith(_TRACEBACK)] or [text.strip()]


def innermost(said: list[str]) -> str:
    """The last exception of a chain; with none, all that was said."""
    return next((line for line in reversed(said) if _is_class_name(line)), " ".join(said))


def _is_class_name(line: str) -> bool:
    name = line.partition(": ")[0]
    dotted = re.fullmatch(r"(?:[a-z_]\w*\.)+\w+", name)
    return bool(dotted or re.fullmatch(r"[A-Z][a-z]+[A-Z]\w+", name) or _EXCEPTION.match(line))
