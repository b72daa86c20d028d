"""Secrets in text, known by the name before them or by their shape.

Every repeat in a pattern is bounded or consumes what it scans, so time is linear in the text.
Groups repeat inside `(?>...)`, because `(...)*+` matches too much before Python 3.11.5.
"""

import re
from functools import lru_cache
from itertools import chain, repeat

MASK = "[redacted]"

_FOREIGN = ("비밀번호", "비번", "패스워드", "암호", "パスワード", "密码", "密碼")
_PASSWORD = "|".join(
    (r"pass(?:word|wd|phrase)|(?:(?<![a-z])|root|require|db)(?:pass|pwd?)", *_FOREIGN)
)
_NAME = (
    rf"(?:{_PASSWORD}|secret|token|토큰|credentials?|authorization|cookie|masterauth|[_-]auth"
    r"|(?:api|access|secret|private|account|encryption|signing|license|master|client|subscription)"
    r"[ _-]?key(?:[_-]?(?:id|data|base))?)"
    r"(?:_?(?:old|new|\d{1,2})|_(?:prod|prd|production|stage|staging|stg|dev|qa|test|live|r[ow]))?"
)
_SECRET_NAME = re.compile(rf"(?i){_NAME}$")
SECRET_FLAG = re.compile(rf"(?i)--?[\w.-]{{0,40}}?{_NAME}")
_SECRET_VARIABLE = re.compile(r"_(?:KEY|SALT|PW)$")
_SECRET_COLUMN = re.compile(rf"(?i)(?!secret$|pass$).{{0,40}}?{_NAME}")  # not a Secret's name
_PASSWORD_NAME = re.compile(rf"(?i){_PASSWORD}")

