"""What a live source is. To add one, subclass `LiveSource` and list it in `registry.py`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from rca.catalog import Catalog
    from rca.settings.sources import SourcesSettings
    from rca.sources.attempt import Attempt
    from rca.sources.request import ReadRequest
    from rca.state.raw import Raw

# One line of `rca doctor`: it returns what it found, or raises a `SourceError` with what to fix.
Check = Callable[[], str]


class Flag(NamedTuple):
    """A command-line flag for one of a source's settings."""

    option: str
    setting: str  # in the source's own section, such as `url`
    metavar: str
    help: str
    names_a_server: bool = True  # giving it makes the investigation a live one


class LiveSource(ABC):
    """The workflow, the worker, the flags, `rca doctor` and `rca snapshot` all work from this.

    Every command imports every source to list its flags. So a subclass imports its client, and
    anything else that is slow to load, inside its methods.
    """

    name: str  # in `coverage`, and of its section in the `sources` settings
    title: str  # for people
    flags: tuple[Flag, ...] = ()
    without_it = ""  # listed as not checked when it is not configured; "" if it is a mere extra
    # Another source's name. This one is then read only if that one gives no log line.
    stands_in_for = ""

    @property
    def activity(self) -> str:
        """Workflow histories hold this name, so it may never change."""
        return f"read_{self.name.replace(' ', '_')}"

    def configured(self, settings: SourcesSettings) -> bool:
        return self.name in settings.configured

    @abstractmethod
    def read(self, request: ReadRequest, attempt: Attempt) -> Raw:
        """Fetch, noting on `attempt` what was missed. Raise `SourceError` if there is nothing."""

    def checks(self, settings: SourcesSettings, catalog: Catalog) -> dict[str, Check]:
        """By title. `rca doctor` runs them in order, up to the first that fails."""
        return {}
