"""Stand-ins for host names and addresses, for an endpoint that should not learn them."""

import hmac
import re
from collections.abc import Iterable
from ipaddress import ip_address

from rca.state import Target, Topology

_LABEL = r"[a-z0-9][a-z0-9-]{0,62}"
_DOMAINS = "com|net|org|io|dev|cloud|local|internal|intra|corp|lan|home|svc|example|test|[a-z]{2}"
_PATTERNS = (
    r"(?P<ip>\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7})",
    rf"(?:{_LABEL}\.){{2,8}}[a-z][a-z0-9-]{{1,62}}",
    rf"(?!(?:kubernetes|k8s|min)\.io)(?![\w-]+\.(?:go|py|js|cs|rs|sh|so|db)\b){_LABEL}\.(?:{_DOMAINS})",
    rf"(?<=://)(?!localhost){_LABEL}(?![.-])",
    r"(?<![.-])(?!localhost)[a-z][a-z0-9-]{1,62}(?=:\d{2,5}\b)",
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
        self._names = re.compile(rf"(?<![a-z0-9])(?:{choices})(?![a-z0-9])", re.I | re.A)

    def hide(self, text: str) -> str:
        return self._names.sub(self._stand_in, text)

    def restore(self, text: str) -> str:
        return _STAND_IN.sub(lambda found: self._real.get(found[0].lower(), found[0]), text)

    def _stand_in(self, found: re.Match[str]) -> str:
        name = found[0]
        if ":" in name and not _is_address(name):  # a time of day
            return name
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
    return names | set(numbered_words(" ".join(unplaced)))


def numbered_words(text: str) -> list[str]:
    """What may be a host's name, in text that no topology explains."""
    return re.findall(r"[A-Za-z][A-Za-z0-9-]*\d[A-Za-z0-9-]*", text)


def _is_address(text: str) -> bool:
    try:
        ip_address(text)
    except ValueError:
        return False
    return True
