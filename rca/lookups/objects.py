"""An object's fields, or its changes, by kind and name."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from rca.catalog import Catalog
from rca.detect.changes import find_changes
from rca.detect.objects.inspection import Inspection
from rca.kube.graph import Graph
from rca.lookups.nothing import Nothing
from rca.secrets import redact_object
from rca.state import CLUSTER, Entity, Evidence
from rca.state.llm import Lookup
from rca.state.raw import Object, Objects

MOST_NAMES = 40
MOST_CHANGES = 8

_WORKLOADS = ("deployments", "statefulsets", "daemonsets", "cronjobs", "jobs")
_SHORT_NAMES = {
    "cm": "configmaps",
    "cnp": "ciliumnetworkpolicies",
    "deploy": "deployments",
    "ds": "daemonsets",
    "hpa": "horizontalpodautoscalers",
    "netpol": "networkpolicies",
    "ns": "namespaces",
    "pdb": "poddisruptionbudgets",
    "pv": "persistentvolumes",
    "pvc": "persistentvolumeclaims",
    "sa": "serviceaccounts",
    "sts": "statefulsets",
    "svc": "services",
    "volume": "persistentvolumeclaims",
}
_ENTITY_KINDS = {"pods": "pod", "nodes": "node", "services": "service", "namespaces": "namespace"}
_ENTITY_KINDS |= {"persistentvolumeclaims": "volume"} | dict.fromkeys(_WORKLOADS, "workload")
# Bookkeeping, and fields that the API fills in. They are most of an object and explain nothing.
_NOISE = """
    apiVersion kind uid resourceVersion generation observedGeneration managedFields selfLink
    ownerReferences generateName terminationMessagePath terminationMessagePolicy imagePullPolicy
    schedulerName revisionHistoryLimit progressDeadlineSeconds defaultMode successThreshold images
    imageID containerID lastProbeTime lastHeartbeatTime lastUpdateTime enableServiceLinks clusterIPs
    ipFamilies ipFamilyPolicy serviceAccount preemptionPolicy podIPs hostIPs binaryData
    kubectl.kubernetes.io/last-applied-configuration
"""
_DEFAULTS = {
    "protocol": "TCP",
    "scheme": "HTTP",
    "dnsPolicy": "ClusterFirst",
    "restartPolicy": "Always",
    "sessionAffinity": "None",
    "internalTrafficPolicy": "Cluster",
    "terminationGracePeriodSeconds": 30,
}


def plurals_meant(lookup: Lookup, plurals: Iterable[str]) -> list[str]:
    """Those of `plurals` that the lookup's kind may stand for."""
    kind = lookup.name.partition("/")[0].partition(".")[0].lower()
    spellings = {kind, f"{kind}s", f"{kind}es", f"{kind[:-1]}ies", _SHORT_NAMES.get(kind)}
    return [p for p in plurals if p in spellings or (kind == "workload" and p in _WORKLOADS)]


def described(lookup: Lookup, objects: Objects, graph: Graph) -> list[Evidence]:
    """The object's fields. With a kind and no name, the names of that kind."""
    kind, name = lookup.name.partition("/")[0], _name(lookup)
    lists = [
        (plural, namespace, items)
        for plural in plurals_meant(lookup, objects)
        for namespace, items in objects[plural].items()
        if namespace in ("", lookup.namespace) or not lookup.namespace
    ]
    if not lists:
        raise Nothing(f"objects of the kind {kind} were not collected there")
    for plural, namespace, items in lists:
        for item in items:
            if item["metadata"]["name"] == name:
                title = f"{item.get('kind') or kind} {name}"
                text = _fields(redact_object(item), lookup)
                if not text:
                    raise Nothing(f"no field of {title} matches")
                return [_item(title, text, _entity(graph, plural, namespace, name))]
    if lookup.brief:
        raise Nothing("it was not collected")
    names = sorted(item["metadata"]["name"] for _, _, items in lists for item in items)
    listed = ", ".join(names[:MOST_NAMES]) + (" and more" if names[MOST_NAMES:] else "")
    absent = f"{name} does not exist. " if name else ""
    place = _entity(graph, "namespaces", "", lookup.namespace)
    return [_item(f"List of {lists[0][0]}", f"{absent}Those that exist: {listed or 'none'}", place)]


def changed(
    lookup: Lookup, objects: Objects, graph: Graph, now: datetime, catalog: Catalog
) -> list[Evidence]:
    if not objects:
        raise Nothing("no objects were collected")
    name = lookup.name.rpartition("/")[2]
    changes = [
        change
        for change in find_changes(Inspection(objects, graph, now, catalog))
        if change.namespace in ("", lookup.namespace or change.namespace)
        and name in (part.rpartition("/")[2] for part in (change.object, *change.affects))
    ]
    if not changes:
        raise Nothing("the objects record no change to it in the last day")
    items = []
    for change in changes[-MOST_CHANGES:]:
        affected = (graph.entities[key] for key in change.affects if key in graph.entities)
        item = _item(f"Change to {change.object}", change.summary, next(affected, CLUSTER))
        items.append(item.model_copy(update={"timestamp": change.time}))
    return items


def _name(lookup: Lookup) -> str:
    return lookup.name.partition("/")[2].rpartition("/")[2]


def _entity(graph: Graph, plural: str, namespace: str, name: str) -> Entity:
    """An object that is no entity, such as a ConfigMap, is filed under its namespace."""
    found = graph.find(name, _ENTITY_KINDS.get(plural, ""), namespace=namespace)
    return found or graph.find(namespace, "namespace") or graph.add(CLUSTER)


def _item(title: str, text: str, entity: Entity) -> Evidence:
    return Evidence(
        type="event",
        entity=entity.label,
        subject=entity.key,
        name=title,
        raw=text,
        summary=f"{title}.",
    )


def _fields(item: Object, lookup: Lookup) -> str:
    """What it is set to do comes first, as the end may be cut."""
    spec = item.get("spec") or {}
    pod = (spec.get("jobTemplate", {}).get("spec") or spec).get("template", {}).get("spec")
    if lookup.brief:
        return _text(_pruned(pod or spec, "")).strip("{}")
    rest = {key: value for key, value in item.items() if key not in ("metadata", "status")}
    ordered = rest | {"status": item.get("status"), "metadata": item["metadata"]}
    return _text(_pruned(ordered, lookup.phrase.lower())).strip("{}")


def _pruned(value: Any, phrase: str) -> Any:
    """Without noise and, given a phrase, with only the branches that hold it."""
    if isinstance(value, dict):
        if phrase in str(value.get("name", "")).lower():
            phrase = ""
        kept = {
            key: _pruned(inner, "" if phrase in str(key).lower() else phrase)
            for key, inner in value.items()
            if key not in _NOISE.split() and (key, inner) not in list(_DEFAULTS.items())
        }
        return {key: inner for key, inner in kept.items() if inner not in (None, {}, [])}
    if isinstance(value, list):
        inside = (_pruned(inner, phrase) for inner in value)
        return [inner for inner in inside if inner not in (None, {}, [])]
    return value if phrase in str(value).lower() else None


def _text(value: Any) -> str:
    """YAML's flow style, without the quotes that cost tokens."""
    if isinstance(value, dict):
        if value.keys() == {"name", "value"}:
            return f"{value['name']}={value['value']}"
        return "{" + ", ".join(f"{key}: {_text(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_text, value)) + "]"
    return str(value).lower() if isinstance(value, bool) else " ".join(str(value).split())