# A quoted value may be cut short, and its quotes escaped when JSON is logged inside JSON.
_VALUE = (
    r"""(?:(?P<escaped>\\{1,7}["'])(?P<inner>(?>(?:(?!(?P=escaped)).)*))"""
    r"""|(?P<quote>["'`])(?P<quoted>(?>(?:\\.|(?!(?P=quote)).)*))"""
    r"""|(?P<bare>(?>(?:[^\s"',;&]|[,;&](?![\s"']|$|[\w.-]{1,40}(?: \w{1,20})?[=:]))+)))"""
)
_SCHEME = r"(?:(?:Bearer|Basic|Token|Negotiate|ApiKey|Splunk|AWS(?:4-[\w-]{1,20})?) {1,4})?"
_NAMED_VALUES = [
    re.compile(pattern + _VALUE, re.IGNORECASE)
    for pattern in (
        rf"""(?P<name>{_NAME})\\{{0,7}}(?:["'`]|\*\*)?\]?[ \t]{{0,20}}"""
        r"(?P<sign>=>|:=|[:=\uff1a]|%3D)(?:\*\*(?= \S))?[ \t]{0,40}"
        rf"""(?:\[(?=["'\\]|Bearer|Basic)|b(?=["']))?{_SCHEME}""",
        rf"(?<![\w-])--[\w.-]{{0,40}}?(?P<name>{_NAME})(?P<sign> ) {{0,8}}(?!-)",
        rf"""(?P<name>{_NAME})\\{{0,7}}["']?,?\s{{0,40}}\\{{0,7}}["']?value\\{{0,7}}["']?"""
        r"(?P<sign>:) ?",
        rf"""(?<=\(["'])(?P<name>{_NAME})["'](?P<sign>,) (?=["'])""",
        r"""(?P<name>identified by|(?:with|set) password)(?P<sign> )(?=["'])""",
    )
]
# With no `=` or `:` before it, a value is told from the next word by its mix of letters and digits.
_IN_PROSE = (
    r"(?![/\[(<${-]|\d{4}-\d\d)(?=\S{0,64}\d)(?=\S{0,64}[A-Za-z])(?![^\s=:]{0,64}(?:=\w|:))"
    r"""(?P<secret>[^\s"'`]{6,256}[^\s"'`.,;)])"""
)
# Each removes its group `secret`. The words are a cheap test of whether it can match at all.
_SHAPES = [
    (words.split(), re.compile(pattern, re.ASCII))  # Korean puts no space after a word
    for words, pattern in (
        (
            "private",
            r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
            r"(?P<secret>(?>(?:(?!-----END)[\s\S])+))",
        ),
        (
            "://",
            r"""://[^\s:/"']{0,128}+:(?!\d{1,5}[/?,])"""
            r"""(?P<secret>[^\s/"]{1,256}|[^\s@"']{1,256}+)@(?!sha\d{3}:)""",
        ),
        ("://", r"://(?P<secret>[\w-]{20,256}+)@(?!sha\d{3}:)"),
        ("@tcp( @unix(", r"\w:(?!//)(?P<secret>[^\s:]{1,128})@(?:tcp|unix)\("),
        ("jdbc:oracle", r"jdbc:oracle:\w{1,8}:\w{1,64}/(?P<secret>[^\s@]{1,128}+)@"),
        (
            "sig key=",
            r"(?i)(?:signature|(?:[?&;]|\\u0026)(?:sig|key))=(?P<secret>[\w%+/=.~-]{8,}+)",
        ),
        ("bearer", r"(?i)\bbearer {1,4}(?![a-z_-]{1,20}+(?![\w+/=~]))(?P<secret>[\w.+/=~-]{8,}+)"),
        (
            "password passphrase 비밀번호 비번 패스워드",
            r"""(?i)(?:\bpass(?:word|phrase)(?: (?:for|of) [^\n,;]{1,60}?(?= (?:is|was|to) ))?"""
            r"""(?: (?:is|was|now|changed|set|reset|to)){0,3}"""
            r"""|(?:비밀번호|비번|패스워드)[은는이가을를]?) ["'`]?""" + _IN_PROSE,
        ),
        (
            "token key",
            r"""\b(?i:token|(?:api|access|secret) key)(?: is| was)? ["'`]?"""
            r"(?=\S{0,64}[A-Z])(?=\S{0,64}[a-z])" + _IN_PROSE,
        ),
        ("password:", r"(?i)password: ?\r?\n[ \t]{1,40}" + _IN_PROSE),
        ("_key= _salt=", r"""[A-Z0-9]_(?:KEY|SALT)=["']?""" + _IN_PROSE),
        ("cookie:", r"""(?i)cookie: ?(?P<secret>[\w.-]{1,80}+=[^\r\n"']*+)"""),
        ("</", rf"(?i){_NAME}>(?P<secret>[^<>]{{1,4096}}+)</"),
        ('"auth', r'"auth\\{0,7}": ?\\{0,7}"(?P<secret>[\w+/=]{8,}+)'),
        ("mysql mariadb", r"\b(?:mysql|mariadb)\w{0,8} [^\n|;]{0,200}?(?<= )-p(?P<secret>\S++)"),
        ("redis-cli", r"redis-cli [^\n|;]{0,200}?(?<= )-a (?P<secret>\S++)"),
        (
            "sshpass login mongo",
            r"(?:sshpass|login|mongo(?:sh|dump|restore)) [^\n|;]{0,200}?(?<= )-p ?(?P<secret>\S++)",
        ),
        ("ldap", r"ldap[a-z]{3,8} [^\n|;]{0,200}?(?<= )-w (?P<secret>\S++)"),
        (
            "curl etcdctl",
            r"(?:curl|etcdctl) [^\n|;]{0,200}?(?<= )(?:-u|--user)[ =]?[^\s:]{1,64}:"
            r"(?P<secret>\S++)",
        ),
        (":aa", r"\d{8}:(?P<secret>AA[\w-]{30,}+)"),  # Telegram
        (
            "alias host",
            r"\b(?:alias set|host add) \S{1,64} http\S{1,256} (?P<secret>\S{1,256}+ \S++)",
        ),
        (
            "hooks",
            r"(?:hooks\.slack\.com/\w{1,12}|/api/webhooks|/webhookb2)/(?P<secret>[\w/@-]{16,}+)",
        ),
        (
            "eyj akia asia aiza sg. ghp_ gho_ ghs_ ghu_ github_pat_ glpat- xox sk- sk_live"
            " hvs. hf_",
            r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w.-]{8,}+|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35}"
            r"|SG\.[\w-]{20,32}+\.[\w-]{40,}+"
            r"|(?:gh[posu]_|github_pat_|glpat-|xox[abprs]-|sk[-_]|hvs\.|hf_)"
            r"(?=[\w-]{0,64}[A-Z])[\w-]{20,}+)",
        ),
    )
]
# A key that is logged line by line has no header on its later lines.
_PEM_LINE = re.compile(r"(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?")
_COLOUR = re.compile(r"(?:\x1b|\\u001b|\\x1b)\[[\d;]{0,20}m")
_TABLE = re.compile(r"^\|.{1,2000}\n\|[ :|-]{3,2000}\r?\n(?>(?:\|.*\n?)+)", re.M)
_NAME_WORDS = (
    *("pass", "pw", "secret", "token", "credential", "auth", "cookie", "key", "identified"),
    *("토큰", *_FOREIGN),
)
_WORDS = {*_NAME_WORDS, *(word for words, _ in _SHAPES for word in words)}
_ANY_WORD = re.compile("|".join(map(re.escape, sorted(_WORDS))))

