"""What a scan finds: each separate fault, and what is about to break."""

from typing import Literal

from pydantic import AwareDatetime, Field

from rca.state.base import Level, Model
from rca.state.coverage import Coverage
from rca.state.state import State
from rca.state.topology import Entity

# How a fault bears on users, worst first.
Harm = Literal["serving", "platform", "background"]


class Fault(Model):
    id: str = ""
    description: str
    cause: str  # a failure mode's id or `other`; empty if the cause is not known
    entity: Entity
    confidence: Level
    harm: Harm
    reach: list[str]  # the workloads, nodes and drives that are in trouble because of it
    since: AwareDatetime | None = None  # its first sign
    recovered_at: AwareDatetime | None = None
    evidence: list[str] = []  # a sentence for each of the chief items
    command: str = ""  # the first thing to check; it only reads
    state: State = Field(exclude=True)  # the whole reasoning, for its own report


class Risk(Model):
    """Something that still works, but not for long."""

    description: str
    kind: str  # space, inodes, erasure_set, bpf_map, wear or quota
    entity: Entity
    due: AwareDatetime | None = None  # when it runs out at the present rate
    origin: str = ""  # the query, file or object that shows it


class Scan(Model):
    id: str
    time: AwareDatetime  # the moment that was judged
    namespaces: list[str]  # all that were scanned
    faults: list[Fault] = []
    risks: list[Risk] = []
    coverage: Coverage = Coverage()

    @property
    def is_complete(self) -> bool:
        """Only then does an empty list of faults mean that nothing is wrong."""
        return self.coverage.on_target and not self.coverage.gaps
