"""Objects from many files, keyed by plural kind and namespace, each object once."""

import re
from functools import lru_cache
from itertools import takewhile
from pathlib import PurePosixPath

from rca.kube.kinds import GROUPS, KINDS, plural_of
from rca.sources.files.gathered import Listed
from rca.state.listing import Selection
from rca.state.raw import Object, Objects

_CLUSTER_SCOPED = {kind.plural for kind in KINDS if not kind.namespaced}
_MORE_KINDS = """endpoints endpointslices cronjobs controllerrevisions replicationcontrollers
    limitranges roles rolebindings clusterroles clusterrolebindings leases priorityclasses
    customresourcedefinitions ingressclasses volumeattachments gateways ciliumendpoints
    ciliumnodes ciliumidentities ciliumendpointslices"""
_SHORT_NAMES = {"pvcs": "persistentvolumeclaims", "pvs": "persistentvolumes"}
# A field that only one kind has.
_TELLING_FIELDS = (
    ("involvedObject", "", "events"),
    ("regarding", "", "events"),
    ("spec", "containers", "pods"),
    ("status", "nodeInfo", "nodes"),
    ("spec", "clusterIP", "services"),
    ("status", "desiredNumberScheduled", "daemonsets"),
    ("spec", "progressDeadlineSeconds", "deployments"),
    ("spec", "podManagementPolicy", "statefulsets"),
    ("subsets", "", "endpoints"),
)


def kind_by_shape(item: Object) -> str:
    for part, field, plural in _TELLING_FIELDS:
        if part in item and (not field or (isinstance(item[part], dict) and field in item[part])):
            return "" if item.get("kind") else plural
    return ""


def kind_by_path(path: PurePosixPath) -> str:
    """From `pods.json`, `k8s-pods-20270104-160500.yaml` or `pods/<namespace>.json`."""
    if "custom-resources" in path.parts:  # named `<plural>.<group>`
        return ""
    if path.parent.parent.name == "cluster-resources":
        return _kind_in(path.parent.name)
    return _kind_in(path.name.partition(".")[0])


@lru_cache(1024)
def _kind_in(name: str) -> str:
    """The kind that a name ends with, not counting a date."""
    words = [word for word in re.split("[-_]", name.lower()) if not word.isdigit()]
    known = {*GROUPS, *_MORE_KINDS.split()}
    for start in range(len(words)):
        ending = "".join(words[start:])
        for plural in (_SHORT_NAMES.get(ending, ending), plural_of(ending)):
            if plural in known:
                return plural
    return ""


def arranged(lists: list[Listed], pod_folders: list[PurePosixPath]) -> Objects:
    """Objects go by the kind and namespace that they state; else by their file's name and place."""
    top = _top_depth(lists, pod_folders)
    objects: Objects = {}
    complete, first_in = set(), dict[tuple[str, str, str], Listed]()
    # An object may be in several files. A list goes first, since it is all of one moment.
    for listed in sorted(lists, key=lambda listed: (not listed.complete, listed.path)):
        folder = _namespace_by_path(listed.path, top)
        if not listed.items and (plural := listed.plural or _named(listed.path)):
            place = "" if plural in _CLUSTER_SCOPED else folder
            objects.setdefault(plural, {}).setdefault(place, [])
            complete.add((plural, place))
        for item in listed.items:
            plural = (
                plural_of(item.get("kind") or "", item.get("apiVersion") or "") or listed.plural
            )
            namespace = item["metadata"].get("namespace") or ""
            if not namespace and plural in GROUPS and plural not in _CLUSTER_SCOPED:
                namespace = folder
            if first_in.setdefault((plural, namespace, item["metadata"]["name"]), listed) is listed:
                objects.setdefault(plural, {}).setdefault(namespace, []).append(item)
            if listed.complete:
                complete.add((plural, namespace))
    return {
        plural: {
            namespace: items if (plural, namespace) in complete else Selection(items)
            for namespace, items in by_namespace.items()
        }
        for plural, by_namespace in objects.items()
        if plural
    }


def _named(path: PurePosixPath) -> str:
    """kubectl writes replication-controllers.json; people write tenants.minio.min.io.json."""
    return re.sub("[-_]", "", path.name.lower().partition(".")[0])


def _namespace_by_path(path: PurePosixPath, top: int) -> str:
    parts = path.parts
    if "namespaces" in parts[-5:-2]:  # must-gather
        return parts[len(parts) - parts[::-1].index("namespaces")]
    if "cluster-resources" in parts[:-1]:  # troubleshoot.sh
        return "" if parts[-2] == "cluster-resources" else path.stem
    return path.parent.name if len(parts) - 1 > top else ""


def _top_depth(lists: list[Listed], pod_folders: list[PurePosixPath]) -> int:
    """How many folders are above the namespaces': an archive may or may not have a top folder."""
    places = [folder.parts[:-2] for folder in pod_folders]
    for path, _, items, _ in lists:
        in_namespace = any(i["metadata"].get("namespace") == path.parent.name for i in items[:1])
        places.append(path.parts[: -2 if in_namespace else -1])
    return len(list(takewhile(lambda names: len(set(names)) == 1, zip(*places, strict=False))))
