"""What one log line says, whatever its format: its level, its message and its error."""

import re
from enum import IntEnum
from typing import Any, NamedTuple

import orjson

from rca.text.requests import LoggedRequest, request_in
from rca.text.stack_traces import without_frames

LONGEST = 2000  # characters of a line that are read


class LogLevel(IntEnum):
    DEBUG = 0
    INFO = 1
    UNSTATED = 2
    WARNING = 3
    ERROR = 4
    FATAL = 5


_SPELLINGS = {
    LogLevel.DEBUG: "debug trace dbg trc dbug trce fine verbose d",
    LogLevel.INFO: "info information inf notice note log system i",
    LogLevel.WARNING: "warn warning wrn w",
    LogLevel.ERROR: "error err eror severe fail e",
    LogLevel.FATAL: "fatal ftl panic dpanic crit critical emerg emergency alert f",
}
_LEVELS = {word: level for level, words in _SPELLINGS.items() for word in words.split()}
# pino and bunyan write numbers.
_LEVELS |= {"10": LogLevel.DEBUG, "20": LogLevel.DEBUG, "30": LogLevel.INFO}
_LEVELS |= {"40": LogLevel.WARNING, "50": LogLevel.ERROR, "60": LogLevel.FATAL}

_LEVEL_KEYS = ("level", "severity", "lvl", "levelname", "level_name", "log.level", "@l", "s")
_MESSAGE_KEYS = ("message", "msg", "log", "event", "@m", "@message")
_ERROR_KEYS = (
    *("error", "err", "exception", "exc", "exc_info", "cause", "reason", "alarm", "error.message"),
    *("error_message", "errmsg", "stack", "stack_trace", "stacktrace", "traceback", "@x"),
)
_ERROR_PARTS = (
    "type",
    "name",
    "code",
    "message",
    "description",
    "reason",
    "cause",
    "error",
    "stack",
)
_UNTOLD_KEYS = {"time", "ts", "timestamp", "@timestamp", "t", "caller", "pid", "hostname", "v"}
_PLACED_KEYS = {*_LEVEL_KEYS, *_MESSAGE_KEYS, *_ERROR_KEYS, *_UNTOLD_KEYS}
_NO_ERROR = ("", "<nil>", "nil", "null", "None", "none", "false", "False", "0")

_STAMP = re.compile(
    r"(?:\d+:[MCSX] )?\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ] ?|\d\d?[ /-]\w{3}[ /-]\d{4}[ :]"
    r"|(?:\w{3} )?\w{3} +\d\d? )?\d\d?:\d\d:\d\d[.,\d]*(?:Z| ?[+-]\d\d:?\d\d| UTC| GMT)?\]?:?\s+"
    r"|\d{10}: "
)
_KLOG = re.compile(r"(?:\S+ \S+\[\d+\]: )?([IWEF])\d{4} [\d:.]+ +\d+ \S+\] ")
_WORDS = "|".join(sorted((w for w in _LEVELS if len(w) > 2), key=len, reverse=True))
# In capitals a level may follow a thread's or logger's name. In lower case it must be set off, as
# in `[error]`, or open the line: "cannot load payment info: ..." is not logged at info.
_LEVEL = re.compile(
    rf"(?<![\w/=\"'-])({_WORDS.upper()})(?![\w/=\"'-])\s*\]?:?"
    rf"|[\[<:]((?i:{_WORDS}))\s*[\]>]:?|^((?i:{_WORDS}))(?::|\t)|\t((?i:{_WORDS}))\t"
)
# Process, thread and logger, as Spring and nginx put them before the message.
_PREAMBLE = re.compile(r"^(?:\d+ --- \[.*?\] +\S+ +: |\d+#\d+: (?:\*\d+ )?)")
_LOGFMT = re.compile(r"(?:^| )(?:level|lvl|severity)=")
_PAIR = re.compile(r'(?<![^\s,])"?([\w.@-]+)"?=("(?:[^"\\]|\\.)*"|[^\s,]*)')
_URL = re.compile(r"\w+://\S+")
_VARIABLE = re.compile(r'"[^"]{40,}"|[\w.-]{0,64}\d[\w.-]*')


