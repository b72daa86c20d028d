"""What a reader is asked for."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from rca.catalog import Catalog, Signal
from rca.settings.sources import SourcesSettings
from rca.sources.extent import Extent, window_around
from rca.state import Window
from rca.state.raw import Scope


@dataclass(frozen=True)
class ReadRequest:
    settings: SourcesSettings
    catalog: Catalog
    scope: Scope
    extent: Extent
    on_demand: bool = False  # also fetch what would otherwise wait for a probe

    @cached_property
    def window(self) -> Window:
        return window_around(self.scope.incident.timestamp, self.settings)

    @property
    def moment(self) -> datetime:
        return min(self.scope.incident.timestamp or self.window.end, self.window.end)

    @property
    def probing(self) -> bool:
        return bool(self.scope.probes)

    @property
    def signals(self) -> list[Signal]:
        """In a first round, all that are not on demand; after it, those that the probes name."""
        signals = self.catalog.signals.values()
        if self.probing:
            named = {probe.signal for probe in self.scope.probes}
            return [signal for signal in signals if signal.id in named]
        return [signal for signal in signals if self.on_demand or not signal.on_demand]
