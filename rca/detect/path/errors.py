"""Which of a workload's errors belong to its trouble, now that objects and metrics are known too.

A log alone cannot tell. The errors of a new pod are all as old as its log, and only its status says
that its last lines were its last words.
"""

import re
from datetime import datetime, timedelta

from rca.catalog import Catalog
from rca.detect.path.trouble import Trouble
from rca.kube.graph import Graph
from rca.state import Evidence
from rca.state.topology import kind_of

FEW = 5  # workloads in a question, up to which each is held to account by itself
RARE = 4  # times fewer lines than there are failed requests
_EXITS = ("container_crashing", "init_container_failing", "job_failed")
_RESOLVER_FAILED = re.compile("server misbehaving|SERVFAIL")
_NO_FAULT_OF_ITS_OWN = re.compile(r"TLS handshake error from \S+ remote error|[Cc]onsider \w+ing")
_KILLED = ("container_oom_killed", "container_oom_killed_unlimited")


def weigh_errors(items: list[Evidence], graph: Graph, catalog: Catalog) -> None:
    trouble = Trouble(items, graph, catalog)
    logged: dict[str, list[Evidence]] = {}
    drops = []
    for item in items:
        if item.signal == "calls_denied":
            drops.append(item)
        elif item.type == "log" and item.error and item.severity and not item.given:
            logged.setdefault(graph.owner(item.writer), []).append(item)
    harms = {owner: [i for i in trouble.of(owner) if not _is_logged(i)] for owner in logged}
    for node in [owner for owner in logged if kind_of(owner) == "node"]:
        _in_journal(logged.pop(node), harms[node], catalog)
    for owner, errors in logged.items():
        _last_words(errors, harms[owner])
        _against_harm(errors, harms[owner], catalog)
        _beside_a_reason(errors, catalog)
    for drop in drops:
        _against_timeouts(drop, trouble)
    for item in items:
        if item.signal == "policy_drops" and item.type == "log" and item.from_start:
            _denied_by_design(item, trouble)
    accusers: dict[str, list[Evidence]] = {}
    for item in items:
        if item.accuses and catalog.alarming(item):
            accusers.setdefault(graph.owner(item.accuses), []).append(item)
        # SERVFAIL, unlike "no such host", is the resolver's own admission that it failed.
        if item.type == "log" and _RESOLVER_FAILED.search(item.error) and catalog.alarming(item):
            for resolver in trouble.running("cluster_dns"):
                accusers.setdefault(resolver, []).append(item)
    felt = {owner: _felt_by_callers(errors, owner, trouble) for owner, errors in logged.items()}
    for agent in trouble.running("node_agent"):
        _before_lost_packets(logged.get(agent, []), trouble)
    for owner, errors in logged.items():
        if not graph.target and len(logged) <= FEW and not graph.of_kind("node"):
            _picked_out(errors, catalog)
        if owner in accusers:
            _against_harm(errors, accusers[owner], catalog)
        elif not harms[owner]:
            errors = [i for i in errors if i not in felt[owner] and not _bears_on_harm(i, trouble)]
            # Among the hundreds of workloads of a namespace or a cluster, some always complain.
            question = trouble.asked or logged
            asked = owner in question and len(question) <= FEW
            calls_in = owner not in trouble.asked and any(
                graph.owner(item.accuses) in trouble.asked for item in errors
            )
            _without_harm(errors, trouble.all_of(owner), asked or calls_in, catalog)


def _against_timeouts(drop: Evidence, trouble: Trouble) -> None:
    """Some calls are denied by design. One matters if its sender times out on that port."""
    timeouts = trouble.cut_off(trouble.graph.owner(drop.subject))
    if not any(re.search(rf"(:|port[ =]){drop.facts['port']}\b", i.error) for i in timeouts):
        drop.standing = "context"