class Line(NamedTuple):
    level: LogLevel
    message: str  # without the time and the level; with the error, where that is a field apart
    fields: str = ""  # the other fields of a structured line, as `key=value`
    request: LoggedRequest | None = None  # if it records a request that its writer served


def parse_line(text: str) -> Line:
    if text.startswith("{"):
        try:
            record = orjson.loads(text)
        except orjson.JSONDecodeError:
            pass
        else:
            return _structured(record, text)
    text = text[:LONGEST]
    if _LOGFMT.search(text, 0, 120):
        return _structured(_pairs(text), text)
    level, message = _plain(text)
    request = request_in(text, _pairs(text) if "=" in text else {})
    return Line(level, message, "", request)


def message_of(text: str) -> str:
    return parse_line(text).message


def template_of(message: str) -> str:
    """The same for two lines that differ only in ids, numbers and long quoted values."""
    return _VARIABLE.sub("<*>", message[:600]).strip()[:120]


def shortened(text: str, limit: int) -> str:
    """A stack trace that is too long loses its frames first: `Caused by` comes after them."""
    return text if len(text) <= limit else clipped(without_frames(text), limit)


def clipped(text: str, limit: int) -> str:
    """The text, or as many of its words as fit before an ellipsis."""
    if len(text) <= limit:
        return text
    words = text[:limit].rpartition(" ")[0]
    return (words if len(words) > limit // 2 else text[: limit - 1]) + "…"


def _plain(text: str) -> tuple[LogLevel, str]:
    if klog := _KLOG.match(text):
        return _LEVELS[klog[1].lower()], text[klog.end() :]
    if stamp := _STAMP.match(text):
        text = text[stamp.end() :]
    found = _LEVEL.search(text, 0, 100)
    if not found:
        return LogLevel.UNSTATED, text
    word = found[found.lastindex or 0]
    # Go's "panic: ..." and a program's own "Error: ..." are part of what the line says.
    message = text if found[3] and word.lower() == "panic" else text[found.end() :]
    return _LEVELS[word.lower()], _PREAMBLE.sub("", message.lstrip(" \t-:|]")) or text


def _pairs(text: str) -> dict[str, Any]:
    return {key: _unquoted(value) for key, value in _PAIR.findall(text)}


def _unquoted(value: str) -> str:
    if not value.startswith('"'):
        return value
    return value[1:-1].replace('\\"', '"').replace("\\n", "\n").replace("\\t", "\t")


def _structured(record: dict[str, Any], text: str) -> Line:
    stated = next((str(record[key]).lower() for key in _LEVEL_KEYS if key in record), "")
    errors = [said for key in _ERROR_KEYS if (said := _text(record.get(key))) not in _NO_ERROR]
    messages = [said for key in _MESSAGE_KEYS if (said := _text(record.get(key)))]
    fields = " ".join(f"{key}={value}" for key, value in record.items() if key not in _PLACED_KEYS)
    message = _joined(messages + errors) or text
    level = _LEVELS.get(stated, LogLevel.UNSTATED)
    return Line(level, message[: 4 * LONGEST], fields[:LONGEST], request_in(message, record))


def _text(value: object, depth: int = 4) -> str:
    """A field's text. Loggers write an error as an object with its type, message and causes."""
    if not isinstance(value, dict):
        return "" if value is None else str(value)
    own = [str(value[key]) for key in _ERROR_PARTS if isinstance(value.get(key), str | int)]
    own += (url for url in value.values() if isinstance(url, str) and _URL.fullmatch(url))
    causes = [
        _text(inner, depth - 1) for inner in value.values() if depth and isinstance(inner, dict)
    ]
    return _joined(own + causes) or str(value)


def _joined(parts: list[str]) -> str:
    """Each part once. A stack trace repeats the message, and goes on lines of its own."""
    said = ""
    for part in parts:
        if part not in said:
            said += (("\n" if "\n" in f"{said}{part}".strip() else ": ") if said else "") + part
    return said
