"""A signal: one named thing to look for in series, log lines, events or objects."""

from string import Formatter
from typing import Annotated, Literal, Self

import re2
from pydantic import AfterValidator, ConfigDict, Field, model_validator

from rca.catalog.expressions import Condition, Expression, reads_item
from rca.kube.kinds import GROUPS, group_of, plural_of
from rca.state import Level, Model

_ENTITIES = ("cluster", "node", "drive", "namespace", "workload", "pod", "service", "volume")


def compile_pattern(pattern: str) -> "re2._Regexp":
    """RE2 runs in linear time, so no site's pattern can hang on a long line."""
    options = re2.Options()
    options.log_errors = False
    return re2.compile(pattern, options)


def _valid_pattern(pattern: str) -> str:
    try:
        compile_pattern(pattern)
    except re2.error as error:
        raise ValueError(f"not an RE2 pattern: {error.args[0].decode()}") from None
    return pattern


Pattern = Annotated[str, AfterValidator(_valid_pattern)]
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]


class Entry(Model):
    model_config = ConfigDict(extra="forbid")


class Reading(Entry):
    """How to get one series for each entity from a metric."""

    metric: str
    rate: bool = False  # a counter: take its change per second, and that of `per`
    per: str = ""  # divide by this metric
    min_per: float = 0  # ignore moments when `per` is below this: too few to judge by
    per_floor: float = 0  # count `per` as at least this, so that no progress reads as very slow
    match: dict[str, Pattern] = {}  # each label must match in full
    exclude: dict[str, Pattern] = {}
    by: list[str] = []  # labels that keep series apart, besides the entity; they become facts
    combine: Literal["sum", "max", "min"] = "max"
    omits_zero: bool = False  # the exporter leaves the series out while it is zero
    scale: float = 1
    quantile: float | None = None  # the metric holds cumulative buckets, labelled `le`


class Test(Entry):
    """When a series is abnormal. Any one of the first seven conditions is enough."""

    above: float | None = None
    below: float | None = None
    rises: float | None = None  # to this many times its own past, or its peers
    falls: float | None = None  # to this fraction of its own past
    increases: float | None = None  # a counter grows by this much; it may first appear above zero
    vanishes: bool = False  # the series ends while its exporter still answers
    differs: bool = False  # it is not the value that most of its peers share
    floor: float = 0  # `rises` must reach this, and `falls` must start from it
    ceiling: float | None = None  # a value past this does not count: a graver signal reports it
    holds: float = 0  # seconds that it must last, unless a long past shows it to be rare
    over_peers: float = 0  # it must also be this many times the median of its peers
    chronic: bool = True  # whether it counts when it was already so at the start of the data


class EventMatch(Entry):
    reason: Pattern = ""
    message: Pattern = ""


class ObjectRule(Entry):
    """A test of every API object of one kind. Its expressions see `object`, `item` and `now`."""

    kind: str = Field(pattern=r"^[A-Z][A-Za-z0-9]*$")
    api_version: str = Field("", alias="apiVersion", pattern=r"^([a-z0-9][a-z0-9.-]*/)?v\w+$")
    each: Expression | None = None  # a list: the rule is tried on each `item` of it
    when: Condition
    healthy_when: Condition | None = None
    about: Expression | None = None  # the entity's name, where the object does not imply it
    since: Expression | None = None
    quote: Expression | None = None  # the object's own words
    facts: dict[Name, Expression] = {}
    summary: str = ""
    healthy_summary: str = ""

    @property
    def plural(self) -> str:
        return plural_of(self.kind, self.api_version)

    @property
    def always_read(self) -> bool:
        """Its kind is read whether or not a rule asks for it."""
        return self.plural in GROUPS

    def applies_to(self, api_version: str) -> bool:
        """Operators share names of kinds, such as Cluster, and only the group tells them apart."""
        return self.always_read or group_of(api_version or self.api_version) == group_of(
            self.api_version
        )

    @model_validator(mode="after")
    def _can_fire(self) -> Self:
        if self.plural == "secrets":
            raise ValueError("Secrets are never read, so no rule can test one")
        if not (self.always_read or self.api_version):
            raise ValueError(f"{self.kind} is not one of the usual kinds, so give its apiVersion")
        sources = self.when, self.healthy_when, self.about, self.since, self.quote
        outside_each = [self.each] if self.each else [*sources, *self.facts.values()]
        if any(source and "item" in source and reads_item(source) for source in outside_each):
            raise ValueError("item has a value only with `each`")
        known = {"kind", "name", "namespace", "entity", "title", *self.facts}
        for _, name, form, conversion in Formatter().parse(self.summary + self.healthy_summary):
            if name is not None and (name not in known or form or conversion):
                raise ValueError(f"a summary may hold only {{{'}, {'.join(sorted(known))}}}")
        return self


class Signal(Entry):
    """One with no `metrics`, `logs`, `events` or `objects` is emitted by code in `rca.detect`."""

    id: Name
    title: str  # what is seen when it is abnormal: an observation, never a cause
    healthy: str = ""  # what is seen when it is not
    category: str
    entity: str  # the kind of entity that it attaches to
    severity: Level = "MEDIUM"
    lag: float = 0  # seconds by which it may trail the fault
    unit: str = ""
    user_facing: bool = False  # it measures what the service's users feel
    quotes_error: bool = False  # its event's message is an error, which a cause's sentence quotes
    on_demand: bool = False  # live, only a probe fetches it
    how: str = ""  # the command with which a person fetches it
    metrics: list[Reading] = []
    test: Test = Test()
    # Named groups become facts. `host`, `drive`, `device` and `service` also name the entity that
    # the line is about, when that is not the one that wrote it.
    logs: list[Pattern] = []
    events: list[EventMatch] = []
    objects: list[ObjectRule] = []
    lasts: float = 600  # seconds for which a line or event still counts after it was last seen
    cleared_by: list[Pattern] = []  # a later line from the same writer says that it is over
    # A host that is cut off logs that its peers are unreachable. When the writer of such a line has
    # lost more links than the `host` that it names, this signal is put on the writer instead.
    mirror: str = ""

    @model_validator(mode="after")
    def _has_a_place(self) -> Self:
        if self.objects and self.entity not in _ENTITIES:
            raise ValueError(f"{self.id}: entity must be one of {', '.join(_ENTITIES)}")
        return self

    @property
    def has_source(self) -> bool:
        """Its own fields say where it comes from."""
        judged = self.metrics and self.test != Test()
        return bool(judged or self.logs or self.events or self.objects)

    @property
    def absence(self) -> str:
        return self.healthy or f"No sign of “{self.title}”"
