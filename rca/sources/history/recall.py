"""Adding the record to what the API shows today, so that a past incident is judged as it was."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from rca.errors import RcaError
from rca.kube.cluster import items_of
from rca.kube.events import Event
from rca.kube.fields import Fields
from rca.settings.sources import HistorySettings
from rca.sources.attempt import Attempt, some
from rca.sources.history import store
from rca.sources.history.differences import Difference, reverted
from rca.sources.history.failures import restore_pods
from rca.state.raw import Object, Objects

EDITS = "edits"  # the record's edits travel with the objects, as one more kind
LOOKBACK = timedelta(hours=24)
# A time that a person gives is rough, so the first edit just after it may yet be the cause.
_ROUGHLY = timedelta(minutes=2)
NO_RECORD = "Deleted objects and former values that the API does not keep"


def add_history(
    objects: Objects,
    settings: HistorySettings,
    attempt: Attempt,
    namespaces: Sequence[str],
    span: tuple[datetime, datetime],
) -> store.Recalled | None:
    """Add the edits since the span's start, and name on `attempt` what cannot be known."""
    since, moment = span
    try:
        recalled = _fetch(objects, settings, namespaces, span)
    except RcaError as error:
        attempt.not_checked.append(f"{NO_RECORD}: {error}")
        return None
    if not recalled:
        attempt.not_checked.append(f"{NO_RECORD}: no `rca serve` has recorded this cluster")
        return None
    attempt.not_checked += _blind_spots(recalled, since, moment)
    if recalled.cut:
        attempt.cut.append(f"the record of changes, to the {store.MOST_RECALLED:,} nearest in time")
    for number, edit in enumerate(recalled.edits):
        namespace = edit["object"]["metadata"].get("namespace", "")
        metadata = {"name": f"{number:06}", **({"namespace": namespace} if namespace else {})}
        listed = objects.setdefault(EDITS, {}).setdefault(namespace, [])
        listed.append({"kind": "Edit", "metadata": metadata} | edit)
    present = {event.text("metadata.uid") for event in items_of(objects, "events")}
    for event in map(Fields, recalled.events):
        first, last = Event.read(event)[3:5]
        near = first and last and first <= moment + _ROUGHLY and last >= moment - timedelta(hours=1)
        wanted = near or event.text("reason") == "Rebooted"
        if wanted and event.text("metadata.uid") not in present:
            listed = objects.setdefault("events", {}).setdefault(
                event.text("metadata.namespace"), []
            )
            listed.append(event.data)
    return recalled


def as_it_was(
    objects: Objects,
    settings: HistorySettings,
    attempt: Attempt,
    namespaces: Sequence[str],
    moment: datetime,
) -> None:
    """Add the record, take back the edits made after `moment`, and restore its failing pods."""
    recalled = add_history(objects, settings, attempt, namespaces, (moment - LOOKBACK, moment))
    if recalled:
        rewind(objects, recalled.edits, moment)
        restore_pods(objects, recalled.spells, moment.timestamp())
    if datetime.now(UTC) - moment > timedelta(minutes=15):
        known = recalled and recalled.start <= moment.timestamp()
        what = "The status of objects, but for failing pods," if known else "Kubernetes objects"
        attempt.not_checked.append(f"{what} as they were then: the API shows the present")


def rewind(objects: Objects, edits: list[Object], moment: datetime) -> None:
    by_object = defaultdict(list)
    for edit in edits:
        metadata = edit["object"]["metadata"]
        by_object[edit["plural"], metadata.get("namespace", ""), metadata["name"]].append(edit)
    lists: dict[tuple[str, str], dict[str, Object]] = {}
    for (plural, namespace, name), own in by_object.items():
        if namespace not in objects.get(plural, {}):
            continue
        if (plural, namespace) not in lists:
            items = objects[plural][namespace]
            lists[plural, namespace] = {item["metadata"]["name"]: item for item in items}
        named = lists[plural, namespace]
        times = [datetime.fromisoformat(edit["time"]) for edit in own]
        limit = moment if times[0] <= moment else moment + _ROUGHLY
        for time, edit in zip(reversed(times), reversed(own), strict=True):
            if time <= limit:
                break
            if edit["action"] == "created":
                named.pop(name, None)
            elif edit["action"] == "deleted":
                named[name] = edit["object"]
            elif name in named:
                named[name] = reverted(named[name], map(Difference.from_json, edit["differences"]))
    for (plural, namespace), named in lists.items():
        objects[plural][namespace] = list(named.values())


def _fetch(
    objects: Objects,
    settings: HistorySettings,
    namespaces: Sequence[str],
    span: tuple[datetime, datetime],
) -> store.Recalled | None:
    system = (
        n for n in items_of(objects, "namespaces") if n.text("metadata.name") == "kube-system"
    )
    cluster = next(system, Fields(None)).text("metadata.uid")
    since, moment = (time.timestamp() for time in span)
    if not (settings.enabled and cluster):
        return None
    if settings.url:
        from rca.sources.history import remote

        return remote.recall(settings, cluster, namespaces, (since, moment))
    path = settings.folder and store.path_for(settings.folder, cluster)
    return store.recall(path, namespaces, since, moment) if path else None


def _blind_spots(recalled: store.Recalled, since: datetime, moment: datetime) -> Iterator[str]:
    if recalled.start > since.timestamp():
        yield f"{NO_RECORD}, before {_clock(recalled.start)}: the record begins then"
    # One outage makes a gap in every kind, so gaps that overlap are told as one.
    merged: list[tuple[float, float, list[str]]] = []
    for plural, start, end in recalled.gaps:
        if merged and start <= merged[-1][1]:
            first, last, kinds = merged.pop()
            merged.append((first, max(last, end), [*kinds, plural]))
        else:
            merged.append((start, end, [plural]))
    nearest = sorted(merged, key=lambda gap: abs(gap[1] - moment.timestamp()))
    for start, end, kinds in sorted(nearest[:5]):
        yield (
            f"Some changes to {some(sorted(kinds))} between {_clock(start)} and {_clock(end)}: "
            "the record has a gap"
        )
    if len(merged) > 5:
        yield f"Some changes in {len(merged) - 5} more gaps of the record"


def _clock(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%F %T} UTC"
