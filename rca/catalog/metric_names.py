"""What a metric's name and labels say that it measures, for metrics that no signal lists."""

import re
from collections.abc import Iterable, Iterator

from rca.catalog.signals import Entry, Name, Pattern, compile_pattern

_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class NameRule(Entry):
    id: Name
    words: Pattern  # searched for in the name, which is first written as `_snake_case_`
    entity: str = ""  # the kind of entity that the series must describe; empty for any
    measures: str = ""  # a quantity, such as `latency`
    outgoing: bool = False  # it describes the calls that a workload makes
    unit: str = ""
    scale: float = 1  # what turns a value into `unit`
    failing: Pattern = ""  # `words` matches a label's name, and this the values that mean failure


def snake_case(name: str) -> str:
    """`PodCPUUsage(m)`, `pod.cpu.usage.m` and `POD_CPU_USAGE_M` are all `pod_cpu_usage_m`."""
    spaced = _WORD_BREAK.sub("_", name).replace("%", "_percent_")
    return "_".join(re.findall("[a-z0-9]+", spaced.lower()))


def rules_for(name: str, rules: Iterable[NameRule]) -> Iterator[NameRule]:
    padded = f"_{snake_case(name)}_"
    return (rule for rule in rules if compile_pattern(rule.words).search(padded))
