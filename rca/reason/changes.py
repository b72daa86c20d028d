"""Whether a change led to the fault, followed it, ended it, or has nothing to do with it."""

import re
from datetime import datetime, timedelta

from rca.catalog.errors import ErrorKind
from rca.catalog.patterns import matches
from rca.detect.changes.edit import together
from rca.detect.findings import scaled_up
from rca.detect.path.trouble import LOOKUPS
from rca.reason.case import Case
from rca.reason.effects import effects_of, onset
from rca.state import Change, Entity, Evidence, Hypothesis

MOST_FIELDS = 2  # of one change, that a cause cites
_TOKEN = re.compile(r"[A-Za-z0-9][\w-]{2,}")
_WORKLOADS = ("Deployment/", "StatefulSet/", "DaemonSet/")
# These strike any pod that is replaced, so a rollout only brings them to light.
_OF_ANY_POD = (
    "pod_removal_blocked",
    "sandbox_failed",
    "webhook_call_failed",
    "cilium_agent_unreachable",
)
_TO_TAKE_HOLD = timedelta(minutes=2)  # for a fix to reach every pod
_ROUNDING = timedelta(seconds=1)  # the API gives whole seconds
_TO_SET_OFF = timedelta(minutes=10)


def leading_to(
    case: Case, entity: Entity, shown_by: list[Evidence], kind: ErrorKind | None, explained: bool
) -> list[Evidence]:
    """The fields of the one change that best accounts for when a fault began.

    `explained`: the evidence already says why, so a change is blamed only if it fits that.
    """
    limits = case.catalog.thresholds
    began = _began(case, entity, shown_by)
    if not began:
        return []
    said = " ".join(f"{item.summary} {item.error}" for item in shown_by if not item.change)
    places = _places(case, entity, shown_by)
    clients = (
        {c for key in places for c in case.graph.sources(key, "calls")}
        if kind and kind.shared
        else set()
    )

    # An error that gives no reason may come from a change to anything that its writer calls.
    vague = [i for i in shown_by if i.error and not explained and not (kind and kind.says_why)]
    callees = {c for i in vague for c in case.graph.targets(case.graph.owner(i.writer), "calls")}

    resolvers = set(case.trouble.running("cluster_dns") if kind and kind.id in LOOKUPS else ())

    exposed = {case.graph.owner(i.writer) for i in shown_by if i.signal in _OF_ANY_POD}

    def fit(item: Evidence) -> int:
        if not item.change or not item.timestamp:
            return 0
        change, before = item.change, began - item.timestamp
        affected = set(case.trouble.owners(item))
        if item.signal == "config_edited" and not affected.isdisjoint(resolvers - places):
            return 4 * (timedelta(0) <= before <= _TO_TAKE_HOLD)
        if before.total_seconds() < -limits["clock_error"] / 2 or affected.isdisjoint(
            places | clients | callees
        ):
            return 0
        if before.total_seconds() > limits["recent"] and not _is_named(change, said):
            return 0
        suits = kind and matches(
            f"(?i){kind.set_off_by}" if kind.set_off_by else "", f"{change.summary} {change.field}"
        )
        prompt = before.total_seconds() <= limits["promptly"]
        if _is_named(change, said) and not affected.isdisjoint(places | callees):
            return 5
        if change.object.startswith(_WORKLOADS) and affected <= exposed and "image" in change.field:
            return 0
        if suits and before <= _TO_SET_OFF and not is_cosmetic(case, change, shared=bool(clients)):
            return 4 if prompt else 2
        if explained and change.action == "restarted":
            return 0
        if explained and kind and kind.locus == "server" and entity.key not in affected:
            return 0  # the server says why it refuses, and this change to a client does not fit
        if is_cosmetic(case, change, shared=prompt and not explained):
            return 0
        if affected.isdisjoint(places):
            return 2 * (prompt and not affected.isdisjoint(callees))
        brand_new = change.action == "created" and change.object.startswith(_WORKLOADS)
        return 3 if prompt else int(not explained and not brand_new and before <= _TO_SET_OFF)

    fits = [(fit(item), item.timestamp, item) for item in case.changes if item.timestamp]
    fits = [entry for entry in fits if entry[0]]
    # One that seems just later than the onset may be a quick fix, so an earlier one goes first.
    fits.sort(key=lambda entry: (entry[0], entry[1] <= began + _ROUNDING, entry[1]), reverse=True)
    if not fits or "restartedAt" in fits[0][2].origin:
        return _edit_before_restart(case, places | callees, began)
    best, time, first = fits[0]
    return [item for score, at, item in fits if (score, at, item.name) == (best, time, first.name)][
        :MOST_FIELDS
    ]


def ending(case: Case, cause: Hypothesis, recovered_at: datetime) -> list[Evidence]:
    """The fields of the last change on the cause's path before the symptoms stopped."""
    places = {*_places(case, cause.entity, case.items(cause.supporting_evidence)), *cause.path}
    undone = {owner for item in case.items(cause.led_by) for owner in case.trouble.owners(item)}
    slack = timedelta(seconds=case.catalog.thresholds["clock_error"])
    found = [
        item
        for item in case.changes
        if item.change
        and item.timestamp
        and item.id not in cause.led_by
        and not _is_the_fault(case, cause, item)
        and recovered_at - _TO_TAKE_HOLD <= item.timestamp <= recovered_at + slack
        and not (places | undone).isdisjoint(owners := case.trouble.owners(item))
        and not is_cosmetic(case, item.change, shared=not undone.isdisjoint(owners))
    ]
    last = max(found, key=lambda item: item.timestamp or recovered_at, default=None)
    return [i for i in found if last and (i.name, i.timestamp) == (last.name, last.timestamp)]


