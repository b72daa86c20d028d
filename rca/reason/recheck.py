"""Whether a run's symptoms are gone, better, the same or worse. Missing data is never recovery."""

from statistics import median

from rca.detect.signs import sign_of
from rca.kube.graph import Graph
from rca.state import State
from rca.state.recheck import (
    Measured,
    Outcome,
    Recheck,
    RecheckRequest,
    Sign,
    SymptomCheck,
    Watched,
)
from rca.units import counted, quantity

MOST_SYMPTOMS, MOST_SIGNS = 20, 12  # every look repeats them in the workflow's history
# As shares of how far from usual it was: what is left of a symptom that is gone, better or worse.
GONE, BETTER, WORSE = 0.2, 0.6, 1.5
# An error has stopped once it has missed this many of its usual turns, and at least this long.
MISSED_TURNS, LEAST_QUIET = 5, 10

_WORST_FIRST: tuple[Outcome, ...] = ("worse", "same", "better", "unknown", "gone")
Compared = tuple[Outcome, str, str]  # with before and after, in words


def request_for(state: State, watch: float = 0, hold: float = 0) -> RecheckRequest:
    """Its symptoms, leaving out what no source can measure: an alert, or what a person wrote."""
    graph = Graph(state.topology)
    signs = {
        item.id: sign_of(item, graph, serious=True)
        for item in state.evidence
        if item.abnormal and not (item.given or item.change)
    }
    watched = [
        Watched(id=symptom.id, description=symptom.description, signs=own[:MOST_SIGNS])
        for symptom in state.symptoms
        if symptom.severity != "LOW"
        and (own := [signs[id_] for id_ in symptom.evidence_ids if id_ in signs])
    ]
    return RecheckRequest(
        incident=state.incident,
        environment=state.environment,
        target=state.target,
        symptoms=watched[:MOST_SYMPTOMS],
        known=sorted({_identity(sign) for sign in signs.values()}),
        watch=watch,
        hold=min(hold, watch),
    )


def compare(request: RecheckRequest, measured: Measured) -> Recheck:
    checks = [_check(symptom, measured) for symptom in request.symptoms]
    # A fix that turns one failure into another has fixed nothing.
    fresh = {
        _identity(sign): sign
        for sign in measured.signs
        if sign.serious and _goes_on(sign, measured) and _identity(sign) not in request.known
    }
    checks += (
        SymptomCheck(description=sign.summary, outcome="new", before="not seen", after="seen")
        for sign in list(fresh.values())[:MOST_SIGNS]
    )
    outcomes = {check.outcome for check in checks}
    result = Recheck(time=measured.time, verdict="recovered", symptoms=checks)
    if outcomes - {"gone", "unknown"}:
        result.verdict = "still_failing"
    elif outcomes != {"gone"}:
        gaps = (f"{source}: {why}" for source, why in measured.gaps.items())
        result.verdict, result.detail = "unknown", "; ".join(gaps)
    return result


def _identity(sign: Sign) -> str:
    return f"{sign.signal or sign.name} {sign.owner}"


def _check(symptom: Watched, measured: Measured) -> SymptomCheck:
    groups: dict[tuple[str, str], list[Sign]] = {}
    for sign in symptom.signs:
        groups.setdefault((sign.type, _identity(sign)), []).append(sign)
    results = [_compared(signs, measured) for signs in groups.values()]
    outcome, before, after = min(results, key=lambda result: _WORST_FIRST.index(result[0]))
    if outcome == "same" and any(result[0] == "gone" for result in results):
        outcome = "better"
    return SymptomCheck(
        symptom_id=symptom.id,
        description=symptom.description,
        outcome=outcome,
        before=before,
        after=after,
    )


def _compared(then: list[Sign], measured: Measured) -> Compared:
    first = then[0]
    now = [s for s in measured.signs if s.type == first.type and _identity(s) == _identity(first)]
    if first.type == "log":
        outcome, before, after = _lines(then, now, measured)
    elif first.type == "metric" and first.value is not None:
        outcome, before, after = _levels(then, now)
    else:
        outcome, before, after = _findings(then, now)
    if outcome == "gone":
        if first.source in measured.gaps:
            return "unknown", before, "its source did not answer in full"
        if first.namespace not in measured.read[first.type]:
            return "unknown", before, "nothing that was read could show it"
        if first.owner in measured.idle:
            return "unknown", before, "it has no ready pod to show it"
    return outcome, before, after


def _findings(then: list[Sign], now: list[Sign]) -> Compared:
    was, left = {sign.subject for sign in then}, {sign.subject for sign in now if sign.present}
    noun = then[0].subject.partition("/")[0] or "object"
    before = f"on {counted(len(was), noun)}"
    if not left:
        return "gone", before, "on none"
    # Past the limit, the earlier count is only a floor.
    grew = len(left) > len(was) and len(then) < MOST_SIGNS
    outcome: Outcome = "worse" if grew else "better" if len(left) < len(was) else "same"
    return outcome, before, f"on {counted(len(left), noun)}"


def _lines(then: list[Sign], now: list[Sign], measured: Measured) -> Compared:
    rate = sum(sign.value or 0 for sign in then)
    before = _rate(rate)
    if going := [sign for sign in now if _goes_on(sign, measured, rate)]:
        current = sum(sign.value or 0 for sign in going)
        return (_trend(current / rate) if rate and current else "same"), before, _rate(current)
    last = max(filter(None, (sign.last_seen for sign in now)), default=None)
    quiet = (measured.time - last).total_seconds() if last else 0
    return "gone", before, f"none for {quantity(round(quiet), 's')}" if quiet else "none"


def _goes_on(sign: Sign, measured: Measured, former_rate: float = 0) -> bool:
    """A line that recurs goes on until it has missed several turns, at its slowest known pace."""
    rates = [rate for rate in (sign.value, former_rate) if rate]
    if sign.type != "log" or not (rates and sign.last_seen):
        return sign.present
    quiet = (measured.time - sign.last_seen).total_seconds()
    return quiet < max(LEAST_QUIET, MISSED_TURNS * 60 / min(rates))


def _levels(then: list[Sign], now: list[Sign]) -> Compared:
    """Against the run's own baseline: today's window may hold nothing but the outage."""
    first = then[0]
    was = median(sign.value or 0 for sign in then if sign.name == first.name)
    before = quantity(was, first.unit)
    same = [sign for sign in now if sign.name == first.name] or now
    if not (read := [sign for sign in same if sign.value is not None]):
        return "unknown", before, "the series has no sample now"
    usual = first.usual
    if usual is None or usual == was:  # it was over a fixed limit, which detection applies again
        worst = max(read, key=lambda sign: sign.present)
        return "same" if worst.present else "gone", before, quantity(worst.value or 0, first.unit)
    left, worst = max(
        ((((s.value or 0) - usual) / (was - usual), s) for s in read), key=lambda p: p[0]
    )
    outcome = "gone" if left <= GONE and not worst.present else _trend(left)
    return outcome, before, quantity(worst.value or 0, first.unit)


def _trend(share: float) -> Outcome:
    return "better" if share <= BETTER else "worse" if share >= WORSE else "same"


def _rate(per_minute: float) -> str:
    if not per_minute:
        return "logged"
    number = quantity(per_minute)
    return "1 line a minute" if number == "1" else f"{number} lines a minute"
