"""DirectPV's drives and volumes: the way from a pod's mount path to a device."""

from collections.abc import Iterator

from rca.detect.finding import Finding
from rca.detect.objects.cluster import Cluster, Inspection
from rca.detect.objects.resources import Resource
from rca.graph import Graph
from rca.state import Edge, Entity

_ERRORS = ("MountError", "MultipleMatches", "IOError", "RelabelError")


def add_drives(cluster: Cluster, graph: Graph) -> None:
    for resource in cluster.all("directpvdrives").values():
        if drive := _drive(resource):
            graph.add(drive, f"{drive.node}:{drive.device}", resource.name)
    for pod in cluster.live_pods:
        for name, claim_name in pod.claims.items():
            claim = cluster.all("persistentvolumeclaims").get((pod.namespace, claim_name))
            bound_to = claim.text("spec.volumeName") if claim else ""
            volume = cluster.all("directpvvolumes").get(("", bound_to))
            if not volume or not (drive := _drive(volume)):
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


def check(cluster: Inspection) -> Iterator[Finding]:
    for resource in cluster.all("directpvdrives").values():
        if not (drive := _drive(resource)):
            continue
        status = resource.text("status.status")
        errors = [c for kind in _ERRORS if (c := resource.condition(kind)).text("status") == "True"]
        summary = f"DirectPV reports drive {drive.label} as {status}"
        if status == "Lost":
            yield resource.finding("directpv_drive_lost", drive, summary, drive_id=resource.name)
        elif status == "Error":
            yield resource.finding(
                "directpv_drive_error",
                drive,
                summary + "".join(f", with {error.text('type')}" for error in errors),
                raw="; ".join(error.text("message") for error in errors),
                time=errors[0].time("lastTransitionTime") if errors else None,
                drive_id=resource.name,
            )
    for volume in cluster.all("directpvvolumes").values():
        lost = volume.condition("Lost")
        if lost.text("status") == "True" and (drive := _drive(volume)):
            yield volume.finding(
                "directpv_drive_lost",
                drive,
                f"DirectPV volume {volume.name} has lost its drive, {drive.label}",
                raw=lost.text("message"),
                time=lost.time("lastTransitionTime"),
                drive_id=volume.labels.get("directpv.min.io/drive", ""),
            )


def _drive(resource: Resource) -> Entity | None:
    device = resource.labels.get("directpv.min.io/drive-name")
    node = resource.labels.get("directpv.min.io/node")
    return Entity(kind="drive", name=device, device=device, node=node) if device and node else None
