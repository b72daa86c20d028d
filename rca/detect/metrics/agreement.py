"""Among hundreds of series one always jumps, so a jump must be rare or be borne out by another."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import inf, log
from typing import NamedTuple

from rca.detect.metrics import chance
from rca.detect.metrics.series import Judged
from rca.kube.graph import Graph


class Candidate(NamedTuple):
    judged: Judged
    chance: float = 0  # that noise alone gave its episode; 0 where no such doubt arises

    @property
    def key(self) -> str:
        return self.judged.curve.entity.key

    @property
    def lasts(self) -> bool:
        return len(self.judged.episode) > 1


def with_chances(found: list[Judged]) -> list[Candidate]:
    """Hold the episodes of one metric's curves against each curve's spread before them."""
    if not any(map(_has_past, found)):
        return [Candidate(judged) for judged in found]
    logs = [_logs(judged) for judged in found]
    typical = chance.typical_spread(logs)
    candidates = []
    for judged, own in zip(found, logs, strict=True):
        if _has_past(judged):
            times, start, stop = judged.curve.times, judged.episode.start, judged.episode.stop
            before = chance.Stretch(own[:start], times[start - 1] - times[0])
            during = chance.Stretch(own[start:stop], times[stop - 1] - times[start])
            candidates.append(Candidate(judged, chance.of_shift(before, during, typical)))
        else:
            candidates.append(Candidate(judged))
    return candidates


def _has_past(judged: Judged) -> bool:
    return judged.judgement.shape in ("high", "low") and judged.episode.start > 0


def _logs(judged: Judged) -> list[float]:
    values, test = judged.curve.values, judged.signal.test
    if test.below is not None:  # a share that succeeds, whose spread is that of the failing share
        whole = 100 if test.below > 1 else 1
        return [log(max(whole - value, 0) + (whole - test.below) / 10) for value in values]
    # Zero has no logarithm, so a value counts as no less than a tenth of what would matter.
    least = (test.floor or max(map(abs, values)) / 100) / 10 or 1
    return [log(max(abs(value), least)) for value in values]


def sifted(candidates: list[Candidate], graph: Graph, allowed: float) -> list[Judged]:
    """Each curve again, no longer abnormal where its episode may well be noise.

    `allowed` is the chance of a false alarm in all the curves of one signal and namespace.
    """
    looked = Counter(scope for one in candidates for scope in _scopes(one))
    moved: defaultdict[str, list[Candidate]] = defaultdict(list)
    for one in candidates:
        if one.judged.judgement.shape != "steady" and one.chance < allowed and one.lasts:
            moved[one.key].append(one)

    def stands_out(one: Candidate) -> bool:
        if not one.chance:
            return True
        own, among_all = (looked[scope] for scope in _scopes(one))
        if not one.lasts:
            # One slow request shows in all its callers at once, so here agreement proves nothing.
            samples = len(one.judged.curve.times)
            is_latest = one.judged.episode.stop == samples
            return is_latest and one.chance * among_all * samples < allowed
        # The entrance is where users feel trouble, so it was not picked out of a crowd.
        entrance = graph.targets(one.key, "calls") and not graph.sources(one.key, "calls")
        if one.chance * (1 if one.judged.large else own if entrance else among_all) < allowed:
            return True
        other = min((other.chance for other in _agreeing(one, moved, graph)), default=1)
        together = chance.of_both(one.chance, other) if other else 0
        return one.chance < allowed and together * among_all < allowed

    def doubted(one: Candidate) -> Judged:
        """A change that would count if it were the only series is no symptom, but not normal."""
        judged, own = one.judged, looked[_scopes(one)[0]]
        if one.lasts and one.chance * own < allowed and judged.judgement.standing == "abnormal":
            return judged._replace(judgement=judged.judgement._replace(standing="context"))
        return judged.as_normal()

    return [one.judged if stands_out(one) else doubted(one) for one in candidates]


def _scopes(one: Candidate) -> tuple[tuple[str, str], tuple[str, str]]:
    signal = one.judged.signal.id
    return (signal, one.key), (signal, one.judged.curve.entity.namespace)


def _agreeing(
    one: Candidate, moved: dict[str, list[Candidate]], graph: Graph
) -> Iterator[Candidate]:
    """At the same time: another symptom on the entity, or the same one a call away."""
    signal, own = one.judged.signal.id, one.judged.judgement
    for key in (one.key, *graph.targets(one.key, "calls"), *graph.sources(one.key, "calls")):
        for other in moved.get(key, ()):
            theirs = other.judged.judgement
            began = max(own.onset or -inf, theirs.onset or -inf)
            if (
                other.judged.signal.severity != "LOW"
                and (other.judged.signal.id != signal) == (key == one.key)
                and began <= min(own.end or inf, theirs.end or inf)
            ):
                yield other
