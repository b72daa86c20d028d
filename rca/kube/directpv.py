"""DirectPV's drives and volumes: the way from a pod's mount path to a device."""

from collections import Counter

from rca.kube.cluster import Cluster
from rca.kube.graph import Graph
from rca.kube.resources import Resource
from rca.state import Edge, Entity

_LABEL = "directpv.min.io/"


def add_drives(cluster: Cluster, graph: Graph) -> None:
    drives = drives_by_id(cluster)
    for drive_id, drive in drives.items():
        graph.add(drive, drive_id, *_names_on_node(drive, drive_id))
    for pod in cluster.live_pods:
        for name, claim_name in pod.claims.items():
            claim = cluster.all("persistentvolumeclaims").get((pod.namespace, claim_name))
            bound_to = claim.text("spec.volumeName") if claim else ""
            volume = cluster.all("directpvvolumes").get(("", bound_to))
            if not volume:
                continue
            drive_id = volume.labels.get(f"{_LABEL}drive", "")
            if not (held_on := drives.get(drive_id) or _by_labels(volume, drive_id)):
                continue
            paths = (
                f"{pod.name}:{mount.text('mountPath').rstrip('/')}"
                for container in pod.containers
                for mount in container.spec.each("volumeMounts")
                if mount.text("name") == name
            )
            graph.add(held_on, *_names_on_node(held_on, drive_id), *paths)
            claimed = Entity(kind="volume", name=claim_name, namespace=pod.namespace)
            graph.link(Edge(pod.entity.key, "mounts", held_on.key))
            graph.link(Edge(claimed.key, "mounts", held_on.key))


def drives_by_id(cluster: Cluster) -> dict[str, Entity]:
    """A lost drive keeps its last device name, which a healthy drive may have taken since."""
    resources = cluster.all("directpvdrives").values()
    drives = {r: drive for r in resources if (drive := _by_labels(r, r.name))}
    holders = Counter(drive.key for drive in drives.values())
    for resource, drive in drives.items():
        if holders[drive.key] > 1 and resource.text("status.status") != "Ready":
            drive.name, drive.device = f"{resource.name} (formerly {drive.device})", ""
    return {resource.name: drive for resource, drive in drives.items()}


def _by_labels(resource: Resource, drive_id: str) -> Entity | None:
    device, node = resource.labels.get(f"{_LABEL}drive-name"), resource.labels.get(f"{_LABEL}node")
    if not (device and node):
        return None
    uuid = resource.text("status.fsuuid")
    mount = uuid and f"/var/lib/directpv/mnt/{uuid}"
    return Entity(
        kind="drive", name=device, device=device, node=node, mount=mount, drive_id=drive_id
    )


def _names_on_node(drive: Entity, drive_id: str) -> list[str]:
    return [f"{drive.node}:{name}" for name in (drive.device, drive_id) if name]
