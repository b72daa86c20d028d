"""The fake cluster's API objects. Kubernetes sees nothing wrong in either scenario."""

from typing import Any

from rca.sources.fake.cluster import (
    CLIENT,
    CLIENT_HOST,
    CLIENT_NAMESPACE,
    CLIENT_POD,
    DRIVE_BYTES,
    NAMESPACE,
    SERVICE,
    STATEFULSET,
    Drive,
    FakeCluster,
    Host,
    stamp,
)
from rca.state.raw import Object, Objects

_AGE = 19 * 86400
_CLASS = "directpv-min-io"
_STORAGE = {"storage": str(DRIVE_BYTES)}
_MINIO_LABELS = {"app": SERVICE}
_CLIENT_LABELS = {"app": CLIENT}
_CLIENT_REPLICASET = CLIENT_POD.rpartition("-")[0]
_CLIENT = Host(CLIENT_HOST, "10.20.1.21", CLIENT_POD, "10.244.9.37")
_LOADER = {
    "name": "loader",
    "image": "registry.example.com/analytics/etl-loader:2.14.1",
    "env": [{"name": "S3_ENDPOINT", "value": f"http://{SERVICE}.{NAMESPACE}.svc:9000"}],
}


def build_objects(cluster: FakeCluster) -> Objects:
    make = _Maker(cluster)
    hosts, drives = cluster.hosts, cluster.drives
    return {
        "nodes": {"": [make.node(host) for host in (*hosts, _CLIENT)]},
        "persistentvolumes": {"": [make.volume(drive) for drive in drives]},
        "directpvdrives": {"": [make.directpv_drive(drive) for drive in drives]},
        "directpvvolumes": {"": [make.directpv_volume(drive) for drive in drives]},
        "persistentvolumeclaims": {NAMESPACE: [make.claim(drive) for drive in drives]},
        "statefulsets": {NAMESPACE: [make.statefulset()]},
        "services": {NAMESPACE: make.services()},
        "deployments": {CLIENT_NAMESPACE: [make.client_workload("Deployment", CLIENT)]},
        "replicasets": {CLIENT_NAMESPACE: [make.client_workload("ReplicaSet", _CLIENT_REPLICASET)]},
        "pods": {
            NAMESPACE: [make.minio_pod(host) for host in hosts],
            CLIENT_NAMESPACE: [make.client_pod()],
        },
        "events": {NAMESPACE: [make.old_warning()], CLIENT_NAMESPACE: []},
    }


def _owned_by(kind: str, name: str) -> list[Object]:
    return [{"apiVersion": "apps/v1", "kind": kind, "name": name, "controller": True}]


