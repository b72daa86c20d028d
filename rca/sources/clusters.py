"""Telling this cluster's data from that of others, in a store that several clusters share.

Namespaces and pod names repeat across clusters, so mixing them would blame this cluster for
another's fault.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from rca.connection import SourceError
from rca.sources.attempt import some
from rca.state import SourceCoverage
from rca.state.raw import Raw, Scope

LABELS = (
    *("cluster", "cluster_name", "k8s_cluster", "k8s_cluster_name", "kubernetes_cluster"),
    "cluster_id",
)

# For each label, how many items have each of its values. "" counts those without the label.
Census = Mapping[str, Counter[str]]


class OwnCluster(NamedTuple):
    label: str
    values: tuple[str, ...]  # "" stands for no such label


def own_cluster(
    everywhere: Census, on_own_hosts: Callable[[], Census], stated: str, advice: str
) -> OwnCluster | None:
    """What marks this cluster's data, or None if there is no other cluster's.

    Raises `SourceError` if there are several clusters and nothing says which is meant.
    """
    for label, counts in everywhere.items():
        clusters = counts.keys() - {""}
        # Databases and brokers call themselves a `cluster` too, but only on their own few series.
        widespread = counts[""] < counts.total() / 2
        if stated and stated in clusters and len(counts) > 1:
            return OwnCluster(
                label, (stated,) if widespread and len(clusters) > 1 else (stated, "")
            )
        if len(clusters) > 1 and widespread:
            found = on_own_hosts().get(label, Counter())
            if len(own := found.keys() - {""} or found.keys()) == 1:
                return OwnCluster(label, tuple(own))
            raise SourceError(
                f"it holds several clusters ({label}: {some(sorted(clusters))}), and nothing says "
                f"which is meant; {advice}"
            )
    return None


def _census(label_sets: Sequence[Mapping[str, str]]) -> Census:
    return {label: Counter(labels.get(label, "") for labels in label_sets) for label in LABELS}


def without_other_clusters(raw: Raw, scope: Scope) -> Raw:
    """For saved series. The live readers leave the other clusters out in their queries."""
    if not any(label in one.labels for one in raw.series for label in LABELS):
        return raw
    targets = [one.labels for one in raw.series if one.name == "up"]
    targets = targets or [one.labels for one in raw.series]
    nodes = raw.objects.get("nodes", {}).get("", ())
    hosts = {scope.target.node, *(node.get("metadata", {}).get("name") for node in nodes)} - {""}

    def on_own_hosts() -> Census:
        return _census(
            [t for t in targets if {t.get("node"), t.get("instance", "").split(":")[0]} & hosts]
        )

    try:
        advice = "set environment.cluster in the incident"
        own = own_cluster(_census(targets), on_own_hosts, scope.environment.cluster, advice)
    except SourceError as error:
        raw.coverage.sources.append(
            SourceCoverage(name="metrics", status="failed", detail=str(error))
        )
        return replace(raw, series=[])
    if not own:
        return raw
    return replace(raw, series=[s for s in raw.series if s.labels.get(own.label, "") in own.values])
