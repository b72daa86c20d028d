"""Run a catalog's test case through the same detection and rules as an investigation."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from rca.catalog import Catalog
from rca.catalog.cases import RuleTest
from rca.detect import detect, merge
from rca.kube.cluster import latest_time
from rca.kube.kinds import KINDS, plural_of
from rca.reason.case import Case
from rca.reason.hypotheses import generate_hypotheses
from rca.reason.matrix import build_matrix
from rca.reason.ranking import causes_among
from rca.reason.symptoms import find_symptoms
from rca.reason.validation import validate
from rca.sources.files.question import target_of
from rca.state import Detected, Entity, Hypothesis, Incident, Target
from rca.state.raw import LogLine, LogStream, Objects, Raw, Scope, Series


class Fired(NamedTuple):
    id: str  # of a signal, a failure mode or a kind of error
    entity: Entity
    text: str


def failures_of(test: RuleTest, catalog: Catalog) -> list[str]:
    """Each way in which the outcome differs from what the case expects."""
    known = catalog.signals.keys() | catalog.modes.keys() | catalog.error_kinds.keys()
    if unknown := [id_ for id_ in (*test.fires, *test.silent) if id_ not in known]:
        return [f"{id_} is no signal, failure mode or kind of error" for id_ in unknown]
    detected = _detected(test, catalog)
    case = Case(catalog, detected.evidence, detected.topology)
    hypotheses = generate_hypotheses(case, [], [])
    ranked = validate(case, hypotheses, build_matrix(case, hypotheses), find_symptoms(case), [])
    fired = list(_fired(case, ranked))

    failures = [f"{one.id} fired: {one.text}" for one in fired if one.id in test.silent]
    for id_ in test.fires:
        places = [one.entity for one in fired if one.id == id_]
        if not places:
            failures.append(f"{id_} did not fire{_hint(id_, ranked, fired, catalog)}")
        elif test.entity and not any(test.entity in (e.name, e.label, e.workload) for e in places):
            failures.append(f"{id_} fired on {places[0].label}, not on {test.entity}")
    said = [one.text for one in fired if one.id in test.fires]
    if said and not any(test.says in text for text in said):
        failures.append(f"nothing says “{test.says}”: {said[0]}")
    # A rule that could not be applied is silent too, but for the wrong reason.
    tested = tuple(f"Signal {id_} on " for id_ in (*test.fires, *test.silent))
    return failures + [line for line in detected.coverage.not_checked if line.startswith(tested)]


def _fired(case: Case, ranked: list[Hypothesis]) -> Iterator[Fired]:
    """A failure mode fires when it is a cause; one that names only a suspect, when it leads."""
    modes = case.catalog.modes
    suspects = [h for h in ranked[:1] if h.cause in modes and modes[h.cause].symptom]
    for hypothesis in causes_among(ranked) or suspects:
        yield Fired(hypothesis.cause, hypothesis.entity, hypothesis.description)
    for item in case.evidence.values():
        if item.abnormal and (entity := case.graph.entities.get(item.subject)):
            for id_ in filter(None, (item.signal, item.facts.get("error_kind"))):
                yield Fired(id_, entity, item.summary)


def _hint(id_: str, ranked: list[Hypothesis], fired: list[Fired], catalog: Catalog) -> str:
    """What came nearest, where something did."""
    kinds = sorted({one.id for one in fired} & catalog.error_kinds.keys())
    if id_ in catalog.error_kinds and kinds:
        return f": the errors were read as {', '.join(kinds)}"
    if not (raised := next((h for h in ranked if h.cause == id_), None)):
        return ""
    if cause := next((h for h in ranked if h.id == raised.effect_of), None):
        return f": it is an effect of {cause.cause}"
    return f": it is {raised.status}. {' '.join([raised.reason, *raised.missing_evidence])}"


def _detected(test: RuleTest, catalog: Catalog) -> Detected:
    objects = _objects(test)
    at = test.at or latest_time(objects) or datetime.now(UTC)
    now = at.timestamp()
    lines: list[LogLine] = []
    for log in test.logs:
        pod = log.pod or ("" if log.node else "app")
        stream = LogStream(log.namespace if pod else "", pod, log.container, log.node)
        lines += (LogLine(stream, now - log.ago - back, log.text) for back in range(log.repeats))
    series = [
        Series(
            s.metric, s.labels, [now - s.every * n for n in range(len(s.values))][::-1], s.values
        )
        for s in test.series
    ]
    raw = Raw("test", objects, series, sorted(lines, key=lambda line: line.time or 0))
    target = target_of(test.about) if test.about else Target()
    scope = Scope(incident=Incident(timestamp=at), target=target)
    return merge(catalog, detect(raw, scope, catalog, alone=True))


def _objects(test: RuleTest) -> Objects:
    namespaced = {kind.plural for kind in KINDS if kind.namespaced}
    objects: Objects = {}
    for item in test.objects:
        plural = plural_of(item["kind"], item.get("apiVersion", ""))
        namespace = item["metadata"].get("namespace", "default" if plural in namespaced else "")
        objects.setdefault(plural, {}).setdefault(namespace, []).append(item)
    return objects
