"""Fill a failure mode's texts with the names and facts of one hypothesis."""

import re
import shlex
from collections.abc import Iterable

from rca.state import Entity, Evidence

_PLACEHOLDER = re.compile(r"(?<![{$])\{([a-z_]+)\}")
_ASIDE = re.compile(r" \(\{([a-z_]+)\}\)")
MOST_NAMED = 3


def facts_of(entity: Entity, evidence: Iterable[Evidence]) -> dict[str, str]:
    """The first item to give a fact sets it; the entity's own names go before any."""
    facts: dict[str, str] = {}
    peers: set[str] = set()
    for item in evidence:
        facts = item.facts | facts
        peers.update(filter(None, [item.facts.get("peers")]))
    own = {field: value for field, value in entity if value and isinstance(value, str)}
    own |= {"entity": entity.label, entity.kind: entity.name}
    return facts | own | {"peers": listed(sorted(peers)) or "its peers"}


def listed(names: list[str], total: int = 0) -> str:
    """`total` is how many there are, where the names are only some of them."""
    rest = max(total, len(names)) - MOST_NAMED
    shown = [*names[:MOST_NAMED], f"{rest} more"] if rest > 1 else names
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def fill(text: str, facts: dict[str, str]) -> str:
    """A value that the evidence did not give is left as `<name>` for the reader.

    In brackets of its own it is an aside, and is left out.
    """
    text = _ASIDE.sub(lambda found: found[0] if facts.get(found[1]) else "", text)
    return _PLACEHOLDER.sub(lambda found: facts.get(found[1]) or f"<{found[1]}>", text)


def fill_command(command: str, facts: dict[str, str]) -> str:
    """Values come from logs and labels, so each is quoted, and none may pass for a flag."""
    return fill(command, {k: shlex.quote(v) for k, v in facts.items() if v and v[0] != "-"})


def is_complete(text: str, facts: dict[str, str]) -> bool:
    return all(facts.get(name) for name in _PLACEHOLDER.findall(text))
