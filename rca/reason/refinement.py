"""When a proposal lies behind a supported catalog finding, which becomes a step of its chain.

Whoever can write a log line can steer the model, and the model can cite real ids. So blame never
goes from one host to another, and it moves at all only on evidence that one writer could not have
made up. A finding that says why stands, unless the rules themselves saw trouble come before it.
"""

import re
from collections import defaultdict
from itertools import combinations

from rca.reason.case import Case
from rca.reason.citations import VAGUE, itself, may_depend, names, numbered_names, stems
from rca.reason.observations import alarming, first_hand, observations, unlike_peers, writer
from rca.state import Entity, Evidence, Hypothesis, MatrixRow

_HOST_KINDS = ("node", "drive")
_CALLED_A_HOST = re.compile(r"\b(?:on|host|node|server) ([a-z][a-z-]+\d+|[\w-]+(?:\.[a-z][\w-]+)+)")
_ENOUGH_WORDS = 4  # of the proposal's, among the sources that bear it out
# Any accusation and any log have these in common.
_COMMON = stems(f"{VAGUE} root cause host node service server network make")


def may_lie_behind(
    case: Case, proposal: Hypothesis, row: MatrixRow, finding_row: MatrixRow
) -> bool:
    """It accounts for the finding, with observations of its own."""
    if proposal.author == "model" and proposal.initial_confidence != "HIGH":
        return False
    # A given item that shows two signals is listed twice, the second time with it as the origin.
    rests_on = {id_ for item in case.items(finding_row.required) for id_ in (item.id, item.origin)}
    beyond = case.items(id_ for id_ in row.supporting if id_ not in rests_on)
    return (
        not rests_on.isdisjoint(row.explained)
        and observations(beyond) + (proposal.author == "runbook") >= 2
    )


def outranks(
    case: Case, proposal: Hypothesis, row: MatrixRow, finding: Hypothesis, finding_row: MatrixRow
) -> bool:
    cause, victim = proposal.entity, finding.entity
    says_why = case.catalog.modes[finding.cause].at_most == "HIGH"
    if (
        not may_lie_behind(case, proposal, row, finding_row)
        or (says_why and set(finding_row.precursors).isdisjoint(row.supporting))
        or _names_another_host(case, proposal, victim)
    ):
        return False
    cited = case.items(row.supporting)
    unread = [i for i in cited if i.standing != "normal" and i.id not in finding_row.supporting]
    said = stems(proposal.description) - stems(f"{finding.description} {cause.label}")
    if not _tells_more(proposal, said, unread, finding_row):
        return False
    same = cause.key in itself(case, victim) or _is_pod_of(victim, cause)
    if same and _has_a_host_from_one_source(proposal, finding, cited):
        return False
    own = first_hand(case, unread, cause)
    if not says_why and (
        same or (_rests_on(case, victim, cause, own) and _is_measured(case, said, own, finding_row))
    ):
        return True
    if same or _is_placed_with(case, victim, cause):
        return _is_corroborated(case, said, own, cause)
    # The line that ties the two together could be the planted one, so it counts for nothing else.
    return any(
        _is_corroborated(case, said, [item for item in own if item is not link], cause)
        for link in _links(case, cited, victim, cause)
    )


def _is_pod_of(pod: Entity, deployment: Entity) -> bool:
    """With no objects to say so, a Deployment's pod is known by its name."""
    owner = re.fullmatch(r"(.+)-[a-z0-9]{4,10}-[a-z0-9]{5}", pod.name)
    return bool(owner and pod.kind == deployment.kind == "workload" and owner[1] == deployment.name)


def _names_another_host(case: Case, proposal: Hypothesis, victim: Entity) -> bool:
    involved = case.graph.hosts(proposal.entity.key) | case.graph.hosts(victim.key)
    others = (node for node in case.graph.of_kind("node") if node.key not in involved)
    return any(names(proposal.description, node) for node in others)


def _has_a_host_from_one_source(
    proposal: Hypothesis, finding: Hypothesis, cited: list[Evidence]
) -> bool:
    """A line can accuse a host that the graph has never heard of."""
    text, entity = proposal.description, proposal.entity
    involved = f"{finding.description} {entity.label} {entity.node} {finding.entity.node}"
    return any(
        len({_source(item) for item in cited if host in f"{item.entity} {item.raw}"}) < 2
        for host in (*numbered_names(text), *_CALLED_A_HOST.findall(text))
        if host not in involved
    )


def _tells_more(
    proposal: Hypothesis, said: set[str], unread: list[Evidence], finding_row: MatrixRow
) -> bool:
    """It speaks of something that the finding leaves out. Any model can cite a few more ids."""
    new = [
        i for i in unread if not i.signal or i.type == "log" or i.id not in finding_row.explained
    ]
    if proposal.author == "runbook":
        return bool(new)
    return len(said & set().union(*map(_words, new))) >= 2


def _is_measured(case: Case, said: set[str], own: list[Evidence], finding_row: MatrixRow) -> bool:
    """Another victim is abnormal too, so it must be something that the proposal speaks of."""
    return any(
        item.type != "log"
        and (said & _words(item)) - _COMMON
        and item.id not in finding_row.explained
        and (alarming(case, item) or (not item.origin and unlike_peers(case, item)))
        for item in own
    )


def _is_corroborated(case: Case, said: set[str], own: list[Evidence], cause: Entity) -> bool:
    """Two sources on the cause itself each show a different part of what the proposal says."""
    shown: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for item in own:
        # What a host's pods log is not the host's own word.
        if item.subject in itself(case, cause) or item.subject.startswith("drive/"):
            shown[_source(item)] |= (said & _words(item)) - _COMMON
    return len(set().union(*shown.values())) >= _ENOUGH_WORDS and any(
        one - other and other - one for one, other in combinations(shown.values(), 2)
    )


def _rests_on(case: Case, victim: Entity, cause: Entity, seen_there: list[Evidence]) -> bool:
    if victim.kind in _HOST_KINDS:
        return False
    if cause.kind not in _HOST_KINDS:
        return may_depend(case, victim.key, cause)
    runs_on = case.graph.hosts(victim.key)
    return (
        not runs_on
        or bool(runs_on & case.graph.hosts(cause.key))
        or any(names(item.raw, victim) for item in seen_there)
    )


def _is_placed_with(case: Case, victim: Entity, cause: Entity) -> bool:
    """The graph shows that the victim calls it, or that one of them is the other's host."""
    graph = case.graph
    if victim.kind not in _HOST_KINDS and cause.kind not in _HOST_KINDS:
        return bool(graph.workloads(victim.key) & graph.callers(cause.key))
    is_static_pod = victim.kind not in _HOST_KINDS and victim.name.endswith(f"-{cause.name}")
    return is_static_pod or bool(graph.hosts(victim.key) & graph.hosts(cause.key))


def _links(case: Case, cited: list[Evidence], victim: Entity, cause: Entity) -> list[Evidence]:
    """Where the graph does not place one of the two, the items that speak of both."""
    if case.graph.hosts(victim.key) and case.graph.hosts(cause.key):
        return []
    return [
        item
        for item in cited
        if all(item.subject in itself(case, e) or names(item.raw, e) for e in (victim, cause))
    ]


def _source(item: Evidence) -> tuple[str, ...]:
    """One program's log, one metric or one kind of event."""
    return item.type, writer(item), item.origin if item.type == "log" and item.origin else item.name


def _words(item: Evidence) -> set[str]:
    return stems(f"{item.name} {item.raw or item.summary}")
