"""Text on its way into a prompt or out of a reply, and what it costs."""

import re
from string import ascii_letters, digits

# A server turns `<|im_end|>` or `[INST]` in a log line into the real token, ending the turn.
_CONTROL_TOKEN = re.compile(r"<(?=[^\s=])|\[(?=/?(?:INST|SYSTEM|TOOL|AVAILABLE))")
_PIECE = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|\s(?=\d)|\n|\S")
_IN_A_NAME = ascii_letters + digits + "._-:/"


def clip(text: str, limit: int) -> str:
    """One line of at most `limit` characters. The middle goes: an error ends with its cause."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if len(line) <= limit:
        return line
    # Half a host name would slip past the masking. Compact JSON and Japanese have no spaces.
    head = line[: limit // 2].rstrip(_IN_A_NAME).rstrip()
    tail = line[-(limit // 2 - 5) :].lstrip(_IN_A_NAME).lstrip()
    return f"{head} ... {tail}".strip()


def inert(line: str) -> str:
    return _CONTROL_TOKEN.sub(r"\g<0> ", line)


def estimate_tokens(text: str) -> int:
    """A count on the high side, as the server's tokenizer is unknown.

    Digits are one token each in many vocabularies, and other scripts as many as one for each byte.
    """
    return sum(1 if piece.isascii() else len(piece.encode()) for piece in _PIECE.findall(text))


def fewest_tokens(text: str) -> int:
    """A count that no tokenizer goes below."""
    return len(text) // 6
