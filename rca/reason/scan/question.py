"""One question of a scan, answered by the rules of an investigation with no workflow."""

from collections import defaultdict
from collections.abc import Collection
from copy import copy
from datetime import UTC, datetime

from rca.catalog import Catalog
from rca.detect.reduce import Observed, condense, merge
from rca.reason.actions import Findings, plan_actions
from rca.reason.case import Case
from rca.reason.chain import build_chain
from rca.reason.changes import judge_changes
from rca.reason.conclusion import conclude, recovery
from rca.reason.confidence import judge_confidence
from rca.reason.hypotheses import generate_hypotheses
from rca.reason.impact import assess_impact
from rca.reason.matrix import build_matrix
from rca.reason.ranking import causes_among
from rca.reason.symptoms import find_symptoms
from rca.reason.timeline import build_timeline
from rca.reason.validation import validate
from rca.settings import Settings
from rca.state import Entity, Evidence, Incident, Options, State, Target


class Inquiry:
    def __init__(
        self, seen: Observed, secrets: Collection[str], catalog: Catalog, settings: Settings
    ) -> None:
        self._seen, self._catalog, self._settings = seen, catalog, settings
        self._secrets = secrets
        self._abnormal = [item for item in seen.items if item.abnormal]
        self._others: defaultdict[str, list[Evidence]] = defaultdict(list)
        for item in seen.items:
            if not item.abnormal:
                entity = seen.graph.entities.get(item.subject)
                self._others[entity.namespace if entity else ""].append(item)

    def about(self, entities: list[Entity]) -> State:
        graph = copy(self._seen.graph)
        graph.target = {entity.key: None for entity in entities if entity.kind != "cluster"}
        # The walk marks the items, so each question has its own.
        items = [item.model_copy() for item in self._near(entities)]
        coverage = self._seen.coverage.model_copy(deep=True)
        aimed = self._seen._replace(items=items, graph=graph, coverage=coverage)
        found = merge(self._catalog, condense(aimed, self._secrets, self._catalog))
        settings, now = self._settings, datetime.now(UTC)
        state = State(
            incident=Incident(timestamp=datetime.fromtimestamp(aimed.now, UTC), source="scan"),
            target=_target(entities[0]),
            options=Options(language=settings.language, timezone=settings.timezone),
            **dict(found),
        )
        self._reason(state)
        progress = state.workflow
        progress.status, progress.iteration = "completed", 1
        progress.started_at, progress.completed_at = now, datetime.now(UTC)
        return state

    def _near(self, entities: list[Entity]) -> list[Evidence]:
        """All trouble, but healthy readings only from the namespaces that their calls lead to."""
        graph = self._seen.graph
        reached = {entity.key for entity in entities}
        pending = [key for own in reached for key in (own, *graph.workloads(own))]
        while pending:
            new = set(graph.targets(pending.pop(), "calls")) - reached
            reached |= new
            pending += new
        namespaces = {"", *self._settings.sources.kubernetes.system_namespaces}
        namespaces |= {graph.entities[key].namespace for key in reached}
        return [*self._abnormal, *(i for name in sorted(namespaces) for i in self._others[name])]

    def _reason(self, state: State) -> None:
        """Nodes 04 to 19, without documents, a model or a second round."""
        catalog, coverage = self._catalog, state.coverage
        case = Case(catalog, state.evidence, state.topology)
        state.symptoms = symptoms = find_symptoms(case)
        state.timeline = build_timeline(state.incident, symptoms, state.evidence)
        hypotheses = generate_hypotheses(case, [], [])
        state.evidence_matrix = matrix = build_matrix(case, hypotheses)
        state.hypotheses = ranked = validate(case, hypotheses, matrix, symptoms, [])
        state.causal_chain = build_chain(case, ranked, matrix)
        state.changes = judge_changes(case, causes_among(ranked), recovery(symptoms))
        state.impact = assess_impact(case, symptoms, ranked, coverage)
        state.confidence = judge_confidence(catalog, coverage, symptoms, ranked, matrix)
        state.rca = conclude(
            coverage,
            symptoms,
            ranked,
            state.causal_chain,
            state.impact,
            state.confidence,
            state.topology,
            state.changes,
        )
        findings = Findings(state.target, state.rca, ranked, matrix, state.impact, coverage, [])
        state.actions = plan_actions(case, findings, self._settings)


def _target(entity: Entity) -> Target:
    match entity.kind:
        case "cluster":
            return Target()
        case "namespace" | "node":
            return Target.model_validate({entity.kind: entity.name})
        case "drive":
            return Target(node=entity.node, drive=entity.name)
        case _:
            return Target(namespace=entity.namespace, service=entity.name)