NO_VALUE = re.compile(
    r"(?i)(?:yes|no|true|false|null|none|nil|<nil>|eof|empty|missing|required|invalid|expired"
    r"|unauthorized|forbidden|denied|failed|\*+|[{\[]?|\$\{\w+\}|\$\(\w+\)|\[redacted\].*)[)}\].:]*"
)
_ERROR_WORD = re.compile(
    r"(?i)(?:not|must|cannot|can|could|unable|error|too|is|does|the|access|permission|connection"
    r"|context|dial|open|read|authentication|incorrect|wrong|secrets?|unexpected|timed|rpc):?"
)
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{0,14}:?")
_OBJECT_NAME = re.compile(r"[a-z][a-z0-9-]{0,62}/[a-z][a-z0-9.-]{0,252}")


def redact(text: str) -> str:
    if len(text) in (64, 70) and _PEM_LINE.fullmatch(text):
        return MASK
    lowered = text.lower()
    if not _ANY_WORD.search(lowered):
        return text
    text = _COLOUR.sub("", text)  # a logger colours the name, and that parts it from its value
    if "\n|" in text:
        text = _TABLE.sub(_mask_columns, text)
    for words, pattern in _SHAPES:
        if any(word in lowered for word in words):
            text = pattern.sub(lambda match: _masked(match, "secret"), text)
    if any(word in lowered for word in _NAME_WORDS):
        for pattern in _NAMED_VALUES:
            text = _mask_named_values(pattern, text)
    return text


def _masked(match: re.Match[str], group: str) -> str:
    text = match.string
    return text[match.start() : match.start(group)] + MASK + text[match.end(group) : match.end()]


def _mask_columns(table: re.Match[str]) -> str:
    """A runbook may list accounts in a Markdown table."""
    header, rule, *rows = table[0].split("\n")
    secret = [bool(_SECRET_COLUMN.fullmatch(cell.strip(" *`"))) for cell in header.split("|")]

    def masked(row: str) -> str:
        cells = zip(row.split("|"), chain(secret, repeat(False)), strict=False)
        return "|".join(f" {MASK} " if hide and cell.strip() else cell for cell, hide in cells)

    return "\n".join((header, rule, *map(masked, rows)))


def _mask_named_values(pattern: re.Pattern[str], text: str) -> str:
    def replace(match: re.Match[str]) -> str:
        group = match.lastgroup or ""
        if _is_diagnostic(match, match[group]):
            return match[0]
        # The brackets that close around a bare value are not part of it.
        closers = match[group][len(match[group].rstrip(")]}")) :] if group == "bare" else ""
        return _masked(match, group) + closers

    return pattern.sub(replace, text)


def _is_diagnostic(match: re.Match[str], value: str) -> bool:
    """Whether what follows a secret's name is a state, an error or the name of a Secret."""
    name, before = match["name"].lower(), match.string[max(match.start() - 13, 0) : match.start()]
    if NO_VALUE.fullmatch(value) or before == "non-existent ":
        return True
    if name == "pwd" and value.startswith("/"):
        return True
    if name == "secret" and not before[-1:].strip() and _OBJECT_NAME.fullmatch(value):
        return True
    if name == "pass" and match["sign"] == ":" and match["bare"] and before.endswith(" "):
        return bool(_PLAIN_WORD.fullmatch(value)) or (value.isdigit() and len(value) < 4)
    goes_on = value.endswith(":") or match.string[match.end() : match.end() + 1] == " "
    if not (match["bare"] and match["sign"] in ": " and goes_on):
        return False
    # "failed to fetch token: unexpected status" is prose; "password: swordfish user: x" is not.
    in_prose = not _PASSWORD_NAME.match(name) and before[-1:] in ("", " ")
    return bool((_PLAIN_WORD if in_prose else _ERROR_WORD).fullmatch(value))


@lru_cache(1024)
def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name[-64:]) or _SECRET_VARIABLE.search(name[-8:]))
