"""Secrets among a command's arguments: in a list, a shell line, or a list that was printed."""

import re
from collections.abc import Iterator, Sequence

from rca.secrets.names import holds_secret
from rca.secrets.values import NO_VALUE, Span, is_made_up, is_ordinary

# The short flags that take a password. To other programs the same letter is a port or a path.
_FLAGS = {
    **dict.fromkeys(("mongo", "mongosh", "mongodump", "mongorestore", "mongoexport"), "-p"),
    **dict.fromkeys(("sshpass", "login", "cqlsh", "cypher-shell", "rabbitmqadmin"), "-p"),
    **dict.fromkeys(("useradd", "usermod"), "-p"),
    **dict.fromkeys(("redis-cli", "valkey-cli", "keydb-cli", "redis-benchmark"), "-a"),
    **dict.fromkeys(("sqlcmd", "bcp", "ipmitool", "mosquitto_pub", "mosquitto_sub"), "-P"),
    **dict.fromkeys(("zip", "unzip"), "-P"),
    **dict.fromkeys(("ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami"), "-w"),
    **dict.fromkeys(("snmpwalk", "snmpget"), "-c -A -X"),
    "ldappasswd": "-w -s",
    "nodetool": "-pw",
    "openssl": "-k -K",
}
_ATTACHED_ONLY = ("mysql", "mariadb", "7z")  # `-pSECRET`; a word after `-p` is the database
_USER_FLAGS = ("-u", "-U", "--user", "--proxy-user", "--auth")  # `user:secret` or `user%secret`
# The words that begin a command, and which of the arguments after them are secret, from 0.
_POSITIONAL = {
    ("user", "add"): (2,),  # mc admin
    ("alias", "set"): (2, 3),
    ("host", "add"): (2, 3),
    ("add_user",): (1,),  # rabbitmqctl
    ("change_password",): (1,),
    ("authenticate_user",): (1,),
    ("vault", "login"): (0,),
    ("operator", "unseal"): (0,),
    ("mysqladmin", "password"): (0,),
}
# Every command in which something can be found matches this RE2 pattern.
COMMAND = "|".join(
    (
        r"(?:^|[^\w-])--?[A-Za-z]",
        r"AUTH|(?i:\bauth[\"' ]|setuser)|htpasswd|chpasswd",
        r"\b(?:" + "|".join(r"\W{1,8}".join(words) for words in _POSITIONAL) + r")\b",
        r"(?i:\b(?:config|configure)\W{1,8}set\b)",
    )
)
_END = r"[|;]|&&|\n(?!\s{0,40}- )"  # the next item of a YAML list is no new command
# A line is split twice. The second way sees through any nesting of quotes, as in `sh -c '...'`
# inside JSON, but parts a quoted value at its spaces.
_SPLITTERS = (
    re.compile(
        rf"""(["'])(?P<quoted>[^\n]{{0,500}}?)\1(?!\w)|{_END}|[^\s"'`|;,\[\]][^\s"'`|;]*+"""
    ),
    re.compile(rf"""{_END}|(?!- )[^\s"'`|;,\[\]\\][^\s"'`|;\\]*+"""),
)
_AUDIT_NUMBER = re.compile(r"a\d{1,3}=")  # auditd logs a command as `a0="app" a1="--password"`
_LONGEST_COMMAND = 60  # words


def command_spans(text: str) -> Iterator[Span]:
    is_quoted = '"' in text or "'" in text
    for splitter in _SPLITTERS if is_quoted else _SPLITTERS[1:]:
        places = [
            word.span("quoted")
            if word.lastgroup
            else (word.start(), word.start() + len(word[0].rstrip(",])") or word[0]))
            for word in splitter.finditer(text)
            if not _AUDIT_NUMBER.fullmatch(word[0])
        ]
        for index, skipped in secret_arguments([text[start:end] for start, end in places]):
            yield places[index][0] + skipped, places[index][1]


