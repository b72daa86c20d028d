"""Nodes 05, 10, 16, 17 and 19."""

from temporalio import activity

from rca.catalog import Catalog
from rca.reason.actions import Findings, plan_actions
from rca.reason.case import Case
from rca.reason.confidence import judge_confidence
from rca.reason.impact import assess_impact
from rca.reason.matrix import build_matrix
from rca.reason.timeline import build_timeline
from rca.settings import Settings
from workflows.nodes import transforms as nodes


class Transforms:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._settings, self._catalog = settings, catalog

    @activity.defn(name=nodes.TIMELINE.activity)
    async def timeline(self, given: nodes.TimelineIn) -> nodes.TimelineOut:
        timeline = build_timeline(given.incident, given.symptoms, given.evidence)
        return nodes.TimelineOut(timeline=timeline)

    @activity.defn(name=nodes.MATRIX.activity)
    async def matrix(self, given: nodes.MatrixIn) -> nodes.MatrixOut:
        case = Case(self._catalog, given.evidence, given.topology)
        return nodes.MatrixOut(evidence_matrix=build_matrix(case, given.hypotheses))

    @activity.defn(name=nodes.IMPACT.activity)
    async def impact(self, given: nodes.ImpactIn) -> nodes.ImpactOut:
        case = Case(self._catalog, given.evidence, given.topology)
        impact = assess_impact(case, given.symptoms, given.hypotheses, given.coverage)
        return nodes.ImpactOut(impact=impact)

    @activity.defn(name=nodes.CONFIDENCE.activity)
    async def confidence(self, given: nodes.ConfidenceIn) -> nodes.ConfidenceOut:
        confidence = judge_confidence(
            self._catalog,
            given.coverage,
            given.symptoms,
            given.hypotheses,
            given.evidence_matrix,
        )
        return nodes.ConfidenceOut(confidence=confidence)

    @activity.defn(name=nodes.ACTIONS.activity)
    async def actions(self, given: nodes.ActionsIn) -> nodes.ActionsOut:
        findings = Findings(
            given.target,
            given.rca,
            given.hypotheses,
            given.evidence_matrix,
            given.impact,
            given.coverage,
            [*given.rag_initial_results, *given.rag_targeted_results],
        )
        case = Case(self._catalog, given.evidence, given.topology)
        return nodes.ActionsOut(actions=plan_actions(case, findings, self._settings))
