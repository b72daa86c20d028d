"""The one place that removes secrets. What explains a fault stays: names, ids, digests, errors.

Every repeat in a pattern is bounded or consumes what it scans, so time is linear in the text.
Groups repeat inside `(?>...)`, because `(...)*+` matches too much before Python 3.11.5.
"""

import base64
import binascii
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from itertools import filterfalse
from typing import Any, TypeVar

from pydantic import BaseModel

MASK = "[redacted]"

M = TypeVar("M", bound=BaseModel)

_PASSWORD = (
    r"pass(?:word|wd|phrase)|(?:(?<![a-z])|root|require|db)(?:pass|pwd)|비밀번호|패스워드|암호"
)
_NAME = (
    rf"(?:{_PASSWORD}|secret|token|토큰|credentials?|authorization|cookie|masterauth|[_-]auth"
    r"|(?:api|access|secret|private|account|encryption|signing|license|master|client)[ _-]?key"
    r"(?:[_-]?(?:id|data|base))?)(?:_?(?:old|new|\d{1,2}))?"
)
_SECRET_NAME = re.compile(rf"(?i){_NAME}$")
_SECRET_FLAG = re.compile(rf"(?i)--?[\w.-]{{0,40}}?{_NAME}")
_SECRET_VARIABLE = re.compile(r"_(?:KEY|SALT|PW)$")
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
        rf"""(?P<name>{_NAME})\\{{0,7}}["']?\]?[ \t]{{0,20}}(?P<sign>=>|:=|[:=])[ \t]{{0,40}}"""
        rf"""(?:\[(?=["'\\]|Bearer|Basic)|b(?=["']))?{_SCHEME}""",
        rf"(?<![\w-])--[\w.-]{{0,40}}?(?P<name>{_NAME})(?P<sign> ) {{0,8}}(?!-)",
        rf"""(?P<name>{_NAME})\\{{0,7}}["']?,?\s{{0,40}}\\{{0,7}}["']?value\\{{0,7}}["']?"""
        r"(?P<sign>:) ?",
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
            "password passphrase 비밀번호 패스워드",
            r"""(?i)(?:\bpass(?:word|phrase)(?: (?:for|of) [^\n,;]{1,60}?(?= (?:is|was|to) ))?"""
            r"""(?: (?:is|was|now|changed|set|reset|to)){0,3}"""
            r"""|(?:비밀번호|패스워드)[는가를]) ["'`]?""" + _IN_PROSE,
        ),
        (
            "token key",
            r"""\b(?i:token|(?:api|access|secret) key)(?: is| was)? ["'`]?"""
            r"(?=\S{0,64}[A-Z])(?=\S{0,64}[a-z])" + _IN_PROSE,
        ),
        ("cookie:", r"""(?i)cookie: ?(?P<secret>[\w.-]{1,80}+=[^\r\n"']*+)"""),
        ("</", rf"(?i){_NAME}>(?P<secret>[^<>]{{1,4096}}+)</"),
        ('"auth', r'"auth\\{0,7}": ?\\{0,7}"(?P<secret>[\w+/=]{8,}+)'),
        ("mysql mariadb", r"\b(?:mysql|mariadb)\w{0,8} [^\n|;]{0,200}?(?<= )-p(?P<secret>\S++)"),
        ("redis-cli", r"redis-cli [^\n|;]{0,200}?(?<= )-a (?P<secret>\S++)"),
        ("sshpass login", r"(?:sshpass|login) [^\n|;]{0,200}?(?<= )-p ?(?P<secret>\S++)"),
        ("curl", r"curl [^\n|;]{0,200}?(?<= )(?:-u|--user)[ =]?[^\s:]{1,64}:(?P<secret>\S++)"),
        (
            "alias host",
            r"\b(?:alias set|host add) \S{1,64} http\S{1,256} (?P<secret>\S{1,256}+ \S++)",
        ),
        (
            "hooks",
            r"(?:hooks\.slack\.com/\w{1,12}|/api/webhooks|/webhookb2)/(?P<secret>[\w/@-]{16,}+)",
        ),
        (
            "eyj akia asia aiza ghp_ gho_ ghs_ ghu_ github_pat_ glpat- xox sk- sk_live hvs. hf_",
            r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w.-]{8,}+|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35}"
            r"|(?:gh[posu]_|github_pat_|glpat-|xox[abprs]-|sk[-_]|hvs\.|hf_)"
            r"(?=[\w-]{0,64}[A-Z])[\w-]{20,}+)",
        ),
    )
]
# A key that is logged line by line has no header on its later lines.
_PEM_LINE = re.compile(r"(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?")
_NAME_WORDS = (
    *("pass", "pwd", "secret", "token", "credential", "auth", "cookie", "key", "identified"),
    *("비밀번호", "패스워드", "암호", "토큰"),
)
_WORDS = {*_NAME_WORDS, *(word for words, _ in _SHAPES for word in words)}
_ANY_WORD = re.compile("|".join(map(re.escape, sorted(_WORDS))))

