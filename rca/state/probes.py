"""What the loop can be asked to fetch."""

from rca.state.base import Model
from rca.state.topology import Entity


class Probe(Model):
    """A request to measure one signal on one entity."""

    signal: str
    entity: Entity