def judge_changes(
    case: Case, causes: list[Hypothesis], recovered_at: datetime | None
) -> list[Change]:
    """Every change near the path, oldest first, with its role."""
    led = {id_ for cause in causes for id_ in cause.led_by}
    led |= {i.id for i in case.changes for cause in causes if _is_the_fault(case, cause, i)}
    led |= {item.id for item in case.changes if _applies(item, case.items(sorted(led)))}
    ended = {i.id for cause in causes if recovered_at for i in ending(case, cause, recovered_at)}
    began = onset(
        [item for item in case.abnormal if not item.apart and case.catalog.alarming(item)]
    )
    judged = []
    for item in sorted(case.changes, key=lambda i: i.timestamp.timestamp() if i.timestamp else 0):
        assert item.change
        later = began and item.timestamp and item.timestamp > began
        role = (
            "led_to"
            if item.id in led
            else "ended"
            if item.id in ended
            else "followed"
            if later
            else "unrelated"
        )
        judged.append(item.change.model_copy(update={"role": role, "evidence_id": item.id}))
    return judged


def _is_the_fault(case: Case, cause: Hypothesis, item: Evidence) -> bool:
    """A reboot is a change, and may be the very thing that a cause states."""
    cited = case.items(cause.supporting_evidence)
    rebooted = {one.subject for one in cited if one.signal == "node_rebooted"}
    return bool(item.change and item.change.action == "restarted" and item.subject in rebooted)


def _applies(item: Evidence, led: list[Evidence]) -> bool:
    """A restart that comes with an edit of a ConfigMap is what puts the edit into effect."""
    return "restartedAt" in item.origin and any(
        edit.signal == "config_edited"
        and edit.change
        and item.subject in edit.change.affects
        and together(edit.timestamp, item.timestamp)
        for edit in led
    )


def is_cosmetic(case: Case, change: Change, shared: bool = False) -> bool:
    """`shared`: more clients can overload a server, so scaling up may matter."""
    if scaled_up(change):
        return not shared
    return any(matches(pattern, change.field) for pattern in case.catalog.cosmetic_changes)


def _began(case: Case, entity: Entity, shown_by: list[Evidence]) -> datetime | None:
    """A new pod's log hides what came before it, which its victims' symptoms may still show."""
    felt = [i for i in effects_of(case, entity, shown_by) if case.catalog.alarming(i)]
    own = onset([item for item in shown_by if item.error] or shown_by)
    if own and not any(i.from_start for i in shown_by if i.abnormal and i.timestamp == own):
        return own
    slack = timedelta(seconds=case.catalog.thresholds["clock_error"] / 2)
    earlier = onset(felt)
    return earlier + slack if own and earlier and earlier + slack < own else own or earlier


def _places(case: Case, entity: Entity, shown_by: list[Evidence]) -> set[str]:
    """Where a change could have brought it about: the entity, and both ends of each error."""
    graph = case.graph
    ends = (key for item in shown_by if item.abnormal for key in (item.writer, item.accuses))
    places = {graph.owner(key) for key in (entity.key, *ends) if key}
    # A node counts where the evidence names it, as the scheduler's does for a tainted one.
    named = (
        graph.find(item.facts.get("closed_node", ""), "node")
        for item in shown_by
        if "closed_node" in item.facts
    )
    places |= {node.key for node in named if node}
    return places | {holder for key in places for holder in graph.holders(key)}


def _is_named(change: Change, said: str) -> bool:
    """The evidence speaks of the value that the change set, or of the setting that it touched."""
    setting = (
        re.findall(r"(?:\[|^data\.)([A-Za-z][\w.-]+)", change.field)[-1:]
        if "env[" in change.field or "data" in change.field
        else []
    )
    new = set(_TOKEN.findall(change.after or "")) - set(_TOKEN.findall(change.before or ""))
    if change.before is None or len(new) > 3:  # so much is new that some word will always match
        new = {change.after} if change.after and len(change.after) > 3 else set()
    heard = set(_TOKEN.findall(said))
    return any(
        w in heard or (len(w) > 6 and w in said) for w in {*new, *setting} - {"true", "false"}
    )


def _edit_before_restart(case: Case, places: set[str], began: datetime) -> list[Evidence]:
    """A program reads its ConfigMap when it starts, which may be long after the edit."""
    own = [i for i in case.changes if not places.isdisjoint(case.trouble.owners(i))]
    recent = [i for i in own if i.timestamp and i.timestamp <= began + timedelta(seconds=5)]
    if not any(
        "restartedAt" in i.origin and began - (i.timestamp or began) < _TO_TAKE_HOLD for i in recent
    ):
        return []
    edits = [item for item in recent if item.signal == "config_edited"]
    return sorted(edits, key=lambda item: item.timestamp or began)[-1:]
