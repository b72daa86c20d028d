"""Hypotheses that rest on an error in a program's own words, where no failure mode says more."""

from collections import defaultdict
from collections.abc import Iterator

from rca.catalog.errors import ErrorKind
from rca.catalog.patterns import Patterns, precedence
from rca.detect.errors import is_about_a_client
from rca.detect.path.trouble import LOOKUPS
from rca.reason.case import Case
from rca.reason.changes import leading_to
from rca.reason.effects import effects_of, says_why
from rca.reason.wording import fill, listed
from rca.state import CLUSTER, OTHER, Entity, Evidence, Hypothesis, MatrixRow, Status
from rca.state.topology import kind_of

MOST_OF_ONE_WRITER = 3
_SELF_REPORTED = ("object_unwell", "container_crashing", "init_container_failing")
_EXITS = ("container_crashing", "init_container_failing", "job_failed")


def is_quoted(case: Case, hypothesis: Hypothesis) -> bool:
    by_rule = hypothesis.author == "catalog" and hypothesis.cause not in case.catalog.modes
    return by_rule and bool(hypothesis.cited_for)


def from_errors(case: Case) -> Iterator[Hypothesis]:
    """One for each kind of error and culprit, however many pods or clients report it."""
    graph = case.graph
    by_writer: defaultdict[str, list[Evidence]] = defaultdict(list)
    for item in case.abnormal:
        # A signal that names its own subject, as a lost drive does, is for the failure modes.
        signal = case.catalog.signals.get(item.signal)
        free = not signal or signal.severity == "LOW" or signal.id in _SELF_REPORTED
        classed = case.catalog.kind_of(item) and (item.severity or item.given)
        quotable = (free or classed or says_why(case, item)) and kind_of(item.subject) != "drive"
        if item.error and case.catalog.alarming(item) and quotable:
            by_writer[graph.owner(item.writer)].append(item)
    faults: defaultdict[tuple[str, str], list[Evidence]] = defaultdict(list)
    for items in by_writer.values():
        items.sort(key=lambda item: telling(case, item), reverse=True)
        for item in items[:MOST_OF_ONE_WRITER]:
            kind = case.catalog.kind_of(item)
            far = item.accuses if not kind or kind.id not in LOOKUPS else ""
            faults[kind.id if kind else OTHER, graph.owner(far or item.writer)].append(item)
    for (cause, key), items in _joined_by_node(case, faults).items():
        if key in graph.entities:
            items.sort(key=lambda item: telling(case, item), reverse=True)
            yield _hypothesis(case, case.catalog.error_kinds.get(cause), graph.entities[key], items)


def telling(case: Case, item: Evidence) -> tuple[object, ...]:
    """Orders errors: a container's last words, then the most specific, then the most frequent."""
    kind = case.catalog.kind_of(item)
    # Of errors of no known kind, a program's own says more than its caller's report of it.
    specific = precedence(kind) if kind else 2 - bool(item.accuses) / 2
    return item.severity == "HIGH", specific, not item.from_start, item.count


def row_for(case: Case, hypothesis: Hypothesis) -> MatrixRow:
    required = case.items(hypothesis.cited_for)
    effects = effects_of(case, hypothesis.entity, required)
    # The server's own line and its clients' are the same fault, whichever of them was quoted.
    echoes = [item for item in case.abnormal if _echoes(case, item, required)]
    harm = [item for item in effects if case.catalog.alarming(item) and not item.error]
    supporting = [item.id for item in (*required, *echoes, *harm[:3])] + hypothesis.led_by
    lacking = _lacking(case, hypothesis, required)
    return MatrixRow(
        hypothesis_id=hypothesis.id,
        required=hypothesis.cited_for,
        supporting=list(dict.fromkeys(supporting)),
        explained=list(dict.fromkeys(item.id for item in (*required, *echoes, *effects))),
        critical_missing=[lacking] if lacking else [],
        missing=[lacking] if lacking else [],
    )


