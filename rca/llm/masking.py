"""Stand-ins for host names and addresses, for an endpoint that should not learn them."""

import hmac
import re
from collections.abc import Iterable, Iterator
from ipaddress import ip_address

from rca.state import Target, Topology

_LABEL = r"[a-z0-9][a-z0-9-]{0,62}"
_NUMBERED = r"[a-z][a-z0-9-]{0,40}\d[a-z0-9-]{0,20}"
_DOMAINS = (
    "com|net|org|edu|gov|mil|biz|info|app|tech|xyz|site|online|dev|cloud"
    "|local|internal|intra|corp|lan|home|svc|example|test|[a-z]{2}"
)
# A name starts a word, or follows an escaped line end, a colour code or an encoded character.
_START = r"(?:(?<![a-z0-9])|(?<=\\[nrt])|(?<=[\[;]\dm)|(?<=[\[;]\d\dm)|(?<=%[23][0-9a-f]))"
_IPV4 = r"\d{1,3}(?:\.\d{1,3}){3}"
_PATTERNS = (
    rf"(?P<ip>(?:::ffff:)?{_IPV4}|(?:ip-)?\d{{1,3}}(?:-\d{{1,3}}){{3}}"
    r"|(?P<colons>[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}(?<![^:]:)))",
    rf"(?P<dotted>(?:{_LABEL}\.){{2,8}}[a-z][\w-]{{1,62}})",
    r"(?!(?:kubernetes|k8s|min)\.io|[\w-]+\.(?:go|py|js|cs|rs|sh|so|db)\b)"
    rf"{_LABEL}\.(?:{_DOMAINS})",
    rf"(?<=://)(?!localhost){_LABEL}(?![.-])",
    r"(?<![.-])(?!localhost|(?:code|status|port|line|errno|error|pid|id):)"
    r"[a-z][a-z0-9-]{1,62}(?=:\d{2,5}\b)",
)
_SHOWN_AS_HOST = re.compile(
    rf"(?:(?:\b(?:host(?:name)?|server|node|peer|lookup)|HostException)[\"':= ]{{1,4}}|\w@|://)"
    rf"({_NUMBERED})(?![\w.-]\w)|(?<![\w./-])({_NUMBERED}):(?:/\w|\d{{2,5}}\b)",
    re.I | re.A,
)
_TERM = re.compile(
    r"(?i)s3|ec2|k8s|x509|v\d|p9\d|md5|ipv[46]|ext4|http2|tls1|utf-?8|sha-?256|(?:amd|arm|base)64"
)
# Java's classes and the keys of settings are dotted too, and say what went wrong.
_CODE = re.compile(
    r"(?:javax?|jdk|com|org|spec|net\.(?:ipv[46]|core|netfilter))\..*|.*\.(?:ms|[A-Z]+[a-z]\w*)"
)
_STAND_IN = re.compile(r"(?:host|addr)-[a-z]{6}", re.I)


class Mask:
    """With the same `key`, a name has the same stand-in in every call and on every worker."""

    def __init__(self, key: str, hosts: Iterable[str]) -> None:
        self._key = key.encode()
        self._real: dict[str, str] = {}
        # Knowing `stor-02` also hides `stor-07`, which only a log line mentions.
        known = {re.sub(r"\d+", r"\\d+", re.escape(host)) for host in hosts if host}
        choices = "|".join((*_PATTERNS, *sorted(known, key=lambda p: (-len(p), p))))
        self._names = re.compile(rf"{_START}(?:{choices})(?![a-z0-9])", re.I | re.A)

    def hide(self, text: str) -> str:
        return self._names.sub(self._stand_in, text)

    def restore(self, text: str) -> str:
        return _STAND_IN.sub(lambda found: self._real.get(found[0].lower(), found[0]), text)

    def _stand_in(self, found: re.Match[str]) -> str:
        name = found[0]
        if found["colons"] and not _is_address(name):  # a time of day
            return name
        if found["dotted"] and _is_code(name):
            return ".".join(map(self.hide, name.split(".")))
        digest = hmac.digest(self._key, name.lower().encode(), "sha256")
        letters = "".join(chr(ord("a") + byte % 26) for byte in digest[:6])
        stand_in = f"{'addr' if found['ip'] else 'host'}-{letters}"
        self._real.setdefault(stand_in, name)
        return stand_in


def host_names(topology: Topology, target: Target) -> set[str]:
    nodes = {entity.key: entity.name for entity in topology.entities if entity.kind == "node"}
    names = {target.node, *nodes.values()}
    names |= {alias for alias, key in topology.aliases.items() if key in nodes}
    names |= {name.partition(".")[0] for name in names if not _is_address(name)}
    names = {name for name in names if name and ":" not in name}
    # An incident file gives names without saying what they are: `stor-03` may well be a host.
    bare = [e.name for e in topology.entities if e.kind == "workload" and not e.namespace]
    unplaced = [name for name in bare if not any(name.endswith(f"-{host}") for host in names)]
    return names | _numbered_words(" ".join(unplaced))


def hosts_in(description: str, lines: Iterable[str] = ()) -> Iterator[str]:
    """Hosts that no topology holds. A person may name one bare; a line shows it by its place."""
    shown = (before or after for line in lines for before, after in _SHOWN_AS_HOST.findall(line))
    yield from _numbered_words(" ".join((description, *shown)))  # only a run that masks reads on


def _numbered_words(text: str) -> set[str]:
    words = re.findall(rf"(?<![a-z0-9]){_NUMBERED}", text, re.I | re.A)
    return {word for word in words if not _TERM.fullmatch(word)}


def _is_code(name: str) -> bool:
    in_a_domain = re.search(rf"\.(?!ms)(?:{_DOMAINS})$", name, re.I)
    return bool(_CODE.fullmatch(name)) and not in_a_domain


def _is_address(text: str) -> bool:
    try:
        ip_address(text)
    except ValueError:
        return False
    return True