def _denied_by_design(drop: Evidence, trouble: Trouble) -> None:
    """A drop as old as its log is routine if its sender has served well in spite of it."""
    own = trouble.all_of(trouble.graph.owner(drop.writer))
    harm = [i for i in own if i.signal != drop.signal and trouble.catalog.alarming(i)]
    slack = timedelta(seconds=4 * trouble.catalog.thresholds["clock_error"])
    first = drop.timestamp
    came_later = all(first and i.timestamp and i.timestamp > first + slack for i in harm)
    if came_later and any(item.signal in ("errors_high", "latency_high") for item in own):
        drop.standing = "stale"


def _is_logged(item: Evidence) -> bool:
    return item.type == "log" and bool(item.error)


def _bears_on_harm(item: Evidence, trouble: Trouble) -> bool:
    """A server's line about a client that is failing, or a client's about such a server."""
    others = (trouble.graph.owner(key) for key in (item.subject, item.accuses) if key)
    return any(not _is_logged(harm) for other in others for harm in trouble.of(other))


def _felt_by_callers(errors: list[Evidence], owner: str, trouble: Trouble) -> list[Evidence]:
    """The errors that began just as a caller did to fail. A proxy seldom says which backend did."""
    callers = trouble.graph.sources(owner, "calls")
    theirs = (item for caller in callers for item in trouble.of(caller))
    onsets = [i.timestamp for i in theirs if i.timestamp and not (i.error and i.from_start)]
    slack = timedelta(seconds=trouble.catalog.thresholds["clock_error"])
    return [
        item
        for item in errors
        if item.timestamp and any(abs(item.timestamp - onset) <= slack for onset in onsets)
    ]


def _before_lost_packets(errors: list[Evidence], trouble: Trouble) -> None:
    """A network agent is busy and stays Ready, so its errors count by what follows them."""
    limits = trouble.catalog.thresholds
    lost = [i.timestamp for key in trouble.asked for i in trouble.cut_off(key) if i.timestamp]
    for item in errors:
        new = item.abnormal and not item.from_start and not item.ended
        if lost and new and item.timestamp and item.count >= limits["recurring_error"]:
            before = (min(lost) - item.timestamp).total_seconds()
            if -limits["clock_error"] <= before <= limits["long_apart"]:
                item.severity = "HIGH"


def _in_journal(errors: list[Evidence], harm: list[Evidence], catalog: Catalog) -> None:
    """A healthy kubelet logs errors all day, most of them about one pod or another."""
    unready = any(item.signal == "node_not_ready" for item in harm)
    for item in errors:
        if item.abnormal and not item.signal:
            recurs = item.count >= catalog.thresholds["recurring_error"] and not item.ended
            if unready and recurs and catalog.kind_of(item):
                item.severity = "MEDIUM"
            else:
                item.standing = "context"


def _picked_out(errors: list[Evidence], catalog: Catalog) -> None:
    """With a few logs and nothing else, no status says that a program exited, but its log ends."""
    for item in errors:
        if item.last_words and item.abnormal and catalog.kind_of(item):
            item.severity = "HIGH"


def _last_words(errors: list[Evidence], harm: list[Evidence]) -> None:
    signals = {item.signal for item in harm}
    if signals.isdisjoint(_EXITS) or not signals.isdisjoint(_KILLED):
        return
    for item in errors:
        if item.last_words:
            item.standing, item.severity, item.ended = "abnormal", "HIGH", False


