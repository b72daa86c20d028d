"""Join the many names of one machine, pod or drive into one entity."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from rca.kube.graph import Graph
from rca.kube.pod_names import without_suffix
from rca.state import CLUSTER, Entity
from rca.state.raw import IDENTITY_LABELS, LogStream, Series

Labels = Mapping[str, str]

GIVEN_LABEL = "__entity__"  # carries the name that a user gave a series' entity

_NODE_LABELS = ("node", "nodename", "kubernetes_node", "hostname", "host")
_WORKLOAD_LABELS = ("workload", "deployment", "statefulset")
_QUALIFIED = re.compile(
    r"(?=.*/)((?P<place>[a-z0-9][a-z0-9.-]*)/)??"
    r"((?i:(?P<kind>node|pod|deploy(ment)?|statefulset|sts|daemonset|ds|job|service|svc))(\.apps)?/)?"
    r"(?P<name>[a-z0-9][\w.-]*)"
)
_PARTITION = re.compile(r"((?:sd|vd|xvd)[a-z]+)\d+|(nvme\d+n\d+)p\d+")
_NVME_CONTROLLER = re.compile(r"nvme\d+")
_SERVICE_ADDRESS = re.compile(r"[^.]+\.[^.]+\.svc(\..+)?")  # a pod's has one part more
# These report on other pods, so the `service` that the Prometheus Operator adds is their own.
_OBSERVER = re.compile(r"kubelet|cadvisor|kube-state-metrics")
_NAMING_LABELS = (
    *IDENTITY_LABELS,
    *("destination", "destination_app", "destination_pod", "destination_namespace"),
    *("exported_namespace", "exported_pod"),
)

UNIDENTIFIED = "(unidentified)"  # the name of a drive that its evidence does not name


def host_of(address: str) -> str:
    """`http://minio-2.hl:9000/data` is `minio-2.hl`."""
    host = address.rpartition("://")[2].partition("/")[0]
    if host.startswith("["):
        return host[1:].partition("]")[0]
    return host if host.count(":") > 1 else host.partition(":")[0]


def host_name(writer: Entity) -> str:
    """A line that names no writer was still written on some one host."""
    return "an unnamed host" if writer == CLUSTER else writer.name


def scrape_target(labels: Labels) -> tuple[str, str]:
    return labels.get("job", ""), labels.get("instance", "")


def mesh_peer(labels: Labels, end: str) -> tuple[str, str] | None:
    """The name and namespace of a call's `source` or `destination`, as Istio or Hubble gives it."""
    name = _first(labels, (f"{end}_workload", f"{end}_app", f"{end}_pod"))
    if name and name != "unknown":
        return name, _first(labels, (f"{end}_workload_namespace", f"{end}_namespace"))
    if not name and _is_hubble(labels):  # its contexts give `namespace/name`
        namespace, _, name = labels.get(end, "").rpartition("/")
        if name and not name.startswith("reserved:"):
            return name, namespace
    return None


def _is_hubble(labels: Labels) -> bool:
    return "hubble" in labels.get("job", "") or labels.get("instance", "").endswith(":9965")


def _first(labels: Labels, names: Iterable[str]) -> str:
    return next((labels[name] for name in names if labels.get(name)), "")


def _short(host: str) -> str:
    return host if host.rpartition(".")[2].isdigit() else host.partition(".")[0]


