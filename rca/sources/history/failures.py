"""Putting back the pods that were failing at an earlier time, with when their trouble ended."""

from collections.abc import Iterable
from datetime import UTC, datetime

from rca.kube.cluster import Cluster
from rca.kube.resources import Workload
from rca.sources.history.content import failure
from rca.sources.history.store import Spell
from rca.state.raw import Object, Objects

RECOVERED_AT = "recoveredAt"  # a field that is added to such a pod, if its workload is well again
_RELAPSE = 300  # seconds after one failure within which the next is the same trouble


def restore_pods(objects: Objects, spells: list[Spell], moment: float) -> None:
    """`spells` are those that had not ended by `moment`, oldest first."""
    over = [spell for spell in spells if spell.until and spell.since <= moment]
    if not over:
        return
    today, failed = Cluster(objects), Cluster(objects | {"pods": _by_namespace(spells)})

    def workload_of(spell: Spell) -> tuple[str, str]:
        namespace, name = _key(spell.pod)
        return namespace, failed.pods[namespace, name].workload.name

    of_workload: dict[tuple[str, str], list[Spell]] = {}
    for spell in spells:
        of_workload.setdefault(workload_of(spell), []).append(spell)
    ends = {key: _end(own, moment) for key, own in of_workload.items()}
    for spell in over:
        key, pod = workload_of(spell), spell.pod
        if (end := ends[key]) and _is_well(today.workloads.get(key)):
            pod = pod | {RECOVERED_AT: datetime.fromtimestamp(end, UTC).isoformat()}
        if (listed := objects.get("pods", {}).get(key[0])) is not None:
            listed[:] = [*(other for other in listed if _key(other) != _key(pod)), pod]


def _end(spells: Iterable[Spell], moment: float) -> float | None:
    """A failing pod is often replaced by one that fails too. None if one of them still does."""
    end = moment
    for spell in spells:
        if spell.since > end + _RELAPSE:
            break
        if spell.until is None:
            return None
        end = max(end, spell.until)
    return end


def _is_well(workload: Workload | None) -> bool:
    """Deleting a workload, or scaling it to zero, also ends its pods' failures."""
    pods = workload.pods if workload else []
    return any(pod.ready for pod in pods) and not any(failure(pod) for pod in pods if pod.live)


def _by_namespace(spells: list[Spell]) -> dict[str, list[Object]]:
    found: dict[str, list[Object]] = {}
    for spell in spells:
        found.setdefault(_key(spell.pod)[0], []).append(spell.pod)
    return found


def _key(pod: Object) -> tuple[str, str]:
    return pod["metadata"]["namespace"], pod["metadata"]["name"]