def judge(row: MatrixRow, explained: float) -> tuple[Status, float, str]:
    """`explained` is the share of the symptoms that it accounts for."""
    if row.critical_missing:
        return "PARTIALLY_SUPPORTED", 0.3 + 0.2 * explained, f"Not seen: {row.critical_missing[0]}."
    corroborated = min(len(row.supporting) - 1, 3) / 3
    score = 0.6 + 0.15 * corroborated + 0.2 * explained
    return "SUPPORTED", score, "The error says what is wrong, and it came with the symptoms."


def _lacking(case: Case, hypothesis: Hypothesis, required: list[Evidence]) -> str:
    """Why the error is not yet a cause: it says that something fails, and not why."""
    kind, label = case.catalog.error_kinds.get(hypothesis.cause), hypothesis.entity.label
    why = f"The reason why {label} fails"
    if not required:  # `settled.py` weighs the case again with one program's log left out
        return why
    first = required[0]
    address = first.facts.get("address")
    if hypothesis.led_by:
        return ""
    if (not kind or kind.generic) and _is_one_of_those_given(case, required):
        return "Evidence that this error, of those that were given, is the one that matters"
    server = case.trouble.of(case.graph.owner(first.accuses))
    down = any(item.signal in (*_EXITS, "pod_not_ready", "replicas_unavailable") for item in server)
    if not kind:
        # One that names another program tells only that a call failed, unless it is the answer of
        # a database or broker that is up.
        answered = hypothesis.entity.program and not address and not down
        relayed = (first.accuses and not answered) or (
            first.type == "event" and "probe" in first.error
        )
        return why if relayed or hypothesis.entity == CLUSTER else ""
    if kind.locus != "call":
        return "" if kind.says_why else why
    if not kind.says_why:
        return f"What stands between {_writers(case, required)} and {address or label}"
    return why if down or not (first.accuses or address) else ""


def _is_one_of_those_given(case: Case, required: list[Evidence]) -> bool:
    """Lines that a person picked out come with no log to show which of them are new."""
    writers = {case.graph.owner(item.writer) for item in required}
    others = (item for item in case.abnormal if item.given and item.error and item not in required)
    return all(item.given for item in required) and any(
        case.graph.owner(item.accuses) not in writers and not _echoes(case, item, required)
        for item in others
        if item.type == "log" or kind_of(required[0].writer) == "node"
    )


def _echoes(case: Case, item: Evidence, required: list[Evidence]) -> bool:
    owner = case.graph.owner
    return item not in required and any(
        (kind := item.facts.get("error_kind"))
        and kind == other.facts.get("error_kind")
        and owner(item.accuses or item.writer) == owner(other.accuses or other.writer)
        for other in required
    )


def _joined_by_node(
    case: Case, faults: dict[tuple[str, str], list[Evidence]]
) -> dict[tuple[str, str], list[Evidence]]:
    """One failure of several workloads, all on the same node, is the node's."""
    on_node: defaultdict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for (cause, key), items in faults.items():
        kind = case.catalog.error_kinds.get(cause)
        hosts = {host for item in items for host in case.graph.hosts(item.writer)}
        if (
            kind
            and kind.locus == "own"
            and kind.layer in ("os", "network", "storage")
            and len(hosts) == 1
        ):
            on_node[cause, hosts.pop()].append((cause, key))
    joined = dict(faults)
    for (cause, node), parts in on_node.items():
        if len(parts) > 1 or case.catalog.error_kinds[cause].of_node:
            joined[cause, node] = [item for part in parts for item in joined.pop(part)]
    return joined


