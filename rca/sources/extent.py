"""How far, and over what time, the live sources are read."""

from datetime import UTC, datetime, timedelta

from rca.errors import InputError
from rca.settings.sources import SourcesSettings
from rca.state import Environment, Model, Probe, Target, Window


class Extent(Model):
    """What the target leads to. The scope walk widens it; without a walk it is the target alone."""

    namespaces: list[str] = []
    hosts: list[str] = []  # every name and address of the machines, the target's own first
    pods: list[str] = []  # those that matter most, for when a namespace is too large to read whole
    walked: bool = False  # so `hosts` includes the peers of the target, and `pods` exist
    cut: list[str] = []  # what the walk left out
    platform: Environment = Environment()  # what the walk saw the cluster to run

    @classmethod
    def of(cls, target: Target) -> "Extent":
        return cls().including([target.namespace], [target.node, target.ip], [target.pod])

    def including(self, namespaces: list[str], hosts: list[str], pods: list[str]) -> "Extent":
        return Extent(
            namespaces=distinct(self.namespaces + namespaces),
            hosts=distinct(self.hosts + hosts),
            pods=distinct(self.pods + pods),
            walked=self.walked,
        )

    def filling(self, stated: Environment) -> Environment:
        """The stated environment, with its blanks filled from what the walk saw."""
        return stated.model_copy(
            update={f: v for f, v in self.platform if v and not getattr(stated, f)}
        )

    def probing(self, probes: list[Probe]) -> "Extent":
        """The same, with the entities that the probes ask about."""
        entities = [probe.entity for probe in probes]
        return self.including(
            [e.name if e.kind == "namespace" else e.namespace for e in entities],
            [e.name if e.kind == "node" else e.node for e in entities],
            [e.name for e in entities if e.kind == "pod"],
        )


def distinct(names: list[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if name]


def window_around(moment: datetime | None, settings: SourcesSettings) -> Window:
    """The baseline before the incident, and what has passed of the time after it."""
    now = datetime.now(UTC)
    # An alert's clock may be a little ahead of ours.
    if moment and moment > now + timedelta(minutes=5):
        raise InputError(f"the incident's time, {moment.isoformat()}, is in the future")
    moment = min(moment or now, now)
    return Window(
        start=moment - timedelta(minutes=settings.minutes_before),
        end=min(moment + timedelta(minutes=settings.minutes_after), now),
    )
