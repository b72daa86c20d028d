"""Passwords in a syntax that is not known: a word like one, close to a secret's name."""

import re
from collections.abc import Iterator

from rca.secrets.names import Secrecy, describes_secret, parts_of, secrecy
from rca.secrets.values import MADE_UP, Span, is_made_up

_NAME = re.compile(r"(?<![\w/-])[A-Za-z][\w-]*+")
_NEXT_WORD = re.compile(r"""(?:\\[rn]|[^\w\n]){1,8}(?P<word>[^\s"'`(),;\\]++)""")
_PASSWORD = re.compile(rf"(?:[\w.-]{{1,40}}[:/])?(?P<secret>{MADE_UP})")  # or `account:password`
_BEFORE_A_NAME = ("user", "username", "role", "account", "for", "from", "of", "on", "in", "at")
_NEARBY_WORDS = 3

_ANNOUNCEMENT = re.compile(
    r"(?i:\b(?:password|passphrase|(?:unseal|recovery) key))\b[^\n]{0,100}?(?P<last>[^\s:]{1,80}+)"
    rf":\s{{1,20}}(?P<secret>{MADE_UP})\r?$",
    re.M,
)
_HEADING = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]++)["']?(?:(?P<colon>:)[ \t]*+\r?\n| ?[:=]? ?\{)"""
)
_ENTRY = re.compile(
    rf"""(?<![\w.-])(?P<name>[\w.-]++)["']? ?[:=] ?["']?(?P<secret>{MADE_UP})(?![\w./:-])"""
)
_LONGEST_SECTION = 4096  # characters


def nearby_spans(text: str) -> Iterator[Span]:
    for found in (*_after_a_name(text), *_announced(text), *_under_a_heading(text)):
        if is_made_up(found["secret"]):
            yield found.span("secret")


def _after_a_name(text: str) -> Iterator[re.Match[str]]:
    """`sentinel auth-pass mymaster X`."""
    for name in _NAME.finditer(text):
        if secrecy(name[0]) is not Secrecy.CERTAIN and not name[0].endswith(("auth", "community")):
            continue
        if text.startswith(("=", ":", '":', "'"), name.end()):
            continue  # its value is known by its place
        if name[0].lower() in ("secret", "secrets") and text.startswith(' "', name.end()):
            continue  # the name of a Secret follows
        if text.startswith(".k8s.io", name.end()):
            continue  # an API group, whose version may be `v1alpha1`
        place, previous = name.end(), ""
        for _ in range(_NEARBY_WORDS):
            if not (word := _NEXT_WORD.match(text, place)):
                break
            found = _PASSWORD.fullmatch(text, *word.span("word"))
            if found and previous not in _BEFORE_A_NAME:
                yield found
            place, previous = word.end(), word["word"].lower()


def _announced(text: str) -> Iterator[re.Match[str]]:
    """`A temporary password is generated for root@localhost: X`."""
    return (found for found in _ANNOUNCEMENT.finditer(text) if not describes_secret(found["last"]))


def _under_a_heading(text: str) -> Iterator[re.Match[str]]:
    """In a section such as `basic_auth_users:` or `tokens {`, an entry may have any name."""
    end = 0
    for heading in _HEADING.finditer(text):
        name = heading["name"]
        if heading.start() < end or not (secrecy(name) or {"auth", "secure"} & {*parts_of(name)}):
            continue
        end = _end_of_section(heading)
        entries = _ENTRY.finditer(text, heading.end(), end)
        yield from (entry for entry in entries if not describes_secret(entry["name"]))


def _end_of_section(heading: re.Match[str]) -> int:
    text, start = heading.string, heading.start()
    column = len(text[max(start - 200, 0) : start].rpartition("\n")[2])
    closing = re.compile(rf"\n[ \t]{{0,{column}}}[^\s-]" if heading["colon"] else r"\}")
    limit = heading.end() + _LONGEST_SECTION
    found = closing.search(text, heading.end() - 1, limit)
    return found.start() if found else limit
