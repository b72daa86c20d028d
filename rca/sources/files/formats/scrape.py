"""One scrape of `/metrics`, in Prometheus's text format or OpenMetrics."""

import re
from collections import defaultdict
from functools import partial
from itertools import chain

from rca.sources.files.content import Content
from rca.sources.files.gathered import Format, Gathered, Setting
from rca.sources.files.snapshot_metrics import finite_samples
from rca.state.raw import Series

_SAMPLE = re.compile(
    r"([a-zA-Z_:][\w:]*)(?:\{(.*?)\})?[ \t]+([-+]?(?:[\d.]+(?:[eE][-+]?\d+)?|Inf|NaN))"
    r"(?:[ \t]+(\d+(?:\.\d+)?))?(?: # .*)?\s*"
)
_LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')
_ESCAPE = re.compile(r"\\(.)")

_Samples = dict[tuple[str, str], list[tuple[float | None, float]]]  # by name and labels


def recognises(content: Content) -> bool:
    lines = content.first_lines[:20]
    if any(line.startswith(("# HELP ", "# TYPE ")) for line in lines[:3]):
        return True
    return (
        content.is_near_the_top
        and bool(lines)
        and all("_" in line and _SAMPLE.fullmatch(line) for line in lines[:-1] or lines)
    )


def read(content: Content, gathered: Gathered) -> None:
    samples: _Samples = defaultdict(list)
    broken = 0
    for line in chain.from_iterable(content.lines()):
        if line.strip() and not line.startswith("#"):
            try:
                name, labels, value, time = _SAMPLE.fullmatch(line).groups()  # type: ignore[union-attr]
                samples[name, labels or ""].append((_seconds(time) if time else None, float(value)))
            except (AttributeError, ValueError):
                broken += 1
    if broken:
        gathered.gaps.append(f"{content.path.name} has lines that are not samples: {broken}")
    gathered.later.append(partial(_add, samples, content, gathered))


def _seconds(time: str) -> float:
    """Prometheus's format gives milliseconds, and OpenMetrics seconds."""
    seconds = float(time) / (1000 if float(time) > 1e10 else 1)
    if seconds >= 1e10:
        raise ValueError("not a time")
    return seconds


def _add(samples: _Samples, content: Content, gathered: Gathered, setting: Setting) -> None:
    """Prometheus would add the labels that say whose metrics they are."""
    writer = setting.writers.of_file(content.path)
    uname = next((labels for name, labels in samples if name == "node_uname_info"), "")
    node = writer.node or labels_in(uname).get("nodename") or setting.writers.host_of(content.path)
    known = {"namespace": writer.namespace, "pod": writer.pod, "node": node}
    target = {label: value for label, value in known.items() if value}
    target["instance"] = writer.pod or node or content.path.stem
    clock = next((s[-1][1] for (name, _), s in samples.items() if name == "node_time_seconds"), 0)
    now = clock if 1e9 < clock < 1e10 else setting.stated or setting.saved
    for (name, stated), points in samples.items():
        times, values = finite_samples([(time or now, value) for time, value in points])
        labels = labels_in(stated)
        # An exporter of objects, such as kube-state-metrics, speaks of other pods than its own.
        own = {"instance": target["instance"]} if labels.keys() & known.keys() else target
        if times:
            gathered.raw.series.append(Series(name, own | labels, times, values, content.origin))


def labels_in(text: str) -> dict[str, str]:
    labels = dict(_LABEL.findall(text))
    if "\\" in text:
        return {k: _ESCAPE.sub(lambda m: m[1].replace("n", "\n"), v) for k, v in labels.items()}
    return labels


FORMAT = Format("a scrape of /metrics", recognises, read)
