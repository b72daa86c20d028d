"""The objects of one collection, indexed so that every check runs in linear time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property
from itertools import chain
from typing import TypeVar

from rca.kube.events import last_seen
from rca.kube.fields import Fields
from rca.kube.names import Directory
from rca.kube.resources import Pod, Resource, Service, Workload
from rca.state.listing import Selection
from rca.state.raw import Objects

Key = tuple[str, str]  # namespace, name
R = TypeVar("R", bound=Resource)


class Cluster:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._indexes: dict[str, dict[Key, Resource]] = {}
        self._groups: dict[str, defaultdict[str, list[Resource]]] = {}
        self._directories: dict[str, Directory] = {}
        self._rosters: dict[str, Directory] = {}
        self.pods = self._index("pods", Pod)
        self.services = self._index("services", Service)
        self.workloads: dict[Key, Workload] = {}
        self._labelled: defaultdict[tuple[str, str, str], dict[Workload, None]] = defaultdict(dict)
        self._group_pods()
        for service in self.services.values():
            service.backends = self.matching(service.namespace, service.selector)
            for workload in service.backends:
                workload.services.append(service)

    def all(self, plural: str) -> dict[Key, Resource]:
        if plural not in self._indexes:
            self._indexes[plural] = self._index(plural, Resource)
        return self._indexes[plural]

    @property
    def kinds(self) -> set[str]:
        """The plural of each kind that was collected."""
        return set(self._objects)

    def collected(self, plural: str, namespace: str = "") -> bool:
        """All objects of the kind in that namespace were read."""
        listed = self._objects.get(plural, {}).get(namespace)
        return listed is not None and not isinstance(listed, Selection)

    def lacks(self, plural: str, namespace: str, name: str) -> bool:
        """The kind was collected there, and no such object exists."""
        return self.collected(plural, namespace) and (namespace, name) not in self.all(plural)

    def within(self, plural: str, namespace: str) -> list[Resource]:
        if plural not in self._groups:
            self._groups[plural] = defaultdict(list)
            for resource in self.all(plural).values():
                self._groups[plural][resource.namespace].append(resource)
        return self._groups[plural][namespace]

    def service_named(self, namespace: str, hint: str) -> Service | None:
        """The Service that a variable, path or route id stands for."""
        return self.services.get((namespace, self._directory(namespace).named_by(hint)))

    def service_near(self, namespace: str, name: str) -> Service | None:
        """The Service that a name which does not exist could be a slip for."""
        return self.services.get((namespace, self._directory(namespace).near(name)))

    def workload_named(self, namespace: str, hint: str) -> Workload | None:
        if namespace not in self._rosters:
            self._rosters[namespace] = Directory(n for at, n in self.workloads if at == namespace)
        return self.workloads.get((namespace, self._rosters[namespace].named_by(hint)))

    def matching(self, namespace: str, selector: Mapping[str, str]) -> list[Workload]:
        """The workloads whose template, or one of whose pods, has all of these labels."""
        groups = [self._labelled.get((namespace, *pair), {}) for pair in selector.items()]
        return [
            workload
            for workload in min(groups, key=len, default={})
            if any(selector.items() <= labels.items() for labels in _label_sets(workload))
        ]

    def served_by(self, resource: Resource) -> list[Workload]:
        """The workloads whose health an object bears on.

        A pod's own, a Service's or route's backends, or else those that the object owns, scales,
        shares a name with, or makes a mounted Secret for.
        """
        key = resource.namespace, resource.name
        if resource.kind == "pod" and key in self.pods:
            return [self.pods[key].workload]
        if resource.kind == "service" and key in self.services:
            return self.services[key].backends
        if resource.kind == "httproute":
            refs = (ref for rule in resource.each("spec.rules") for ref in rule.each("backendRefs"))
            keys = ((ref.text("namespace") or resource.namespace, ref.text("name")) for ref in refs)
            if behind := [w for k in keys if k in self.services for w in self.services[k].backends]:
                return list(dict.fromkeys(behind))
        secret = resource.text("spec.secretName") or resource.text("spec.target.name")
        links = (
            ("name", resource.name),
            ("name", resource.text("spec.scaleTargetRef.name")),
            ("name", resource.owner[1] if resource.kind in ("replicaset", "job") else ""),
            (f"owner {resource.text('kind').lower()}", resource.name),
            ("secret", secret),
        )
        found = (self._linked.get((resource.namespace, *link), ()) for link in links if link[1])
        return list(dict.fromkeys(chain.from_iterable(found)))

    @cached_property
    def _linked(self) -> dict[tuple[str, str, str], list[Workload]]:
        found = defaultdict(list)
        for workload in self.workloads.values():
            kind, owner = workload.resource.owner
            mounted = (v.text("secret.secretName") for v in workload.template.each("spec.volumes"))
            links = ("name", workload.name), (f"owner {kind}", owner)
            for link in (*links, *(("secret", name) for name in mounted)):
                found[workload.namespace, *link].append(workload)
        return found

    @cached_property
    def live_pods(self) -> list[Pod]:
        return [pod for pod in self.pods.values() if pod.live]

    @cached_property
    def pods_on(self) -> defaultdict[str, list[Pod]]:
        found = defaultdict(list)
        for pod in self.live_pods:
            found[pod.node].append(pod)
        return found

    @cached_property
    def requested(self) -> defaultdict[tuple[str, str], float]:
        """What the listed pods request, by node and resource."""
        total = defaultdict[tuple[str, str], float](float)
        for pod in self.live_pods:
            for resource, value in pod.requests.items():
                total[pod.node, resource] += value
        return total

    @cached_property
    def service_at(self) -> dict[str, Service]:
        """Services by cluster address."""
        found = {s.text("spec.clusterIP"): s for s in self.services.values()}
        return {ip: service for ip, service in found.items() if ip not in ("", "None")}

    def _directory(self, namespace: str) -> Directory:
        if namespace not in self._directories:
            names = (service.name for service in self.within("services", namespace))
            self._directories[namespace] = Directory(names)
        return self._directories[namespace]

    def _index(self, plural: str, make: type[R]) -> dict[Key, R]:
        kind = plural.replace("sses", "sss").replace("cies", "cys").removesuffix("s")
        found = {
            (namespace, resource.name): resource
            for namespace, items in self._objects.get(plural, {}).items()
            for item in items
            if (resource := make(kind, namespace, item)).name
        }
        # Sorted, so that no finding depends on the order in which the API listed things.
        return {key: found[key] for key in sorted(found)}

    def _group_pods(self) -> None:
        for plural in ("deployments", "statefulsets", "daemonsets", "cronjobs"):
            for key, resource in self.all(plural).items():
                self.workloads.setdefault(key, Workload(resource))
        for plural in ("replicasets", "jobs"):
            for child in self.all(plural).values():
                self._workload(child).children.append(child)
        for pod in self.pods.values():
            pod.workload = self._workload(pod)
            if pod.live:
                pod.workload.pods.append(pod)
        for workload in self.workloads.values():
            for labels in _label_sets(workload):
                for pair in labels.items():
                    self._labelled[workload.namespace, *pair][workload] = None

    def _workload(self, resource: Resource) -> Workload:
        """The workload at the top of an object's chain of owners."""
        namespace, (kind, name) = resource.namespace, resource.owner
        top = resource
        if resource.kind == "pod" and kind in ("replicaset", "job"):
            if parent := self.all(f"{kind}s").get((namespace, name)):
                return self._workload(parent)
            if revision := resource.labels.get("pod-template-hash"):
                kind, name = "deployment", name.removesuffix(f"-{revision}")
        if kind == "node":  # a static pod is named after its manifest and its node
            kind, name = "pod", resource.name.removesuffix(f"-{name}")
        if name:
            top = Resource(kind, namespace, {"metadata": {"name": name}})
        return self.workloads.setdefault((namespace, top.name), Workload(top))


def _label_sets(workload: Workload) -> Iterator[dict[str, str]]:
    yield workload.template.table("metadata.labels")
    yield from (pod.labels for pod in workload.pods)


def items_of(objects: Objects, plural: str) -> Iterator[Fields]:
    return (Fields(item) for items in objects.get(plural, {}).values() for item in items)


def latest_time(objects: Objects) -> datetime | None:
    """The latest moment that the objects mention: about when they were collected."""
    times = [last_seen(event) for event in items_of(objects, "events")]
    for node in items_of(objects, "nodes"):
        times += (c.time("lastHeartbeatTime") for c in node.each("status.conditions"))
    for pod in items_of(objects, "pods"):
        times.append(pod.time("metadata.creationTimestamp"))
        for status in pod.each("status.containerStatuses"):
            times += map(
                status.time, ("state.running.startedAt", "lastState.terminated.finishedAt")
            )
    return max(filter(None, times), default=None)
