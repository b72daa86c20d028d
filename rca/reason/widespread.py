"""One failure mode on many entities at once is one fault, however few of them were weighed."""

from collections import Counter, defaultdict

from rca.reason.case import Case
from rca.reason.effects import onset
from rca.reason.hypotheses import MOST_OF_ONE_MODE
from rca.reason.sentence import LONGEST
from rca.state import Evidence, Hypothesis, MatrixRow
from rca.text.lines import clipped
from rca.units import counted

MANY = 3  # two may be a coincidence


def joined(case: Case, causes: list[Hypothesis], rows: dict[str, MatrixRow]) -> list[Hypothesis]:
    """The causes, in their order. The first of a kind speaks for those that began with it."""
    required = {cause.id: case.items(rows[cause.id].required) for cause in causes}
    by_mode: defaultdict[str, list[Hypothesis]] = defaultdict(list)
    for cause in causes:
        if cause.cause in case.catalog.modes:
            by_mode[cause.cause].append(cause)
    for first, *others in by_mode.values():
        alike = [h for h in others if _together(case, required[first.id], required[h.id])]
        if len(alike) + 1 >= MANY:
            extent = _extent(case, [first, *alike], required[first.id])
            if not first.description.startswith(extent):  # a later round judges it again
                said = f"{extent} have the same fault. One of them: {first.description}"
                first.description = clipped(said, LONGEST)
            for other in alike:
                other.effect_of = first.id
                other.reason = f"Not a cause of its own: it is part of the fault in {first.id}."
    return [cause for cause in causes if not cause.effect_of]


def _together(case: Case, ones: list[Evidence], others: list[Evidence]) -> bool:
    one, other = onset(ones), onset(others)
    slack = 2 * case.catalog.thresholds["clock_error"] + max((i.lag for i in ones), default=0)
    return bool(one and other and abs((one - other).total_seconds()) <= slack)


def _extent(case: Case, alike: list[Hypothesis], required: list[Evidence]) -> str:
    """Only some of the entities get a hypothesis. Where the rest show the same, they count too."""
    kind, signal = alike[0].entity.kind, required[0].signal
    nodes = {h.entity.node for h in alike if h.entity.node}
    counts = Counter({"node": len(nodes), kind: len(alike)})
    if len(alike) >= MOST_OF_ONE_MODE:
        counts |= Counter(case.struck.get(signal, {}))
    if kind == "drive" and nodes:
        return f"{counted(counts[kind], kind)} on {counted(counts['node'], 'node')}"
    return counted(counts[kind], kind)
