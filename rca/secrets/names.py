"""Whether a name says that its value is a secret, judged by the words that make it up."""

import re
from enum import IntEnum
from functools import lru_cache

from rca.secrets.values import NO_VALUE, is_ordinary


class Secrecy(IntEnum):
    NONE = 0
    POSSIBLE = 1  # `routing_key` may hold a pager's key or a queue's topic: the value decides
    CERTAIN = 2


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FOREIGN_PASSWORDS = ("비밀번호", "비번", "패스워드", "암호", "パスワード", "密码", "密碼")
_FOREIGN = (*FOREIGN_PASSWORDS, "토큰")

# Secret wherever they stand in a name, as in DB_PASSWORD_REPLICA.
_ANYWHERE = ("password", "passwd", "passphrase", "passcode", "passwort", "pswd", "secret")
# Secret at the end of a name. They may be run together with the word before, as in `bindpw`.
_AT_THE_END = (
    "pass",
    "pwd",
    "pw",
    "token",
    "auth",
    "credential",
    "creds",
    "authorization",
    "cookie",
)
_INNOCENT = {
    *("bypass", "compass", "overpass", "surpass", "oauth", "wrongpass", "noauth"),
    *("proxypass", "fastcgipass", "uwsgipass", "grpcpass"),
}
_MAYBE = _words(
    "key salt pepper pin psk otp totp seed nonce signature sig hmac jwt bearer sas pat session "
    "sessionid sid community mnemonic license licence cred keytab"
)
_KEY_KINDS = (
    *("api", "access", "secret", "private", "priv", "account", "encryption", "encrypt", "signing"),
    *("license", "master", "client", "subscription", "auth", "shared", "session", "app", "crypto"),
)
# After the telling word, these leave the name a secret's.
_VARIANTS = _words(
    "old new current previous next prod prd production stage staging stg dev qa test live ro rw "
    "value val data base b hex plain text string str raw hash hashed encoded encrypted enc pem "
    "json primary secondary default admin root v"
)
# After the telling word, these make it a setting about a secret, as in `secretName`.
_ABOUT = _words(
    "file filename files path dir directory location folder mount volume name names ref refs "
    "reference namespace ns url uri endpoint host address addr port arn id ids version type kind "
    "mode method format algorithm encryption policy provider store backend engine manager source "
    "class enabled enable disabled required optional auth authentication length len min max size "
    "count limit ttl age lifetime expiry expiration expires timeout interval period days seconds "
    "rotation header field param parameter attribute env var variable prefix suffix regex pattern "
    "prompt reset change changed error errors failure failures attempts retries total status "
    "user username stdin command cmd helper selector label labels prefixes"
)
# Before `secret`, these mean the name of a Kubernetes Secret.
_OF_A_SECRET = _words("existing pull tls cert certificate ca config configuration")
_IDENTIFYING = _words(
    "id ids uid uuid guid rid trace traceid span spanid parent traceparent request req requestid "
    "correlation txn transaction sha digest hash checksum md etag commit revision rev version ref "
    "tag build image container sandbox pod node volume snapshot layer blob serial number wwn "
    "fingerprint name object bucket upload block ulid lease member cluster fsuuid path file "
    "manifest"
)

_PATH = re.compile(r"(?:/[a-z.][a-z0-9_.-]*){2,}")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# A pod's name ends in five consonants or digits, which may spell `pw` by chance.
_POD_NAME = re.compile(r"[a-z0-9-]+-[b-df-hj-np-tv-xz0-9]{5}")
# Every name that can be a secret's matches this RE2 pattern.
TELLING = (
    f"(?i:{'|'.join((*_ANYWHERE, *_AT_THE_END, *_FOREIGN))})"
    f"|(?i:{'|'.join(sorted(_MAYBE))})[sS]?(?:[^a-z]|$)"
)


def parts_of(name: str) -> list[str]:
    """`fs.s3a.secretKey2` is made of fs, s, a, secret and key."""
    return [part.lower() for part in _PART.findall(name[-100:])]


@lru_cache(8192)
def secrecy(name: str) -> Secrecy:
    if name.endswith(_FOREIGN):
        return Secrecy.CERTAIN
    parts = parts_of(name)
    if "".join(parts).endswith("authuserinfo"):  # a URL's word for `user:password`
        return Secrecy.CERTAIN
    while len(parts) > 1 and parts[-1] in _VARIANTS:
        parts.pop()
    if parts[-2:] == ["key", "id"] and parts[-3:-2] == ["access"]:
        parts.pop()
    if not parts or parts[-1] in _ABOUT - {"auth"}:
        return Secrecy.POSSIBLE if parts[-2:] == ["session", "id"] else Secrecy.NONE
    last, before = parts[-1].removesuffix("s"), "".join(parts[-2:-1])
    last = parts[-1] if parts[-1].endswith(("pass", "creds", "sas")) else last
    if last in _INNOCENT or before + last in _INNOCENT or _POD_NAME.fullmatch(name):
        return Secrecy.NONE
    if last == "secret" and (before in _OF_A_SECRET or parts[-1] == "secrets"):
        return Secrecy.POSSIBLE
    if parts[-1] == "tokens" or parts == ["auth"]:
        return Secrecy.POSSIBLE
    if last.endswith((*_AT_THE_END, *_ANYWHERE)) or any(part.endswith(_ANYWHERE) for part in parts):
        return Secrecy.CERTAIN
    if last.endswith("key"):
        kind = last.removesuffix("key") or before
        if kind.endswith(_KEY_KINDS):
            return Secrecy.CERTAIN
        return Secrecy.POSSIBLE if kind else Secrecy.NONE  # a bare `key` is a taint's or a map's
    maybe = last in _MAYBE or last.endswith(("sessionid", "community", "salt"))
    return (
        Secrecy.POSSIBLE
        if maybe or not {"token", "pass", "pwd"}.isdisjoint(parts)
        else Secrecy.NONE
    )


def holds_secret(name: str, value: str) -> bool:
    """For a name and its whole value, as a variable or a field gives them."""
    grade = secrecy(name)
    if not grade or NO_VALUE.fullmatch(value):
        return False
    if grade is Secrecy.CERTAIN:  # but a key is often given as the path of its file
        takes_path = name in ("PWD", "OLDPWD") or name.lower().endswith(("key", "credentials"))
        return not (takes_path and _PATH.fullmatch(value))
    return not is_ordinary(value) or (parts_of(name)[-1] in ("pin", "otp") and value.isdecimal())


def describes_secret(name: str) -> bool:
    """Whether it is a setting that stands beside a secret, such as its user, host or file."""
    return not {*_ABOUT, "account", "role", "server", "database"}.isdisjoint(parts_of(name)[-1:])


@lru_cache(8192)
def is_identifying(name: str) -> bool:
    """Whether its value is an id, a digest or a name, which may look as random as a secret."""
    parts = parts_of(name)
    return bool(parts) and (not _IDENTIFYING.isdisjoint(parts) or parts[-1].endswith(("id", "sum")))
