"""How many more drives or nodes each erasure set can lose. Quorum holds per set, never in total."""

from collections import Counter

from rca.reason.case import Case
from rca.state import ErasureSet, Evidence, Hypothesis
from rca.state.topology import kind_of


def erasure_sets(case: Case, causes: list[Hypothesis]) -> list[ErasureSet]:
    if not _store_bears_on_target(case):
        return []
    lost = [c for c in causes if (mode := case.catalog.modes.get(c.cause)) and mode.takes_offline]
    sets = [
        _headroom(item, lost) for item in case.showing("erasure_set") if "members" in item.facts
    ]
    return sorted(sets, key=lambda found: found.drives_to_spare)


def _store_bears_on_target(case: Case) -> bool:
    """Prometheus has MinIO's series whether or not the target uses MinIO."""
    trouble = [item for item in case.abnormal if not item.apart and case.catalog.alarming(item)]
    if not case.graph.target:  # with no API objects there is no path, so go by what is in trouble
        return not trouble or any(kind_of(i.subject) not in ("workload", "pod") for i in trouble)
    signals = (case.catalog.signals[item.signal] for item in trouble if item.signal)
    of_storage = any(s.category == "storage" or s.id.startswith("s3_") for s in signals)
    return of_storage or any(map(case.path_to, case.trouble.running("minio")))


def member_drives(case: Case) -> set[str]:
    """The keys of the drives that are known to be in an erasure set."""
    sets = case.showing("erasure_set")
    return {member for item in sets for member in item.facts.get("members", "").split()}


def _headroom(item: Evidence, lost: list[Hypothesis]) -> ErasureSet:
    size, read, write = (int(item.facts[f]) for f in ("drives", "read_quorum", "write_quorum"))
    members = [member.split("/", 2)[1:] for member in item.facts["members"].split()]
    gone = {(cause.entity.kind, cause.entity.node, cause.entity.name) for cause in lost}
    left = Counter(
        node for node, drive in members if not {("node", "", node), ("drive", node, drive)} & gone
    )
    # MinIO's own count trails a fault by up to a minute.
    reported = int(float(item.value or 0))
    online = min(reported, size - (len(members) - left.total()))
    spare = online - write
    shown = [id_ for cause in lost for id_ in cause.supporting_evidence[:1]]
    return ErasureSet(
        name=item.entity,
        drives=size,
        online=online,
        reported_online=reported if reported > online else None,
        read_quorum=read,
        write_quorum=write,
        drives_to_spare=spare,
        nodes_to_spare=_nodes_within(left, spare) if left.total() >= online else None,
        evidence_ids=[item.id, *(shown if reported > online else ())],
    )


def _nodes_within(drives_by_node: Counter[str], spare: int) -> int:
    """In the worst case: the nodes with the most drives go first."""
    nodes = 0
    for _, drives in drives_by_node.most_common():
        spare -= drives
        nodes += spare >= 0
    return nodes
