"""The parts of a ConfigMap that diagnosis reads. A snapshot keeps no others.

A file can hold a secret in any form. So what stays is chosen, in place of what goes: the names of
settings, and values that are words, quantities, addresses or paths.
"""

import re
from typing import Any

from rca.secrets.names import Secrecy, parts_of, secrecy
from rca.secrets.values import MASK, is_ordinary

_ACCOUNTS = {
    *("pgpass", "htpasswd", "netrc", "passwd", "shadow", "userlist", "users", "accounts", "acl"),
    *("key", "keys", "pem", "keytab", "jks", "credentials", "secrets", "passwords", "tokens"),
}
_COMMENT = re.compile(r"(?:^|(?<=\s))(?:#|//|;;|--\s).*|<!--.*")
_TOKEN = re.compile(rf"""(?:{re.escape(MASK)}|[^\s"'`,;=<>(){{}}\[\]|\\])+""")
_HOST = r"[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?"
_ADDRESS = re.compile(
    rf"[a-z][\w+.:-]*://\S*|(?:{_HOST})?:\d{{1,5}}(?:/[\w./-]*)?"
    rf"|[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{{2,}}\.?|[\d.]{{7,15}}(?:/\d+)?"
)
_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)+")
# Not made of words, yet plainly no password.
_TECHNICAL = re.compile(
    rf"{_HOST}(?::\d+)?(?:/[a-z0-9._-]+)+:\w[\w.-]*(?:@sha256:[0-9a-f]{{64}})?"  # an image
    r"|v?\d+(?:\.\d+){2}[\w.+-]*|arn:\S+"  # a version; a resource in AWS
    r"|-X(?:m[sxn]\d+\w?|X:[+-]\w+)"  # an option of the JVM
    r"|[A-Z]{2,}(?:_[A-Z0-9]{1,10}){2,}"  # a constant, such as a cipher suite
)
_BEFORE_A_RELEASE = re.compile(
    r"""(?i)(?:image|tag|version|revision|commit|sha|digest|model|tokenizer)["']?[\s:=]+["']?$"""
)
_NAMES_A_PLACE = re.compile(
    r"(?i)host|server|service|upstream|addr|endpoint|bucket|name|image|_pass"
)
# A line that begins with a setting's name, a list's dash, a tag or a bracket. A record such as
# `db:5432:shop:app:secret` or `"app" "secret"` has no name to say what its values are.
_NAMED = re.compile(
    r"""\s*(?:[-<\[\]{}().]|["'][\w./-]+["']\s*[:=]|[\w./$-]+(?:\s*=|:\s|:$|\s+\S|;|\s*\{))"""
)
_DIRECTIVE = re.compile(r"\s*[a-z_]{1,24}\s*")


def is_file(key: str, text: str) -> bool:
    """Otherwise it is one setting's value."""
    return "\n" in text.strip() or key.startswith(".") or key.endswith((".txt", ".conf", ".pem"))


def holds_accounts(key: str, text: str) -> bool:
    """Whether it is a file of accounts or keys, by its name."""
    return is_file(key, text) and (
        not _ACCOUNTS.isdisjoint(parts_of(key)[-2:])
        or secrecy(key.rpartition(".")[0] or key) is Secrecy.CERTAIN
    )


def without_accounts(data: dict[str, Any]) -> dict[str, Any]:
    """The records in such a file have no names that would tell its passwords from the rest."""
    return {
        key: MASK if isinstance(text, str) and holds_accounts(key, text) else text
        for key, text in data.items()
    }


def pared_data(data: dict[str, Any]) -> dict[str, Any]:
    """Given a ConfigMap's data with its evident secrets masked."""
    return {key: _pared(key, text) if isinstance(text, str) else text for key, text in data.items()}


def _pared(key: str, text: str) -> str:
    if not is_file(key, text):
        return _line(text, f"{key}=")
    if "-----BEGIN" in text:
        return MASK
    lines = (_COMMENT.sub("", line).rstrip() for line in text.split("\n"))
    # A Corefile has directives of one word, such as `errors`.
    return "\n".join(
        _line(line)
        if not line or _NAMED.match(line) or (_DIRECTIVE.fullmatch(line) and "{" in text)
        else MASK
        for line in lines
    )


def _line(text: str, key: str = "") -> str:
    """`key` names the value, where the text does not."""

    def kept(token: re.Match[str]) -> str:
        word, start = token[0], token.start()
        harmless = (
            _ADDRESS.fullmatch(word)
            or _TECHNICAL.fullmatch(word)
            or _BEFORE_A_RELEASE.search(text[max(start - 40, 0) : start] or key)
            or is_ordinary(re.sub(r"[$~^!@&+?%]", " ", word) if _is_syntax(word) else word)
            or (_NAME.fullmatch(word) and _NAMES_A_PLACE.search(key or text))
        )
        return word if harmless else MASK

    return _TOKEN.sub(kept, text)


def _is_syntax(word: str) -> bool:
    """A variable or an operator. A symbol in the middle of a word is a password's."""
    return not re.search(r"\w[~^!@&+?%]", word) and not re.search(r"[A-Z\d].*\$", word)
