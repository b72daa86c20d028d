"""The signals that the catalog declares as CEL expressions on objects."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from rca.catalog.expressions import ExpressionError, evaluate
from rca.catalog.signals import ObjectRule, Signal
from rca.detect.objects.inspection import Inspection
from rca.kube.directpv import drives_by_id
from rca.kube.fields import Fields
from rca.kube.finding import Finding
from rca.kube.resources import Resource
from rca.state import CLUSTER, Entity, Standing

_LONGEST_FACT = 2000  # characters; facts travel through workflow history


def check(cluster: Inspection) -> Iterator[Finding]:
    drives = drives_by_id(cluster)
    for signal in cluster.catalog.signals.values():
        for rule in signal.objects:
            if not rule.always_read and rule.plural not in cluster.kinds:
                cluster.unchecked.append(f"Signal {signal.id}: no {rule.kind} objects were read")
            failures = []
            for resource in cluster.all(rule.plural).values():
                try:
                    yield from _findings(cluster, signal, rule, resource, drives)
                except ExpressionError as error:
                    failures.append(f"Signal {signal.id} on {rule.kind} {resource.name}: {error}")
            cluster.unchecked += failures[:1]


def _findings(
    cluster: Inspection,
    signal: Signal,
    rule: ObjectRule,
    resource: Resource,
    drives: dict[str, Entity],
) -> Iterator[Finding]:
    if not rule.applies_to(resource.text("apiVersion")):
        return
    for variables in _bindings(rule, resource, cluster.now):
        standing: Standing
        if _holds(rule.when, variables):
            standing, text = "abnormal", rule.summary or "{kind} {name}: {title}"
        elif _holds(rule.healthy_when, variables):
            standing, text = "normal", rule.healthy_summary or "{kind} {name}: {title}"
        else:
            continue
        abnormal = standing == "abnormal"
        facts = {name: _text(source, variables) for name, source in rule.facts.items() if abnormal}
        facts = {name: fact for name, fact in facts.items() if 0 < len(fact) <= _LONGEST_FACT}
        name = _text(rule.about, variables)
        for entity in _entities(cluster, signal.entity, resource, name, drives):
            words = defaultdict(lambda: "unknown", facts)
            words |= {"kind": rule.kind, "name": resource.name, "namespace": resource.namespace}
            words |= {"entity": entity.label, "title": signal.title if abnormal else signal.absence}
            yield Finding(
                signal.id,
                entity,
                text.format_map(words),
                raw=_text(rule.quote, variables) if abnormal else "",
                origin=resource.origin,
                time=_time(rule.since, variables) if abnormal else None,
                standing=standing,
                facts=_for_commands(cluster, entity) | facts,
            )


def _bindings(rule: ObjectRule, resource: Resource, now: datetime) -> list[dict[str, Any]]:
    """The variables for each time that the rule is tried: once, or once for each list item."""
    whole = {"object": resource.data, "now": now}
    if not rule.each:
        return [whole]
    items = evaluate(rule.each, whole) or []
    if not isinstance(items, list):
        raise ExpressionError("`each` does not give a list")
    return [whole | {"item": item} for item in items]


def _holds(condition: str | None, variables: dict[str, Any]) -> bool:
    value = evaluate(condition, variables) if condition else None
    if not isinstance(value, bool | None):
        raise ExpressionError("the condition is neither true nor false")
    return bool(value)


def _text(source: str | None, variables: dict[str, Any]) -> str:
    value = evaluate(source, variables) if source else None
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "" if value is None else str(value)


def _time(source: str | None, variables: dict[str, Any]) -> datetime | None:
    return Fields({"time": _text(source, variables)}).time("time")


def _entities(
    cluster: Inspection, kind: str, resource: Resource, name: str, drives: dict[str, Entity]
) -> list[Entity]:
    """The entities of the signal's kind that the object speaks for, or the one called `name`."""
    namespace = resource.namespace
    match kind:
        case "cluster":
            return [CLUSTER]
        case "namespace":
            return [Entity(kind=kind, name=name or namespace or resource.name)]
        case "node":
            return [Entity(kind=kind, name=name or resource.text("spec.nodeName") or resource.name)]
        case "drive" if drive := drives.get(name or resource.name):
            return [drive]
        case "pod" if pod := cluster.pods.get((namespace, name or resource.name)):
            return [pod.entity]
        case "workload" if not name and (served := cluster.served_by(resource)):
            return [workload.entity for workload in served]
    return [Entity(kind=kind, name=name or resource.name, namespace=namespace)]


def _for_commands(cluster: Inspection, entity: Entity) -> dict[str, str]:
    """The facts that every check on a pod or workload gives, for use in a mode's commands."""
    workload = cluster.workloads.get((entity.namespace, entity.workload or entity.name))
    if entity.kind not in ("pod", "workload") or not workload:
        return {}
    pod = {"pod": entity.name} if entity.kind == "pod" else {}
    return pod | {"controller": workload.controller}