class _Maker:
    def __init__(self, cluster: FakeCluster) -> None:
        self._cluster = cluster
        self._created = stamp(cluster.now - _AGE)
        self._minio = {
            "name": "minio",
            "image": "quay.io/minio/aistor/minio:RELEASE.2026-02-07T07-43-34Z",
            "ports": [{"containerPort": 9000, "protocol": "TCP"}],
            "env": [
                {"name": "MINIO_ROOT_USER", "value": "storage-admin"},
                {"name": "MINIO_ROOT_PASSWORD", "value": "not-a-real-password-4711"},
            ],
            "resources": {"requests": {"cpu": "8", "memory": "64Gi"}},
        }

    def _object(
        self, kind: str, name: str, spec: Object, status: Object, **metadata: Any
    ) -> Object:
        metadata |= {"name": name, "creationTimestamp": self._created}
        return {"kind": kind, "metadata": metadata, "spec": spec, "status": status}

    def _conditions(self, status: str, *types: str) -> list[Object]:
        return [{"type": t, "status": status, "lastTransitionTime": self._created} for t in types]

    def node(self, host: Host) -> Object:
        room = {"cpu": "64", "memory": "512Gi", "pods": "110"}
        status = {
            "addresses": [
                {"type": "InternalIP", "address": host.ip},
                {"type": "Hostname", "address": host.name},
            ],
            "allocatable": room,
            "capacity": room,
            "conditions": self._conditions("True", "Ready")
            + self._conditions("False", "MemoryPressure", "DiskPressure", "PIDPressure"),
            "nodeInfo": {"kubeletVersion": "v1.33.4"},
        }
        labels = {"kubernetes.io/hostname": host.name, "directpv.min.io/node": host.name}
        return self._object("Node", host.name, {}, status, labels=labels)

    def _workload(
        self, kind: str, name: str, replicas: int, container: Object, **metadata: Any
    ) -> Object:
        labels = metadata["labels"]
        template = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
        spec = {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template}
        counts = ("replicas", "readyReplicas", "availableReplicas", "updatedReplicas")
        return self._object(kind, name, spec, dict.fromkeys(counts, replicas), **metadata)

    def statefulset(self) -> Object:
        replicas = len(self._cluster.hosts)
        return self._workload(
            "StatefulSet",
            STATEFULSET,
            replicas,
            self._minio,
            namespace=NAMESPACE,
            labels=_MINIO_LABELS,
        )

    def client_workload(self, kind: str, name: str) -> Object:
        owners = _owned_by("Deployment", CLIENT) if kind == "ReplicaSet" else []
        metadata = {
            "namespace": CLIENT_NAMESPACE,
            "labels": _CLIENT_LABELS,
            "ownerReferences": owners,
        }
        return self._workload(kind, name, 1, _LOADER, **metadata)

    def services(self) -> list[Object]:
        spec = {"selector": _MINIO_LABELS, "ports": [{"port": 9000, "targetPort": 9000}]}
        return [
            self._object("Service", name, spec | {"clusterIP": ip}, {}, namespace=NAMESPACE)
            for name, ip in ((SERVICE, "10.96.40.12"), (f"{SERVICE}-hl", "None"))
        ]

    def _pod(self, host: Host, container: Object, volumes: list[Object], **metadata: Any) -> Object:
        running = {
            "name": container["name"],
            "ready": True,
            "restartCount": 0,
            "state": {"running": {"startedAt": self._created}},
        }
        status = {
            "phase": "Running",
            "hostIP": host.ip,
            "podIP": host.pod_ip,
            "startTime": self._created,
            "conditions": self._conditions("True", "PodScheduled", "ContainersReady", "Ready"),
            "containerStatuses": [running],
        }
        spec = {"nodeName": host.name, "containers": [container], "volumes": volumes}
        return self._object("Pod", host.pod, spec, status, **metadata)

    def minio_pod(self, host: Host) -> Object:
        drives = {d.claim.partition("-")[0]: d for d in self._cluster.drives if d.host == host}
        mounts = [{"name": name, "mountPath": drive.path} for name, drive in drives.items()]
        pod = self._pod(
            host,
            self._minio | {"volumeMounts": mounts},
            [
                {"name": n, "persistentVolumeClaim": {"claimName": d.claim}}
                for n, d in drives.items()
            ],
            namespace=NAMESPACE,
            labels=_MINIO_LABELS,
            ownerReferences=_owned_by("StatefulSet", STATEFULSET),
        )
        pod["spec"] |= {"hostname": host.pod, "subdomain": f"{SERVICE}-hl"}
        return pod

    def client_pod(self) -> Object:
        owners = _owned_by("ReplicaSet", _CLIENT_REPLICASET)
        return self._pod(
            _CLIENT,
            _LOADER,
            [],
            namespace=CLIENT_NAMESPACE,
            labels=_CLIENT_LABELS,
            ownerReferences=owners,
        )

    def claim(self, drive: Drive) -> Object:
        spec = {
            "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": _STORAGE},
            "storageClassName": _CLASS,
            "volumeName": drive.volume,
        }
        status = {"phase": "Bound", "capacity": _STORAGE}
        return self._object("PersistentVolumeClaim", drive.claim, spec, status, namespace=NAMESPACE)

    def volume(self, drive: Drive) -> Object:
        spec = {
            "accessModes": ["ReadWriteOnce"],
            "capacity": _STORAGE,
            "claimRef": {"namespace": NAMESPACE, "name": drive.claim},
            "csi": {"driver": _CLASS, "fsType": "xfs", "volumeHandle": drive.volume},
            "storageClassName": _CLASS,
        }
        return self._object("PersistentVolume", drive.volume, spec, {"phase": "Bound"})

    def directpv_drive(self, drive: Drive) -> Object:
        status = {
            "status": "Ready",
            "fsuuid": drive.uuid,
            "make": "NVMe 7.68TB",
            "totalCapacity": DRIVE_BYTES,
            "allocatedCapacity": DRIVE_BYTES,
            "freeCapacity": 0,
        }
        return self._object("DirectPVDrive", drive.uuid, {}, status, labels=_directpv_labels(drive))

    def directpv_volume(self, drive: Drive) -> Object:
        status = {
            "status": "Ready",
            "fsuuid": drive.uuid,
            "dataPath": f"/var/lib/directpv/mnt/{drive.uuid}/.FSUUID.{drive.uuid}/{drive.volume}",
            "totalCapacity": DRIVE_BYTES,
            "usedCapacity": int(DRIVE_BYTES * drive.used),
        }
        joins = {"drive": drive.uuid, "pod.name": drive.host.pod, "pod.namespace": NAMESPACE}
        labels = _directpv_labels(drive, **joins)
        return self._object("DirectPVVolume", drive.volume, {}, status, labels=labels)

    def old_warning(self) -> Object:
        """Noise: one failed probe, long over, on a pod that is not the victim's."""
        cluster = self._cluster
        victim = cluster.slow.host if cluster.slow else cluster.cut_off
        host = next(host for host in cluster.hosts if host != victim)
        when = stamp(cluster.now - 52 * 60)
        return {
            "kind": "Event",
            "metadata": {"name": f"{host.pod}.18f6f3ef9bb4", "namespace": NAMESPACE},
            "involvedObject": {"kind": "Pod", "name": host.pod, "namespace": NAMESPACE},
            "type": "Warning",
            "reason": "Unhealthy",
            "message": f'Readiness probe failed: Get "http://{host.pod_ip}:9000/minio/health/ready"'
            ": context deadline exceeded",
            "source": {"component": "kubelet", "host": host.name},
            "count": 1,
            "firstTimestamp": when,
            "lastTimestamp": when,
        }


def _directpv_labels(drive: Drive, /, **more: str) -> dict[str, str]:
    labels = {"node": drive.host.name, "drive-name": drive.device, **more}
    return {f"directpv.min.io/{name}": value for name, value in labels.items()}
