"""What one item of evidence says, in the words that every prompt uses for it."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from rca.llm.text import clip
from rca.state import Evidence, SeriesSummary
from rca.text.stack_traces import without_frames

_TRACE_POINTS = 6
# Detection has already shortened a line, with care for its cause. This limit is only a backstop.
_LONGEST = 2600


def observation(item: Evidence) -> str:
    return clip(_reading(item) if item.type == "metric" else _message(item), _LONGEST)


def folded(items: Iterable[Evidence]) -> list[Evidence]:
    """An incident file may give each sample of a series, and each repeat of a line, as an item."""
    groups: defaultdict[tuple[str, ...], list[Evidence]] = defaultdict(list)
    for item in sorted(items, key=seconds):
        alike = (item.entity, item.name) if item.type == "metric" else (item.raw, item.standing)
        is_sample = item.type != "metric" or isinstance(item.value, float)
        key = (item.type, item.subject, item.name, *alike, "" if is_sample else item.id)
        groups[key].append(item)
    kept = []
    for group in groups.values():
        first, last = group[0], group[-1]
        if len(group) == 1 or not (first.raw or first.type == "metric"):
            kept += group
        elif first.type != "metric":
            repeats = {"count": sum(i.count for i in group), "last_seen": last.timestamp}
            kept.append(first.model_copy(update=repeats))
        elif judged := [item for item in group if item.series or item.signal]:
            kept += judged
        else:
            series = SeriesSummary(trace=[(seconds(i), float(i.value or 0)) for i in group])
            kept.append(last.model_copy(update={"series": series, "timestamp": first.timestamp}))
    return kept


def seconds(item: Evidence) -> float:
    return item.timestamp.timestamp() if item.timestamp else 0


def _message(item: Evidence) -> str:
    """The words themselves: a rule's summary of a line leaves out what the rule does not know."""
    if item.change:
        return item.change.summary or item.summary
    text = without_frames(item.raw) or item.summary or str(item.value or "")
    error = item.facts.get("error", "").strip("…")
    if text.endswith("…") and error[-40:] not in text:  # the line was cut before its cause
        text += f" {error}"
    if item.type == "event" and item.signal and item.origin and item.summary not in text:
        return item.summary if text in item.summary else f"{item.summary.rstrip('.')}: {text}"
    # The name that detection gives a line is its template or its signal, and says nothing more.
    named = item.name not in (item.signal, "") and item.name not in text
    return f"{item.name}: {text}" if named and (item.type == "event" or not item.origin) else text


def _reading(item: Evidence) -> str:
    if item.signal:  # a person's own name for a series may say more than the signal's title
        return item.summary if item.origin else f"{item.name}: {item.summary}"
    if not (item.series and item.series.trace):
        value = _figure(item.value) if isinstance(item.value, float) else item.value or ""
        return f"{item.name}: {value} {item.unit} {item.raw}"
    values = [value for _, value in item.series.trace]
    last = len(values) - 1
    picks = {round(n * last / (_TRACE_POINTS - 2)) for n in range(_TRACE_POINTS - 1)}
    picks.add(max(range(last + 1), key=lambda n: abs(values[n] - values[0])))
    figures = [figure for figure, _ in groupby(_figure(values[n]) for n in sorted(picks))]
    course = " -> ".join(figures) if len(figures) > 1 or not last else f"steady at {figures[0]}"
    peers = item.series.peer_median
    compared = "" if peers is None else f"(peers {_figure(peers)})"
    return " ".join(filter(None, (f"{item.name}:", course, item.unit, compared)))


def _figure(value: float) -> str:
    return f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}"