def _against_harm(errors: list[Evidence], harm: list[Evidence], catalog: Catalog) -> None:
    """Errors that came with the harm explain it. Those that were there before it are noise."""
    if not harm:
        return
    onset = min((item.timestamp for item in harm if item.timestamp), default=None)
    slack = timedelta(seconds=catalog.thresholds["clock_error"])
    goes_on = not all(item.ended for item in harm)
    _set_aside_noise(errors, harm, onset, slack)

    def fits(item: Evidence) -> bool:
        recurs = item.count >= catalog.thresholds["recurring_error"]
        if item.ended and goes_on:
            # Some programs say only once that their disk is full, or that they block writes.
            kind = catalog.kind_of(item)
            once = kind and kind.locus != "call" and kind.says_why and not item.from_start
            near = onset and item.timestamp and abs(item.timestamp - onset) <= 2 * slack
            return bool(once and near)
        if not onset or not item.timestamp:
            return recurs
        if item.from_start:
            return recurs and item.timestamp >= onset - slack
        return item.timestamp >= onset - 4 * slack

    current = [item for item in errors if item.abnormal]
    strong = [i for i in current if i.severity == "HIGH" or (i.severity == "MEDIUM" and fits(i))]
    accused = {item.accuses for item in strong} - {""}
    for item in (item for item in current if item not in strong):
        kind = catalog.kind_of(item)
        # Beside a plain "request failed", a new line that says why is worth as much.
        telling = kind and kind.says_why and not item.from_start
        if fits(item) and (telling or (not strong and (kind or item.count > 1))):
            item.severity = "MEDIUM"
        elif strong and item.from_start and item.accuses not in accused:
            item.standing = "stale"


def _set_aside_noise(
    errors: list[Evidence], harm: list[Evidence], onset: datetime | None, slack: timedelta
) -> None:
    """An error as old as its log is what its program always logs, if it is far too rare to account
    for the failed requests, or is there while they succeed."""
    requests = [item for item in harm if item.signal in ("errors_high", "latency_high")]
    began = min((i.timestamp for i in requests if i.timestamp and not i.from_start), default=None)
    ends = (item.last_seen for item in requests if item.last_seen)
    recovered = max(ends, default=None) if all(item.ended for item in harm) else None
    failures = max((item.count for item in requests), default=0)
    commonest = max((item.count for item in errors if item.abnormal), default=0)
    for item in errors:
        first, last = item.timestamp, item.last_seen
        # Whatever its own pauses, an error is over once the requests succeed again.
        item.ended |= bool(recovered and last and last <= recovered + slack / 3)
        minor = item.severity == "LOW" and item.count > 1
        noise = (
            item.count * RARE < min(failures, commonest)
            or (item.ended and onset and last and last < onset - slack)
            or (minor and began and first and first < began - slack)
            or (recovered and first and first > recovered)
        )
        if item.abnormal and item.from_start and item.severity != "HIGH" and noise:
            item.standing = "stale"


def _beside_a_reason(errors: list[Evidence], catalog: Catalog) -> None:
    """A server that refuses requests for a stated reason also drops some of them halfway."""
    kinds = [(item, catalog.kind_of(item)) for item in errors if catalog.alarming(item)]
    refusing = {i.accuses for i, kind in kinds if kind and kind.says_why and kind.locus != "call"}
    for item, kind in kinds:
        if item.accuses and item.accuses in refusing and kind and not kind.says_why:
            item.severity = "LOW"


def _without_harm(
    errors: list[Evidence], own: list[Evidence], asked: bool, catalog: Catalog
) -> None:
    """Errors count alone if they are new, or if nothing else measures the workload asked about."""
    normal = {item.signal for item in own if item.standing == "normal"}
    for item in errors:
        if item.severity != "MEDIUM":
            continue
        kind = catalog.kind_of(item)
        # MinIO logs little but errors, and many concern work that no S3 request shows. So its
        # requests outweigh only standing advice, and clients that always refuse its certificate.
        stray = "s3_error_share" in normal and _NO_FAULT_OF_ITS_OWN.search(item.error)
        measured = "errors_high" in normal or stray
        doubtful = not asked and (item.ended or not kind)
        if doubtful or (item.from_start and (measured or not asked)):
            item.severity = "LOW"
    for item in errors:
        chronic = item.from_start and item.count >= catalog.thresholds["recurring_error"]
        if item.abnormal and item.severity == "LOW" and (chronic or item.ended):
            item.standing = "stale"
