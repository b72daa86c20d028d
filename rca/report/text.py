"""Words and numbers as every report writes them."""

import re

ID = re.compile(r"\b(?:EV|SYM|RAG|HYP|CAUSE|ACTION)-\d+\b", re.ASCII)  # Korean adds particles
CODE = re.compile(r"(?<![^ ])`([^`| ](?:[^`|]*[^`| ])?)`(?=[.,;:)]*(?: |$)|[가-힣])")  # a command

# Control characters drive a terminal, direction marks reorder a command on the screen, and a lone
# surrogate cannot be written to a file.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with each character that would act, not show, spelt out as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def excerpt(text: str, most: int) -> str:
    """One line with its middle cut out: an error begins with what failed and ends with why."""
    line = one_line(text)
    if len(line) <= most:
        return line
    return f"{line[: most // 3].rsplit(' ', 1)[0]} … {line[-(most * 2 // 3) :].split(' ', 1)[-1]}"


def sentence(text: str) -> str:
    """The text with a full stop, so that another sentence can follow it."""
    text = text.strip()
    return f"{text}." if text and text[-1] not in ".!?。" else text


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 120:
        return f"{seconds:.1f}".removesuffix(".0") + " s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.0f} h"
