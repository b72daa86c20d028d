"""What one log line says, whatever its format."""

import re
from datetime import UTC, datetime

import orjson

LONGEST = 2000  # characters of a line that are read
_MESSAGE_KEYS = ("message", "msg", "log", "error", "err", "exception", "alarm")
_LEVEL_KEYS = ("level", "severity", "lvl")
_VARIABLE = re.compile(r'"[^"]{24,}"|[\w.-]{0,64}\d[\w.-]*')
_TIME = re.compile(r"(\d{4})[-/](\d\d)[-/](\d\d)[T ](\d\d:\d\d:\d\d)[.,\d]*(Z|[+-]\d\d:?\d\d)?")
_QUIET = re.compile(
    r"^.{0,60}?\b(INFO|DEBUG|TRACE|NOTICE|Note|info|debug)\b|^I\d{4} |^\s+(at|\d+:|\.\.\.) "
)
_FRAMES = re.compile(r"(?:\n[ \t]+(?:at |\.\.\. \d+ ).*)+")
_FATAL = re.compile(r"^.{0,60}?\b(FATAL|PANIC)\b|^(fatal|panic)\b|^F\d{4} ")


def message_of(line: str) -> str:
    """A JSON line's level and text, without its other fields; any other line as it is."""
    if line.startswith("{"):
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            return line[:LONGEST]
        texts = [_text(record[key]) for key in _MESSAGE_KEYS if record.get(key)]
        if texts:
            level = next((f"{record[key]} " for key in _LEVEL_KEYS if key in record), "")
            line = level + ": ".join(texts)
    return line[:LONGEST]


def _text(value: object) -> str:
    return str(value.get("message", value) if isinstance(value, dict) else value)


def is_routine(message: str) -> bool:
    """Logged below warning level, or a frame of a stack trace."""
    return bool(_QUIET.search(message))


def is_fatal(message: str) -> bool:
    return bool(_FATAL.search(message))


def shortened(text: str, limit: int) -> str:
    """A stack trace that is too long loses its frames first: `Caused by` comes after them."""
    return text if len(text) <= limit else clipped(without_frames(text), limit)


def clipped(text: str, limit: int) -> str:
    """The text, or as many of its words as fit before an ellipsis."""
    if len(text) <= limit:
        return text
    words = text[:limit].rpartition(" ")[0]
    return (words if len(words) > limit // 2 else text[: limit - 1]) + "…"


def without_frames(text: str) -> str:
    return _FRAMES.sub("", text)


def template_of(message: str) -> str:
    return _VARIABLE.sub("<*>", message[:600]).strip()[:120]


def time_in(line: str) -> float | None:
    """The time that the line itself states, if it gives the zone too."""
    found = _TIME.search(line, 0, 200)
    if not found or not found[5]:
        return None
    try:
        stated = datetime.fromisoformat("{}-{}-{}T{}{}".format(*found.groups()))
        return stated.astimezone(UTC).timestamp()
    except (ValueError, OverflowError):
        return None
