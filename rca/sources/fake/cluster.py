"""The fake cluster, and the fault in it: four hosts, one erasure set of sixteen drives."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from random import Random
from typing import NamedTuple
from uuid import UUID

from rca.state import Target

HOSTS = tuple(f"kr01-aistor-dn{n:02d}" for n in range(1, 5))
DRIVES_PER_HOST = 4
DRIVE_BYTES = 7_680_000_000_000
PARITY = 4
NAMESPACE, SERVICE, STATEFULSET = "storage", "minio-aistor", "minio-aistor-pool-0"
CLIENT_NAMESPACE, CLIENT, CLIENT_POD = "analytics", "etl-loader", "etl-loader-6c9f7d8b54-x2k7q"
CLIENT_HOST = "kr01-worker-01"


class Host(NamedTuple):
    name: str
    ip: str
    pod: str
    pod_ip: str

    @property
    def server(self) -> str:
        """The name by which MinIO knows it."""
        return f"{self.pod}.{SERVICE}-hl.{NAMESPACE}.svc.cluster.local:9000"


class Drive(NamedTuple):
    host: Host
    path: str  # in the pod
    device: str
    uuid: str
    claim: str
    volume: str
    used: float  # as a fraction


@dataclass(frozen=True)
class FakeCluster:
    hosts: list[Host]
    drives: list[Drive]
    now: float  # when the alert fired, and the data ends
    onset: float  # when the fault began
    slow: Drive | None
    cut_off: Host | None


def build_cluster(
    scenario: str, random: Random, now: float, target: Target, names: Sequence[str] = HOSTS
) -> FakeCluster:
    """The victim is the host and drive that `target` names, and else the seed's choice."""
    names = list(names)
    paths = [f"/data/nvme{n + 1:02d}" for n in range(DRIVES_PER_HOST)]
    pods = [f"{STATEFULSET}-{n}" for n in range(len(names))]
    host, slot = random.randrange(len(names)), random.randrange(len(paths))
    host = _place(names, target.node, pods.index(target.pod) if target.pod in pods else host)
    slot = _place(paths, target.drive if target.drive.startswith("/") else "", slot)
    hosts = [
        Host(name, f"10.20.0.{11 + n}", pod, f"10.244.{n + 1}.{random.randrange(10, 250)}")
        for n, (name, pod) in enumerate(zip(names, pods, strict=True))
    ]
    drives = [
        Drive(
            owner,
            path,
            device=f"nvme{n + 1}n1",
            uuid=uuid(random),
            claim=f"data{n}-{owner.pod}",
            volume=f"pvc-{uuid(random)}",
            used=random.uniform(0.57, 0.61),
        )
        for owner in hosts
        for n, path in enumerate(paths)
    ]
    return FakeCluster(
        hosts,
        drives,
        now,
        onset=now - random.randrange(330, 420),
        slow=drives[host * len(paths) + slot] if scenario == "slow_drive" else None,
        cut_off=hosts[host] if scenario == "network_partition" else None,
    )


def _place(names: list[str], wanted: str, default: int) -> int:
    """Where `wanted` is among the names. If it is not, it replaces the one at `default`."""
    if wanted in names:
        return names.index(wanted)
    names[default] = wanted or names[default]
    return default


def uuid(random: Random) -> str:
    return str(UUID(int=random.getrandbits(128), version=4))


def stamp(time: float, form: str = "%Y-%m-%dT%H:%M:%SZ") -> str:
    return datetime.fromtimestamp(time, UTC).strftime(form)
