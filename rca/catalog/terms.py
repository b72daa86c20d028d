"""How a failure mode refers to evidence: `[normal] [N+] signal [@scope]`, joined by `|`."""

import re
from functools import cache
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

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


def _valid(clause: str) -> str:
    terms(clause)
    return clause


Clause = Annotated[str, AfterValidator(_valid)]
