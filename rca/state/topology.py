"""The entities that evidence attaches to, and how they depend on each other."""

from typing import Literal, NamedTuple

from rca.state.base import Model


def kind_of(key: str) -> str:
    """The kind of the entity that has this key."""
    return key.partition("/")[0]


class Entity(Model):
    """A thing that can be blamed.

    The usual kinds are `cluster`, `node`, `drive`, `namespace`, `workload`, `pod`, `service` and
    `volume`. `node` and `workload` say what holds it, so those links need no edge.
    """

    kind: str
    name: str
    namespace: str = ""
    node: str = ""
    workload: str = ""
    device: str = ""
    mount: str = ""  # where a drive is mounted on its host
    drive_id: str = ""  # DirectPV's, which unlike `device` survives a reboot
    image: str = ""  # of a workload's first container, without its registry and tag
    ports: list[int] = []  # that a workload declares
    outside_ports: list[int] = []  # that a workload's settings name on hosts outside the cluster
    program: str = ""  # what a workload runs, if the catalog knows it: `postgresql`, `minio`

    @property
    def key(self) -> str:
        place = self.node if self.kind == "drive" else self.namespace
        return f"{self.kind}/{place}/{self.name}"

    @property
    def label(self) -> str:
        """The name as an engineer would say it."""
        if self.kind == "drive" and self.node:
            return f"{self.name} on {self.node}"
        return f"{self.namespace}/{self.name}" if self.namespace else self.name


CLUSTER = Entity(kind="cluster", name="cluster")


class Edge(NamedTuple):
    """`source` depends on `target`; both are entity keys.

    `calls`: workload to workload. `selects`: service to workload. `mounts`: pod to volume or
    drive, and volume to drive.
    """

    source: str
    relation: Literal["calls", "selects", "mounts"]
    target: str


class Sighting(Model):
    description: str
    evidence_ids: list[str]


class Topology(Model):
    entities: list[Entity] = []
    edges: list[Edge] = []
    # Other names of an entity (address, host name, `pod:/mount/path`, `node:device`) to its key.
    aliases: dict[str, str] = {}

    # The keys of what was asked about. With none, or no API objects to say what it depends on,
    # everything bears on the incident and `path` is empty.
    target: list[str] = []
    complaints: list[str] = []  # ids of what the alert is about, such as `latency`
    path: dict[str, str] = {}  # for each entity reached from the target, the one before it
    elsewhere: list[Sighting] = []  # trouble off that path
    # For each signal, and `*` for all: how many entities of each kind show it, before any cap.
    struck: dict[str, dict[str, int]] = {}
