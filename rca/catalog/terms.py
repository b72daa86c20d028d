"""How a failure mode refers to evidence: `[normal] [N+] signal [@scope]`, joined by `|`.

`$name` stands for a clause that a catalog file has named under `groups`.
"""

import re
from functools import cache
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, ValidationInfo

SCOPES = {
    "self": "the entity; for a workload, its pods, services and volumes too",
    "host": "the nodes that it is on",
    "parts": "what it holds or serves: a node's pods and drives, a namespace's workloads",
    "near": "anything one step away, itself included",
    "callers": "the workloads that call it, however indirectly",
    "callees": "the workloads that it calls directly",
    "others": "anything but itself",
    "any": "anything",
}

_TERM = re.compile(r"(normal\s+)?(?:(\d{1,3})\+\s+)?([a-z][a-z0-9_]*|\*)(?:\s*@(\w+))?")
_GROUP = re.compile(r"\$(\w+)")


class Term(NamedTuple):
    signal: str  # `*` is any abnormal evidence
    scope: str
    normal: bool  # the signal was checked and is healthy
    at_least: int  # on this many different entities


@cache
def terms(clause: str) -> tuple[Term, ...]:
    """The alternatives of a clause. It holds when any of them does."""
    found = []
    for text in clause.split("|"):
        match = _TERM.fullmatch(text.strip())
        if not match:
            raise ValueError(f"{text.strip()!r} is not of the form '[normal] [N+] signal [@scope]'")
        normal, at_least, signal, scope = match.groups()
        if scope and scope not in SCOPES:
            raise ValueError(f"unknown scope @{scope}; use one of {', '.join(SCOPES)}")
        found.append(Term(signal, scope or "self", bool(normal), int(at_least or 1)))
    return tuple(found)


def expanded(clause: str, groups: dict[str, str], depth: int = 0) -> str:
    def expand(found: re.Match[str]) -> str:
        if found[1] not in groups:
            raise ValueError(f"unknown group ${found[1]}")
        if depth > len(groups):
            raise ValueError(f"group ${found[1]} contains itself")
        return expanded(groups[found[1]], groups, depth + 1)

    alternatives = _GROUP.sub(expand, clause).split("|")
    return " | ".join(dict.fromkeys(text.strip() for text in alternatives))


def _valid(clause: str, info: ValidationInfo) -> str:
    clause = expanded(clause, info.context or {})
    terms(clause)
    return clause


Clause = Annotated[str, AfterValidator(_valid)]