_NO_VALUE = re.compile(
    r"(?i)(?:yes|no|true|false|null|none|nil|<nil>|eof|empty|missing|required|invalid|expired"
    r"|unauthorized|forbidden|denied|failed|\*+|[{\[]?|\$\{\w+\}|\$\(\w+\)|\[redacted\].*)[)}\].:]*"
)
_ERROR_WORD = re.compile(
    r"(?i)(?:not|must|cannot|can|could|unable|error|too|is|does|the|access|permission|connection"
    r"|context|dial|open|read|authentication|incorrect|wrong|secrets?|unexpected|timed|rpc):?"
)
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{0,14}:?")
_OBJECT_NAME = re.compile(r"[a-z][a-z0-9-]{0,62}/[a-z][a-z0-9.-]{0,252}")
_HYPHENATED_NAME = re.compile(r"[a-z]+(?:[-/][a-z]+\d?)+")
_WITH_CONTAINERS = ("pods", "deployments", "statefulsets", "daemonsets", "replicasets", "jobs")
_LAST_APPLIED = ("last-applied-configuration", "kapp.k14s.io/original")


def redact(text: str) -> str:
    if len(text) in (64, 70) and _PEM_LINE.fullmatch(text):
        return MASK
    lowered = text.lower()
    if not _ANY_WORD.search(lowered):
        return text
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
    if _NO_VALUE.fullmatch(value) or before == "non-existent ":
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


def redact_object(obj: Any) -> Any:
    """A copy of JSON data, such as an API object or a list of them, with keys kept."""
    if isinstance(obj, str):
        return redact(obj)
    if isinstance(obj, list):
        return [
            MASK if _is_flag_value(before, item) else redact_object(item)
            for before, item in zip([None, *obj], obj, strict=False)
        ]
    if not isinstance(obj, dict):
        return obj
    # The items of a list from the API have no `kind`, but only a Secret has `type` beside `data`.
    is_secret = obj.get("kind") == "Secret" or ("metadata" in obj and "type" in obj)
    clean: dict[Any, Any] = {}
    for key, value in obj.items():
        name = obj.get("name") if key == "value" else key
        if is_secret and key in ("data", "stringData") and isinstance(value, dict):
            clean[key] = {entry: MASK if held else held for entry, held in value.items()}
        elif isinstance(value, str) and isinstance(name, str) and _holds_secret(name, value):
            clean[key] = MASK
        else:
            clean[key] = redact_object(value)
    return clean


def _holds_secret(name: str, value: str) -> bool:
    return name.endswith(_LAST_APPLIED) or (is_secret_name(name) and not _NO_VALUE.fullmatch(value))


def _is_flag_value(flag: Any, value: Any) -> bool:
    both_text = isinstance(flag, str) and isinstance(value, str)
    return both_text and not value.startswith("-") and bool(_SECRET_FLAG.fullmatch(flag))