def secret_arguments(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The place of each word that holds a secret, and how many of its characters come before it."""
    for index, skipped in _candidates(words):
        value = words[index][skipped:] if index < len(words) else ""
        if not (_is_end(value) or NO_VALUE.fullmatch(value)):
            yield index, skipped


def _candidates(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    flags: list[str] = []
    attached = has_user = False
    for index, word in enumerate(words):
        following = words[index + 1] if index + 1 < len(words) else ""
        program = word.rpartition("/")[2]
        if _is_end(word):
            flags, attached, has_user = [], False, False
            yield from _piped(words, index)
        elif word.startswith("-"):
            if word in flags or ("=" not in word and _flag_holds_secret(word, following)):
                yield index + 1, 0
            elif attached and word == "-p" and following and not is_ordinary(following):
                yield index + 1, 0  # it was attached, in quotes
            elif has_user and word in ("-p", "-P") and is_made_up(following):
                yield index + 1, 0  # to a program that is not listed
            elif word[:2] in flags or (attached and word.startswith("-p")):
                yield index, 2
            has_user |= word in _USER_FLAGS
            yield from _user_and_secret(word, following, index)
        elif program in _FLAGS or program.startswith(_ATTACHED_ONLY):
            flags, attached = _FLAGS.get(program, "").split(), program.startswith(_ATTACHED_ONLY)
        yield from _by_position(words, index, program)


def _is_end(word: str) -> bool:
    return word in ("|", ";", "\n", "&&")


def _flag_holds_secret(flag: str, value: str) -> bool:
    is_flag = len(flag) > 2 and re.fullmatch(r"--?[A-Za-z][\w.-]*", flag)
    return bool(is_flag and value) and not value.startswith("-") and holds_secret(flag, value)


def _user_and_secret(word: str, following: str, index: int) -> Iterator[tuple[int, int]]:
    flag, sign, value = word.partition("=")
    if flag in _USER_FLAGS:
        pair = re.fullmatch(r"([^\s:%/]{1,64}[:%])(?!//|\d+$).+", value if sign else following)
        if pair:
            yield (index, len(flag) + 1 + len(pair[1])) if sign else (index + 1, len(pair[1]))


def _by_position(words: Sequence[str], index: int, program: str) -> Iterator[tuple[int, int]]:
    lowered, previous = program.lower(), words[index - 1] if index else ""
    secret = _POSITIONAL.get((program,)) or _POSITIONAL.get((previous, program))
    if not (secret or lowered in ("auth", "setuser", "htpasswd", "set")):
        return
    rest = _arguments(words, index)
    plain = [place for place in rest if not words[place].startswith("-")]
    if secret:
        # In "user add failed for bob" the words are the same, but no program comes before them.
        in_prose = program == "add" and previous == "user" and words[max(index - 2, 0)] != "admin"
        yield from ((plain[n], 0) for n in secret if n < len(plain) and not in_prose)
    elif lowered == "auth" and (program == "AUTH" or (len(rest) <= 2 and not previous.isalpha())):
        # Redis takes `AUTH secret` or `AUTH user secret`. It also logs "AUTH failed: ...".
        last = plain[-1:] if len(plain) <= 2 and program == "AUTH" else []
        for place in (p for p in plain[:2] if not words[p].startswith("<")):
            if not is_ordinary(words[place]) or (place in last and not _is_prose(words[place])):
                yield place, 0
    elif lowered == "setuser":
        yield from ((place, 1) for place in rest if words[place].startswith(">"))
    elif lowered == "htpasswd":
        batch = any(re.fullmatch(r"-\w*b\w*", words[place]) for place in rest)
        yield from ((place, 0) for place in plain[-1:] if batch)
    elif previous.lower() in ("config", "configure"):  # `config set NAME VALUE`
        pairs = zip(plain[::2], plain[1::2], strict=False)
        yield from ((value, 0) for name, value in pairs if holds_secret(words[name], words[value]))


def _is_prose(word: str) -> bool:
    ending = word.endswith((":", ".", "ed", "ing"))
    return ending or word.lower() in ("error", "failure", "command", "ok", "plain", "login", "tls")


def _arguments(words: Sequence[str], index: int) -> list[int]:
    places = range(index + 1, min(index + _LONGEST_COMMAND, len(words)))
    return list(range(index + 1, next((p for p in places if _is_end(words[p])), places.stop)))


def _piped(words: Sequence[str], index: int) -> Iterator[tuple[int, int]]:
    """`echo secret | docker login --password-stdin`."""
    echoed = words[index] == "|" and {"echo", "printf"} & {*words[max(index - 3, 0) : index]}
    readers = ("--password-stdin", "chpasswd", "passwd", "kinit")
    if echoed and any(words[place] in readers for place in _arguments(words, index)):
        yield index - 1, 0
