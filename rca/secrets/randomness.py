"""Secrets with no telling name: whatever looks generated, and is no id, digest or name."""

import re
from collections.abc import Iterator
from functools import lru_cache

from rca.secrets.names import is_identifying
from rca.secrets.values import HEX, Span, wordiness

# Every text in which something can be found matches this RE2 pattern: a long run of letters and
# digits, a run with a capital inside it, or a symbol inside a word.
GENERATED = (
    r"[A-Za-z0-9]{20}|[a-z0-9][A-Z][A-Za-z0-9]{5}|[A-Za-z0-9]{5}[a-z0-9][A-Z]|[A-Z]{2}[a-z]"
    r"|[A-Za-z0-9][!#$^*~][A-Za-z0-9!#$%^&*@~]"
)

_RUN = re.compile(r"(?:(?<=%[0-9A-F]{2})|(?<![\w+/%-]))[\w+/-]{12,}+={0,2}", re.ASCII)
_SEGMENT = re.compile(r"[A-Za-z0-9]{10,}+")
_SYMBOL = re.compile(r"[A-Za-z0-9][!#$^*~][A-Za-z0-9!#$%^&*@~]")
_WITH_SYMBOLS = re.compile(r"[\w!#$%^&*@~?+-]{10,}+", re.ASCII)
# The name or the word before a value, and what parts them.
_LABEL = re.compile(r"""([A-Za-z][\w.-]*+)\\?["']?( ?[:=] ?| )\\?["'(\[]?$""", re.ASCII)
_SAYS_NOTHING = ("from", "to", "value")  # as in a change from one commit to another


def random_spans(text: str, name: str = "") -> Iterator[Span]:
    """`name` is that of the field or variable whose whole value the text is."""
    for run in _RUN.finditer(text):
        if found := _keys_in(run[0]):
            # A container's id of 64 digits may follow any word of a sentence.
            label = _label(text, run.start(), name, assigned_only=len(run[0]) == 64)
            # Hexadecimal with no word before it is a trace's or a machine's id as often as not.
            if not is_identifying(label) and (label or not HEX.fullmatch(run[0])):
                yield from ((run.start() + start, run.start() + end) for start, end in found)
    if _SYMBOL.search(text):
        for run in _WITH_SYMBOLS.finditer(text):
            word = run[0]
            varied = _mixed(word) and re.search(r"\d", word) and _SYMBOL.search(word)
            if varied and wordiness(word) < 0.35:
                yield run.span()


@lru_cache(8192)
def _keys_in(run: str) -> tuple[Span, ...]:
    segments = list(_SEGMENT.finditer(run))
    # Base64 has `/`, `+`, `-` and `_` in it by chance; a path or a prefixed key by design.
    if any(_mixed(segment[0]) for segment in segments) and _is_random(run.rstrip("=")):
        return ((0, len(run)),)
    return tuple(segment.span() for segment in segments if _is_key(segment))


def _mixed(text: str) -> bool:
    return not (text.islower() or text.isupper() or text.isdigit())


def _is_random(text: str) -> bool:
    """The shorter it is, the more easily an abbreviation passes for random."""
    letters = re.sub(r"[+/_-]", "", text)
    limit = 0.55 if len(letters) >= 28 else 0.45 if len(letters) >= 16 else 0.3
    return len(letters) >= 12 and wordiness(letters) < limit


def _is_key(segment: re.Match[str]) -> bool:
    text, whole = segment[0], segment[0] == segment.string
    if _mixed(text):
        return _is_random(text)
    # In one case it is as likely a hash in a name, unless it stands alone or after `prefix_`.
    prefixed = segment.string[max(segment.start() - 1, 0) : segment.start()] == "_"
    if HEX.fullmatch(text):
        return len(text) >= 32 and not text.isdigit() and whole
    return (
        len(text) >= 20 and (whole or prefixed) and not text.startswith("0x") and _is_random(text)
    )


def _label(text: str, start: int, name: str, assigned_only: bool) -> str:
    found = _LABEL.search(text, max(start - 48, 0), start)
    if found and found[2] == ":" and text[start - 1] == ":":
        return "tag"  # as in `app:4f9c…` and `sha256:4f9c…`
    if found and (found[1] in _SAYS_NOTHING or (found[2] == " " and assigned_only)):
        return ""
    return found[1] if found else name if start == 0 else ""
