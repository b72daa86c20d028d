"""DirectPV's drives and volumes: the way from a pod's mount path to a device."""

from rca.kube.cluster import Cluster
from rca.kube.graph import Graph
from rca.kube.resources import Resource
from rca.state import Edge, Entity


def add_drives(cluster: Cluster, graph: Graph) -> None:
    for resource in cluster.all("directpvdrives").values():
        if drive := drive_of(resource):
            graph.add(drive, f"{drive.node}:{drive.device}", resource.name)
    for pod in cluster.live_pods:
        for name, claim_name in pod.claims.items():
            claim = cluster.all("persistentvolumeclaims").get((pod.namespace, claim_name))
            bound_to = claim.text("spec.volumeName") if claim else ""
            volume = cluster.all("directpvvolumes").get(("", bound_to))
            if not volume or not (drive := drive_of(volume)):
                continue
            paths = (
                f"{pod.name}:{mount.text('mountPath').rstrip('/')}"
                for container in pod.containers
                for mount in container.spec.each("volumeMounts")
                if mount.text("name") == name
            )
            graph.add(drive, f"{drive.node}:{drive.device}", *paths)
            claimed = Entity(kind="volume", name=claim_name, namespace=pod.namespace)
            graph.link(Edge(pod.entity.key, "mounts", drive.key))
            graph.link(Edge(claimed.key, "mounts", drive.key))


def drive_of(resource: Resource) -> Entity | None:
    device = resource.labels.get("directpv.min.io/drive-name")
    node = resource.labels.get("directpv.min.io/node")
    return Entity(kind="drive", name=device, device=device, node=node) if device and node else None