class Names:
    def __init__(self, graph: Graph, logs_alone: bool = False) -> None:
        """With `logs_alone`, only a pod's name can say which workload it belongs to."""
        self.graph = graph
        self._logs_alone = logs_alone
        self._seen: dict[tuple[str | None, ...], Entity] = {}
        self._slots: dict[tuple[str, ...], Entity] = {}
        self._devices: dict[tuple[str, str], str] = {}  # by node and smartctl's name for each
        for node in graph.of_kind("node"):
            graph.add(node, _short(node.name))

    def learn(self, series: list[Series]) -> None:
        """Learn from labels which names belong together."""
        targets: defaultdict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
        for one in series:
            said = _first(one.labels, _NODE_LABELS), one.labels.get("server", "")
            targets[scrape_target(one.labels)].add(said)
        for (_, instance), names in targets.items():
            nodes, servers = ({n for n in column if n} for column in zip(*names, strict=True))
            # An exporter that speaks of several machines does not say which one it runs on.
            if instance and len(nodes) == 1 and not self.is_service(instance):
                own = [instance, *servers] if len(servers) == 1 else [instance]
                hosts = [host_of(name) for name in own]
                self.graph.add(self.node(nodes.pop()), *hosts, *map(_short, hosts))
        self._learn_devices(series)
        mounts = (s.labels for s in series if s.labels.get("device", "").startswith("/dev/"))
        for labels in sorted(mounts, key=lambda labels: len(labels.get("mountpoint", ""))):
            self.of_series(labels, "drive")
        for one in series:
            if "drive" in one.labels and "drive_index" in one.labels:
                self._slots[_slot(one.labels)] = self.of_series(one.labels, "drive")

    def _learn_devices(self, series: list[Series]) -> None:
        """smartctl names an NVMe controller or a RAID slot. Its serial number tells the device."""

        def by_serial(metric: str, label: str) -> dict[tuple[str, str], str]:
            found = (one.labels for one in series if one.name == metric and one.labels.get(label))
            return {(self.of_series(f, "node").name, f[label]): f.get("device", "") for f in found}

        kernel = by_serial("node_disk_info", "serial")
        for (node, serial), device in by_serial("smartctl_device", "serial_number").items():
            if (node, serial) in kernel:
                self._devices[node, device] = kernel[node, serial]

    def _block_device(self, node: str, device: str) -> str:
        device = device.removeprefix("/dev/")
        if (node, device) in self._devices:
            return self._devices[node, device]
        if _NVME_CONTROLLER.fullmatch(device):
            spaces = [f"{device}n{number}" for number in range(1, 5)]
            return next((s for s in spaces if self.graph.find(f"{node}:{s}", "drive")), spaces[0])
        return device

    def is_service(self, address: str) -> bool:
        """Whether the address is a Service's, behind which any of several pods may answer."""
        host = host_of(address)
        if found := self.graph.find(host, "node", "pod", "service"):
            return found.kind == "service"
        return bool(_SERVICE_ADDRESS.fullmatch(host))

    def node(self, address: str) -> Entity:
        """The machine behind an address. A pod whose node is unknown stands for its machine."""
        if self.is_service(address):
            return self.graph.add(CLUSTER)
        host = host_of(address)
        for name in (host, _short(host)):
            if found := self.graph.find(name, "node", "pod"):
                return self.lift(found, "node")
        name = _short(host) if ".svc" in host else host
        return self.graph.add(Entity(kind="node", name=name), host, _short(host))

    def drive(self, host: str, path: str = "", device: str = "") -> Entity:
        node = self.node(host).name
        device = self._block_device(node, device)
        whole = _PARTITION.fullmatch(device)
        mounts = [path, *map(str, PurePosixPath(path).parents[:-1])] if not device else [path]
        pod = self.graph.find(host_of(host), "pod")
        owners = (pod.name if pod else _short(host_of(host)), node)
        names = (f"{owner}:{name}" for name in (device, *mounts) if name for owner in owners)
        found = next(filter(None, (self.graph.find(name, "drive") for name in names)), None)
        drive = found or Entity(kind="drive", name=path or device or UNIDENTIFIED, node=node)
        aliases = filter(None, (path, device, whole and (whole[1] or whole[2])))
        learned = {"device": device} if found else {"device": device, "mount": path}
        return self.graph.add(
            drive if drive.device and found else drive.model_copy(update=learned),
            *(f"{node}:{alias}" for alias in aliases),
        )

    def named(self, name: str, kind: str = "", namespace: str = "") -> Entity:
        """The entity that a user or a log line calls `name`, as a `kind` if one is wanted."""
        host, colon, path = name.partition(":/")
        if colon and not path.startswith("/"):
            return self.lift(self.drive(host, f"/{path}"), kind or "drive")
        found = (
            self.graph.find(name, kind, namespace=namespace)
            or self.graph.find(name, "workload", "pod", "node", "service", namespace=namespace)
            or self.graph.find(name)
        )
        if found:
            return self.lift(found, kind or found.kind)
        if qualified := _QUALIFIED.fullmatch(name):
            return self._qualified(qualified, kind, namespace)
        if kind == "cluster" or not name:
            return self.graph.add(CLUSTER)
        if kind == "node":
            return self.node(name)
        if kind == "drive" and not name.startswith("/"):
            return self.drive(name)
        return self.graph.add(Entity(kind=kind or "workload", name=name, namespace=namespace))

    def _qualified(self, said: re.Match[str], kind: str, namespace: str) -> Entity:
        """`shop/cart`, `pod/cart-0`, `shop/deploy/cart`, or a process as `host/name`."""
        if host := self.graph.find(said["place"] or "", "node"):
            process = self.graph.add(Entity(kind="workload", name=said[0], node=host.name))
            return self.lift(process, kind or "workload")
        if said["kind"] in ("node", "Node"):
            return self.named(said["name"], kind or "node")
        own_kind = "" if kind in ("node", "drive") else kind
        entity = self.named(said["name"], own_kind, said["place"] or namespace)
        if said["place"] and entity.namespace not in ("", said["place"]):  # only a namesake
            entity = Entity(kind=own_kind or "workload", name=said["name"], namespace=said["place"])
        return self.lift(self.graph.add(entity), kind or entity.kind)

    def lift(self, entity: Entity, kind: str) -> Entity:
        """The entity of `kind` that this one stands for: a pod's node, a service's workload."""
        if entity.kind == kind:
            return entity
        if kind == "cluster":
            return self.graph.add(CLUSTER)
        if kind == "drive":
            return self.drive(host_name(entity))
        if kind == "node" and entity.namespace and entity.kind != "pod" and not entity.node:
            return entity  # it runs on some node, but is not one
        if kind == "workload" and len(behind := self.graph.targets(entity.key, "selects")) == 1:
            return self.graph.entities[behind[0]]
        if kind not in ("node", "workload", "namespace"):
            return entity
        namespace = entity.namespace if kind == "workload" else ""
        name = getattr(entity, kind) or (host_name(entity) if kind == "node" else entity.name)
        return self.graph.add(Entity(kind=kind, name=name, namespace=namespace))

    def of_stream(self, stream: LogStream) -> Entity:
        if not stream.pod:
            return self.node(stream.node) if stream.node else self.graph.add(CLUSTER)
        if found := self.graph.find(stream.pod, "pod", namespace=stream.namespace):
            return found
        host = self.graph.find(stream.node or stream.pod, "node")
        node = host.name if host else stream.node
        pod = Entity(kind="pod", name=stream.pod, namespace=stream.namespace, node=node)
        if self._logs_alone:  # a static pod's name ends with its node's
            pod.workload = without_suffix(stream.pod.removesuffix(f"-{node}"))
        return self.graph.add(pod)

    def of_series(self, labels: Labels, kind: str) -> Entity:
        identity = (kind, labels.get(GIVEN_LABEL), *map(labels.get, _NAMING_LABELS))
        if identity not in self._seen:
            self._seen[identity] = self._of_series(labels, kind)
        return self._seen[identity]

    def _of_series(self, labels: Labels, kind: str) -> Entity:
        if GIVEN_LABEL in labels:
            return self.named(labels[GIVEN_LABEL], kind)
        if kind == "cluster":
            return self.graph.add(CLUSTER)
        namespace = labels.get("namespace", "")
        if kind == "namespace" and namespace:
            return self.named(namespace, kind)
        if kind == "volume" and (claim := labels.get("persistentvolumeclaim")):
            return self.named(claim, kind, namespace)
        if kind not in ("node", "drive") and (workload := self._workload(labels, kind)):
            return workload
        # MinIO's cluster endpoint reports on every server, so `server` goes before `node`.
        host = _first(labels, ("server", *_NODE_LABELS))
        if not host and (pod := self.graph.find(labels.get("pod", ""), "pod")) and pod.node:
            host = pod.name
        host = host or labels.get("instance", "")
        if not host:
            return self.graph.add(CLUSTER)
        path = labels.get("drive") or labels.get("mountpoint", "")
        if kind == "drive" and (path or labels.get("device")):
            return self.drive(host, path, labels.get("device", ""))
        if kind == "drive" and _slot(labels) in self._slots:
            return self._slots[_slot(labels)]  # a drive taken offline loses its `drive` label
        return self.node(host)

    def _workload(self, labels: Labels, kind: str) -> Entity | None:
        if callee := mesh_peer(labels, "destination"):
            return self.named(callee[0], "workload", callee[1])
        if _is_hubble(labels):
            return None  # `namespace` and `pod` are those of the agent that saw the traffic
        namespace = _first(labels, ("exported_namespace", "namespace"))
        pod_name = _first(labels, ("exported_pod", "pod"))
        pod = self.graph.find(pod_name, "pod", namespace=namespace)
        if pod and not _first(labels, _WORKLOAD_LABELS):
            return self.lift(pod, kind)
        observed = _OBSERVER.search(f"{labels.get('job')} {labels.get('service')}")
        owners = _WORKLOAD_LABELS if observed else (*_WORKLOAD_LABELS, "service", "app")
        name = _first(labels, owners) or pod_name
        return self.named(name, kind, namespace) if name else None


def _slot(labels: Labels) -> tuple[str, ...]:
    return tuple(labels.get(n, "") for n in ("server", "pool_index", "set_index", "drive_index"))
