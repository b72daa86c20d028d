"""What a change to an object acts on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from rca.detect.objects.inspection import Inspection
from rca.kube.fields import Fields, selects
from rca.kube.resources import Resource, Workload
from rca.state import Entity

Reference = tuple[str, str, str]  # kind, namespace, name

_SELECTORS = {
    "networkpolicy": "spec.podSelector",
    "ciliumnetworkpolicy": "spec.endpointSelector",
    "ciliumclusterwidenetworkpolicy": "spec.endpointSelector",
    "poddisruptionbudget": "spec.selector",
}
_NAMESPACE_LABEL = "io.kubernetes.pod.namespace"


class Affected:
    def __init__(self, cluster: Inspection) -> None:
        self._cluster = cluster

    def keys(self, resource: Resource) -> list[str]:
        """The entities that it acts on, the most direct first."""
        keys = [workload.entity.key for workload in self.workloads(resource)]
        match resource.kind:
            case "node" | "service":
                own = Entity(kind=resource.kind, name=resource.name, namespace=resource.namespace)
                keys.insert(0, own.key)
            case "resourcequota" | "limitrange" | "namespace":
                name = resource.namespace or resource.name
                keys.insert(0, Entity(kind="namespace", name=name).key)
            case "job":  # it acts on what it connects to, as a migration does on its database
                keys += [key for own in keys for key in self._cluster.graph.targets(own, "calls")]
            case "deployment" | "statefulset" | "daemonset" if not keys:  # it was deleted
                keys = [Workload(resource).entity.key]
        return list(dict.fromkeys(keys))

    def workloads(self, resource: Resource) -> list[Workload]:
        return list(dict.fromkeys(self._workloads(resource)))

    def _workloads(self, resource: Resource) -> Iterable[Workload]:
        cluster, namespace = self._cluster, resource.namespace
        match resource.kind:
            case "deployment" | "statefulset" | "daemonset" | "job" | "cronjob":
                return self._named(namespace, resource.name)
            case "horizontalpodautoscaler":
                return self._named(namespace, resource.text("spec.scaleTargetRef.name"))
            case "service":
                key = Entity(kind="service", name=resource.name, namespace=namespace).key
                meant = (k.rpartition("/")[2] for k in cluster.graph.targets(key, "selects"))
                selected = cluster.matching(namespace, resource.table("spec.selector"))
                return [*selected, *(w for name in meant for w in self._named(namespace, name))]
            case "resourcequota" | "limitrange" | "namespace":
                return self._within[namespace or resource.name]
            case kind if kind in _SELECTORS:
                return self._selected(resource)
            case "rolebinding" | "clusterrolebinding":
                return self._subjects(resource)
            case "role" | "clusterrole":
                bindings = self._bindings[resource.kind, namespace, resource.name]
                return (workload for binding in bindings for workload in self._subjects(binding))
            case "persistentvolume":
                claim = resource["spec.claimRef"]
                key_of_claim = "persistentvolumeclaim", claim.text("namespace"), claim.text("name")
                return self._users[key_of_claim]
            case "storageclass":
                claims = cluster.all("persistentvolumeclaims").values()
                ours = (c for c in claims if c.text("spec.storageClassName") == resource.name)
                return (workload for claim in ours for workload in self._workloads(claim))
            case "ingress" | "httproute" | "virtualservice":
                names = _backends(resource.get("spec"))
                services = filter(None, (cluster.services.get((namespace, n)) for n in names))
                return (workload for service in services for workload in service.backends)
            case "validatingwebhookconfiguration" | "mutatingwebhookconfiguration":
                return self._admitted(resource)
        return self._users[resource.kind, namespace, resource.name]

    def _named(self, namespace: str, name: str) -> list[Workload]:
        found = self._cluster.workloads.get((namespace, name))
        return [found] if found else []

    def _selected(self, resource: Resource) -> Iterator[Workload]:
        specs = [resource, *(Fields({"spec": spec.data}) for spec in resource.each("specs"))]
        selectors = [spec[_SELECTORS[resource.kind]] for spec in specs if spec["spec"]]
        everywhere = self._cluster.workloads.values()
        for workload in self._within[resource.namespace] if resource.namespace else everywhere:
            own = workload.template.table("metadata.labels")
            own[_NAMESPACE_LABEL] = workload.namespace
            # Cilium's selectors may name a label's source.
            labels = {f"{by}{k}": v for k, v in own.items() for by in ("", "k8s:", "any:")}
            if any(selects(selector, labels) for selector in selectors):
                yield workload

    def _subjects(self, binding: Resource) -> Iterator[Workload]:
        for subject in binding.each("subjects"):
            name = subject.text("name")
            if subject.text("kind") == "ServiceAccount":
                namespace = subject.text("namespace") or binding.namespace
                yield from self._users["serviceaccount", namespace, name]
            elif name.startswith("system:serviceaccounts:"):
                yield from self._within[name.rpartition(":")[2]]

    def _admitted(self, configuration: Resource) -> Iterator[Workload]:
        selectors = [hook["namespaceSelector"] for hook in configuration.each("webhooks")]
        for name, workloads in list(self._within.items()):
            namespace = self._cluster.all("namespaces").get(("", name))
            labels = {"kubernetes.io/metadata.name": name} | (namespace.labels if namespace else {})
            if any(selects(selector, labels) for selector in selectors):
                yield from workloads

    @cached_property
    def _within(self) -> defaultdict[str, list[Workload]]:
        found = defaultdict(list)
        for workload in self._cluster.workloads.values():
            found[workload.namespace].append(workload)
        return found

    @cached_property
    def _bindings(self) -> defaultdict[Reference, list[Resource]]:
        """The bindings of each role."""
        found = defaultdict(list)
        for plural in ("rolebindings", "clusterrolebindings"):
            for binding in self._cluster.all(plural).values():
                kind = binding.text("roleRef.kind").lower()
                namespace = binding.namespace if kind == "role" else ""
                found[kind, namespace, binding.text("roleRef.name")].append(binding)
        return found

    @cached_property
    def _users(self) -> defaultdict[Reference, list[Workload]]:
        """The workloads that use each ConfigMap, claim and ServiceAccount."""
        found = defaultdict(list)
        for workload in self._cluster.workloads.values():
            for kind, name in set(_references(workload)):
                found[kind, workload.namespace, name].append(workload)
        return found


def _references(workload: Workload) -> Iterator[tuple[str, str]]:
    # Between its runs, a CronJob's template is known from its Jobs.
    templates = (workload.template, *(child["spec.template"] for child in workload.children))
    spec = next(filter(None, templates), workload.template)["spec"]
    yield "serviceaccount", spec.text("serviceAccountName") or "default"
    for volume in spec.each("volumes"):
        yield "persistentvolumeclaim", volume.text("persistentVolumeClaim.claimName")
        for source in (volume, *volume.each("projected.sources")):
            yield "configmap", source.text("configMap.name")
    for container in (*spec.each("initContainers"), *spec.each("containers")):
        for source in container.each("envFrom"):
            yield "configmap", source.text("configMapRef.name")
        for variable in container.each("env"):
            yield "configmap", variable.text("valueFrom.configMapKeyRef.name")
    for pod in workload.pods:
        yield from (("persistentvolumeclaim", claim) for claim in pod.claims.values())


def _backends(value: object, parent: str = "") -> Iterator[str]:
    """The Services to which an Ingress, HTTPRoute or VirtualService sends requests."""
    if isinstance(value, list):
        for item in value:
            yield from _backends(item, parent)
    elif isinstance(value, dict):
        if parent in ("service", "backendRefs", "destination"):
            yield str(value.get("name") or value.get("host")).partition(".")[0]
        for key, inner in value.items():
            yield from _backends(inner, key)