def _hypothesis(
    case: Case, kind: ErrorKind | None, blamed: Entity, items: list[Evidence]
) -> Hypothesis:
    graph, first = case.graph, items[0]
    clients = [item for item in items if item.accuses]
    led_by = leading_to(
        case, blamed, items, kind, explained=bool(kind and kind.says_why and kind.locus != "call")
    )
    entity = blamed
    if clients and (not kind or kind.locus in ("either", "call")):
        # The fault is at the end that changed. With no change, we name the client.
        changed = {owner for item in led_by for owner in case.trouble.owners(item)}
        client = graph.owner(clients[0].writer)
        if blamed.key not in changed and (client in changed or (kind and kind.locus == "either")):
            entity = graph.entities[client]
    elif (
        led_by and not (kind and kind.says_why) and blamed.key not in case.trouble.owners(led_by[0])
    ):
        entity = graph.entities[graph.owner(led_by[0].subject)]
    elif (
        not clients
        and len({item.writer for item in items}) == 1
        and _is_one_of_many(case, first.writer)
        and blamed.kind == "workload"
    ):
        entity = graph.entities[first.writer]
    return Hypothesis(
        description=_statement(case, kind, blamed if entity.kind != "pod" else entity, items),
        layer=kind.layer if kind else "application",
        cause=kind.id if kind else OTHER,
        entity=entity,
        initial_confidence="MEDIUM",
        cited_for=[item.id for item in items],
        led_by=[item.id for item in led_by],
    )


def _is_one_of_many(case: Case, pod: str) -> bool:
    return kind_of(pod) == "pod" and len(case.graph.parts(case.graph.owner(pod))) > 1


def _statement(case: Case, kind: ErrorKind | None, blamed: Entity, items: list[Evidence]) -> str:
    clients = [item for item in items if item.accuses]
    address = items[0].facts.get("address", "")
    if not kind:
        if clients:
            return f"The calls of {_writers(case, clients)} to {blamed.label} fail"
        exits = any(i.signal in _EXITS for i in case.trouble.of(case.graph.owner(blamed.key)))
        return (
            f"{blamed.label} exits on an error"
            if exits
            else f"{blamed.label} fails with an error of its own"
        )
    if kind.locus == "own" and blamed.kind == "workload" and (some := items[0].facts.get("pods")):
        return fill(kind.statement, {"client": f"{blamed.label} ({some})"})
    if kind.locus == "own":
        pods = [item for item in items if kind_of(item.writer) != "node"]
        on_node = blamed.kind == "node" and pods
        client = f"{_writers(case, pods)} on node {blamed.name}" if on_node else blamed.label
        return fill(kind.statement, {"client": client})
    serves = blamed.program or case.graph.sources(blamed.key, "calls")
    if clients:
        ends = {"client": _writers(case, clients), "server": blamed.label}
        if kind.id in LOOKUPS:
            ends["client"] = blamed.label
        elif ends["client"] == ends["server"]:  # replicas of one workload, which call each other
            keys = {"client": clients[0].writer, "server": clients[0].accuses}
            ends = {end: key.partition("/")[2] for end, key in keys.items()}
    elif is_about_a_client(items[0].error) or (
        kind.locus != "call"
        and not address
        and serves
        and not _speaks_as_a_client(case, blamed, items[0])
        and (blamed.program or not case.graph.targets(blamed.key, "calls"))
    ):
        ends = {"client": "its clients", "server": blamed.label}
    elif kind.locus == "server" and not address and not blamed.image:
        # With no API objects, nothing says whether the writer is the server or one of its clients.
        said = fill(kind.statement, {"client": "a client", "server": "a server"})
        return f"{blamed.label} reports: {said[0].upper()}{said[1:]}"
    else:
        ends = {"client": blamed.label, "server": address or "the server that it calls"}
    said = fill(kind.statement, ends | {"address": address or "a server"})
    return said[0].upper() + said[1:] if said.startswith(("its ", "the ")) else said


def _speaks_as_a_client(case: Case, server: Entity, item: Evidence) -> bool:
    """The error has the marks of another server's protocol, as MinIO's has of LDAP."""
    other = Patterns(case.catalog).program(item.error)
    return bool(other and server.program and other.id != server.program)


def _writers(case: Case, items: list[Evidence]) -> str:
    graph = case.graph
    owners = (graph.entities.get(graph.owner(item.writer)) for item in items)
    return listed(sorted({owner.label for owner in owners if owner}))
