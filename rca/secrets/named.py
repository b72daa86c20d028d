"""Secrets in text that gives their names: `a=b`, `a: b`, `a b`, YAML's blocks, XML and tables.

Every repeat in a pattern is bounded or consumes what it scans, so time is linear in the text.
Groups repeat inside `(?>...)`, because `(...)*+` matches too much before Python 3.11.5.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from rca.secrets.names import FOREIGN_PASSWORDS, Secrecy, holds_secret, parts_of, secrecy
from rca.secrets.values import NO_VALUE, Span, is_ordinary

_NAME = r"(?<![\w.-])(?P<name>[\w.-]++(?: [Kk][Ee][Yy]\b)?)"
_QUOTE = r"""\\{0,7}["']?"""
_ASSIGNED = re.compile(
    _NAME + r"""\\{0,7}(?:["'`]|\*\*)?\]?[ \t]{0,20}"""
    r"(?P<sign>=>|:=|[:=\uff1a]|%3[Dd])(?:\*\*(?= \S))?[ \t]{0,40}"
)
_NAMED_IN_OTHER_WAYS = [
    (word, re.compile(pattern))
    for word, pattern in (
        # A variable in JSON or YAML; `<add key="…" value="…"/>`; `<name>…</name><value>…</value>`.
        ("value", _NAME + rf"{_QUOTE},?\s{{0,40}}{_QUOTE}[Vv]alue{_QUOTE}(?P<sign>[:=]) ?"),
        (
            "</",
            _NAME + r"""(?:</name|</key|")>\s{0,40}<(?:value|string)(?P<sign>>)\s{0,40}""",
        ),
        (
            "</",
            r"""<(?:\w{1,40} (?:name|key)="(?:\w{1,40} ){0,4})?(?P<name>[\w.:-]++)"?"""
            r"""(?: [^<>]{0,200})?(?<!/)(?P<sign>>)\s{0,40}(?:<!\[CDATA\[)?""",
        ),
        ("form-data", r'form-data; name="(?P<name>[\w.-]++)(?P<sign>")(?:\s|\\[rn]){2,4}'),
        ("(", r"""\(\s{0,40}["'](?P<name>[\w.-]++)["'] ?(?P<sign>,)\s{0,40}(?=["'])"""),
    )
]
# A quoted value may be cut short or wrapped, as in `Some("…")`. Its quotes are escaped when
# JSON is logged inside JSON.
_VALUE = re.compile(
    r"""(?:\[(?=["'\\]|Bearer|Basic)|b(?=["'])|[A-Z]\w{1,20}\((?=["']))?"""
    r"(?i:(?:Bearer|Basic|Token|Negotiate|ApiKey|Splunk|AWS(?:4-[\w-]{1,20})?) {1,4})?"
    r"""(?:(?P<triple>"{3}|'{3})\s{0,4}(?P<lines>(?>(?:(?!(?P=triple))[\s\S]){0,4096}))"""
    r"""|(?P<escaped>\\{1,7}["'])(?P<inner>(?>(?:(?!(?P=escaped)).)*))"""
    r"""|(?P<quote>["'`])(?P<quoted>(?>(?:\\.|(?!(?P=quote)).)*))"""
    r"""|(?P<bare>(?>(?:[^\s"',;&]|[,;&](?![\s"']|$|[\w.-]{1,40}(?: \w{1,20})?[=:]))+)))"""
)
_ELEMENT = re.compile(r"(?P<quoted>[^<>\n]{1,4096}?)(?:\]\]>)?\s{0,40}</")
_SPACED = re.compile(_NAME + r"""[ \t]{1,40}(?=["']?(?P<word>[^\s"']{1,256}))""")
_VALUE_THEN_NAME = re.compile(
    r"""value["']?[:=] ?["']?(?P<value>[^\s"',]{1,256}+)["']?,?\s{0,40}"""
    r"""["']?(?:name|key)["']?[:=] ?["']?(?P<name>[\w.-]++)(?!["']?,?\s{0,40}["']?value)"""
)
_LIST = re.compile(r"\[(?P<items>[^\[\]{}]{1,4096})\]")
_LINE = re.compile(r"(?P<indent>[ \t]*+)(?P<dash>- )?(?P<text>[^\n]*+)\n?")
_BLOCK = re.compile(r"(?P<scalar>[|>][+-]?\d?)?[ \t]*\r?\n")
_TABLE = re.compile(r"^(\|.{1,2000})\n\|[ :|-]{3,2000}\r?\n((?>(?:\|.*\n?)+))", re.M)

_ERROR_WORD = re.compile(
    r"(?i)(?:not|must|cannot|can|could|unable|error|too|is|does|the|access|permission|connection"
    r"|context|dial|open|read|authentication|incorrect|wrong|secrets?|unexpected|timed|rpc):?"
)
_ERROR_CODE = re.compile(r"(?:Invalid|Expired|Missing|Bad|NoSuch)[A-Z][A-Za-z]+")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{0,14}:?")
_OBJECT_NAME = re.compile(r"[a-z][a-z0-9-]{0,62}/[a-z][a-z0-9.-]{0,252}")
_TAG = re.compile(r"v?\d+\.\d[\w.-]*|(?:[a-z]+-)?(?:[0-9a-f]{7,12}|[0-9a-f]{40})(?:-\d+)?")
_WORDS_OF_PROSE = ("password", "passphrase", "secret", "token", "auth", "pass", "cookie", "key")


def named_spans(text: str) -> Iterator[Span]:
    lowered = text.lower()
    patterns = [_ASSIGNED, *(pattern for word, pattern in _NAMED_IN_OTHER_WAYS if word in lowered)]
    for pattern in patterns:
        done = 0
        for found in pattern.finditer(text):
            if found.start() >= done and secrecy(found["name"]):
                for span in _values(found):
                    done = span[1]
                    yield span
    yield from _spaced(text)
    if "value" in lowered:
        reversed_pairs = _VALUE_THEN_NAME.finditer(text)
        yield from (m.span("value") for m in reversed_pairs if holds_secret(m["name"], m["value"]))
    if "\n|" in text:
        yield from _columns(text)


def _values(named: re.Match[str]) -> Iterator[Span]:
    text, start, name = named.string, named.end(), named["name"]
    if named["sign"] == ":" and (block := _BLOCK.match(text, start)):
        yield from _block(named, block)
        return
    if (
        (listed := _LIST.match(text, start))
        and "," in listed["items"]
        and holds_secret(name, listed["items"])
    ):
        yield listed.span("items")
        return
    value = (_ELEMENT if named["sign"] == ">" else _VALUE).match(text, start)
    if not value:
        return
    group = value.lastgroup or ""
    start, end = value.span(group)
    if group == "bare":
        # The brackets that close around a bare value are not part of it.
        end = start + len(value[group].rstrip(")]}"))
    if holds_secret(name, value[group]) and not _is_diagnostic(named, value):
        yield start, _end_of_setting(named, end) if group == "bare" else end


def _end_of_setting(named: re.Match[str], end: int) -> int:
    """In a file of settings, one to a line, a value may have spaces in it."""
    text, start = named.string, named.start()
    before = text[max(start - 40, 0) : start].rpartition("\n")[2]
    rest = re.match(r"(?: +[^\s#=:]+)*(?= *(?:#.*)?$)", text[end : end + 200].partition("\n")[0])
    in_file = text.find("\n", max(start - 41, 0), end + 200) >= 0
    return end + rest.end() if rest and in_file and not before.strip() else end


def _block(named: re.Match[str], block: re.Match[str]) -> Iterator[Span]:
    """What YAML puts on the lines below a key: text, a list, or a map of accounts."""
    text, name = named.string, named["name"]
    column = len(text[max(named.start() - 200, 0) : named.start()].rpartition("\n")[2])
    of_accounts = parts_of(name)[-1:] in (["passwords"], ["tokens"], ["keys"])
    place = block.end()
    while place < len(text) and (line := _LINE.match(text, place)):
        place, content = line.end(), line["text"].rstrip()
        depth = len(line["indent"]) + (0 if block["scalar"] else len(line["dash"] or ""))
        if content and depth <= column:
            return
        entry = None if block["scalar"] else re.match(r"[^\s:]+:(?: +|$)", content)
        if entry and not of_accounts:
            return  # a map, whose keys are judged by their own names
        skipped = entry.end() if entry else 0
        if content[skipped:] and holds_secret(name, content[skipped:].strip("\"'")):
            yield line.start("text") + skipped, line.start("text") + len(content)


def _is_diagnostic(named: re.Match[str], found: re.Match[str]) -> bool:
    """Whether what follows a secret's name is a state, an error or the name of a Secret."""
    text, name, value = named.string, named["name"].lower(), found[found.lastgroup or ""]
    before, bare = text[max(named.start() - 13, 0) : named.start()], found.lastgroup == "bare"
    if before == "non-existent " or (name in ("pwd", "oldpwd") and value.startswith("/")):
        return True
    if name == "secret" and _OBJECT_NAME.fullmatch(value):
        return True
    if text[named.end() - 1] == ":" and bare and "@sha256:" in value:
        return True
    if before.endswith(("/", "@")) and text[named.end() - 1] == ":" and bare:
        return is_ordinary(value) or bool(_TAG.fullmatch(value))  # a host's port, or an image's tag
    if named["sign"] == ":" and text[named.end() - 1] == ":" and re.match(r"\d{2,5}\b", value):
        return secrecy(name) is not Secrecy.CERTAIN or "pass" not in name  # as in `auth:8080`
    if name == "pass" and named["sign"] == ":" and bare and before.endswith(" "):
        return bool(_PLAIN_WORD.fullmatch(value)) or (value.isdigit() and len(value) < 4)
    goes_on = value.endswith(":") or text[found.end() : found.end() + 1] == " "
    if bare and "pass" not in name and re.fullmatch(r"[1-5]\d\d", value):
        return True  # an HTTP status
    if not (bare and named["sign"] == ":" and goes_on):
        return False
    # "failed to fetch token: unexpected status" is prose; "password: swordfish user: x" is not.
    of_password = "pass" in name or "pw" in name or name.endswith(FOREIGN_PASSWORDS)
    in_prose = not of_password and "_" not in name
    return bool((_PLAIN_WORD if in_prose else _ERROR_WORD).fullmatch(value))


def _spaced(text: str) -> Iterator[Span]:
    """`requirepass X`. An English word before a value is prose, for which there are shapes."""
    for found in _SPACED.finditer(text):
        name, word = found["name"], found["word"]
        if secrecy(name) is not Secrecy.CERTAIN or name.startswith("-") or word[0] in "=:(|-":
            continue
        before = text[max(found.start() - 40, 0) : found.start()].rpartition("\n")[2]
        if before.endswith("=") or _ERROR_CODE.fullmatch(name):
            continue  # it is itself a value, as in `code=InvalidAccessKeyId endpoint=minio:9000`
        value = _VALUE.match(text, found.end())
        if not value or NO_VALUE.fullmatch(value[group := value.lastgroup or ""]):
            continue
        after = text[value.end() : value.end() + 40].partition("\n")[0].strip("\"'; \t\r")
        alone = not before.strip() and (not after or after.startswith("#"))
        english = name.lower().removesuffix("s").endswith(_WORDS_OF_PROSE) and "_" not in name
        english = english and not re.fullmatch(r"[a-z]+(?:pass|auth|password)", name)
        if english:
            secret = alone and "\n" in text and name.islower() and not is_ordinary(word)
        elif name.isalpha() and name.lower().startswith(("cred", "authoriz")):
            secret = False
        else:
            secret = (alone and not _ERROR_WORD.fullmatch(word)) or not is_ordinary(
                word.rstrip(".,;")
            )
        if secret and not word.startswith(("/", "<", "$", "[")) and "://" not in word:
            yield value.span(group)


def _columns(text: str) -> Iterator[Span]:
    """A runbook may list accounts in a Markdown table."""
    for table in _TABLE.finditer(text):
        titles = [cell.strip(" *`") for cell in table[1].split("|")]
        secret = [
            secrecy(title) is Secrecy.CERTAIN and title.lower() not in ("secret", "pass")
            for title in titles
        ]
        for row in re.finditer(r".+", table[2]):
            cells = row[0].split("|")
            starts = accumulate(
                (len(cell) + 1 for cell in cells), initial=table.start(2) + row.start()
            )
            for cell, start, hide in zip(cells, starts, secret, strict=False):
                if hide and cell.strip():
                    yield start + len(cell) - len(cell.lstrip()), start + len(cell.rstrip())