def redacted(model: M, also: Collection[str] = ()) -> M:
    """The model with every string redacted, and the values in `also` removed wherever they are."""
    longest_first = sorted(also, key=len, reverse=True)
    known = re.compile("|".join(map(re.escape, longest_first))) if also else None
    seen: dict[str, str] = {}

    def clean(text: str) -> str:
        if text not in seen:
            seen[text] = redact(known.sub(MASK, text) if known else text)
        return seen[text]

    result: M = _map_strings(model, clean)
    return result


def _map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, BaseModel):
        fields = vars(value).items()
        changed = {n: new for n, old in fields if old and (new := _map_strings(old, change)) != old}
        return value.model_copy(update=changed) if changed else value
    if isinstance(value, dict):
        return {_map_strings(k, change): _map_strings(v, change) for k, v in value.items()}
    if isinstance(value, list):
        return [_map_strings(item, change) for item in value]
    if isinstance(value, tuple) and not all(isinstance(item, float) for item in value):
        return getattr(value, "_make", tuple)(_map_strings(item, change) for item in value)
    return value


def known_secrets(objects: Mapping[str, Mapping[str, list[Any]]]) -> set[str]:
    """The secret values that the objects hold, for `redacted` to remove where a log echoes one.

    A value that could be an ordinary word or part of a name is left out: removing `postgres`
    everywhere would wreck the evidence, and the gaps would give the password away.
    """
    values: set[str] = set()
    names: list[str] = []
    for kind, by_namespace in objects.items():
        for namespace, items in by_namespace.items() if kind != "events" else ():
            for item in items:
                names += namespace, str(item.get("metadata", {}).get("name"))
                if kind == "secrets":
                    values.update(_secret_data(item))
                elif kind == "configmaps":
                    values.update(
                        v for k, v in (item.get("data") or {}).items() if is_secret_name(k)
                    )
                elif kind in _WITH_CONTAINERS:
                    values.update(_container_secrets(item))
    all_names = " ".join(names)
    return {value for value in values if _is_distinctive(value) and value not in all_names}


def _secret_data(secret: dict[str, Any]) -> Iterator[str]:
    """A Secret also holds hosts, ports and user names, which explain faults and are kept."""
    for key, encoded in (secret.get("data") or {}).items():
        try:
            value = base64.b64decode(encoded, validate=True).decode().strip()
        except (binascii.Error, ValueError, TypeError):
            continue  # binary or already redacted, so no log line can echo it
        if is_secret_name(key) or re.fullmatch(r"(?=.*\d)(?=.*[A-Z])[^\s:/]{12,}", value[:64]):
            yield from (value, encoded)


def _container_secrets(item: dict[str, Any]) -> Iterator[str]:
    spec = item.get("spec") or {}
    pod = (spec.get("template") or {}).get("spec") or spec
    for container in (*(pod.get("containers") or ()), *(pod.get("initContainers") or ())):
        for variable in container.get("env") or ():
            value = variable.get("value")
            if isinstance(value, str):
                yield from [value] if is_secret_name(variable.get("name", "")) else _removed(value)
        words = (*(container.get("command") or ()), *(container.get("args") or ()))
        # `--tls-secret web-cert` names a Secret, and "web-cert not found" explains a fault.
        yield from filterfalse(_HYPHENATED_NAME.fullmatch, _removed(" ".join(map(str, words))))


def _removed(text: str) -> Iterator[str]:
    """What `redact` takes out of the text, such as the password in a database's address."""
    start, *kept = redact(text).split(MASK)
    rest = text[len(start) :]
    for following in kept:
        value, _, rest = rest.partition(following) if following else (rest, "", "")
        yield value


def _is_distinctive(value: str) -> bool:
    ordinary = re.fullmatch(r"[A-Za-z][a-z]{0,10}|[A-Z]{1,11}|[\d.]{1,11}|/[a-z][\w./-]*", value)
    return 6 <= len(value) <= 512 and not ordinary and not _NO_VALUE.fullmatch(value)
