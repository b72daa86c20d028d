"""Nodes 04, 09, 13, 15 and 18."""

from rca.knowledge.proposals import propose_from_documents
from rca.reason.chain import build_chain
from rca.reason.conclusion import conclude
from rca.reason.hypotheses import generate_hypotheses
from rca.reason.symptoms import find_symptoms
from rca.reason.validation import validate
from temporalio import activity

from rca.catalog import Catalog
from rca.reason.case import Case
from rca.settings import Settings
from workflows.nodes import agents as nodes


class Agents:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._catalog = catalog

    @activity.defn(name=nodes.SYMPTOMS.activity)
    async def symptoms(self, given: nodes.SymptomsIn) -> nodes.SymptomsOut:
        return nodes.SymptomsOut(symptoms=find_symptoms(Case(self._catalog, given.evidence)))

    @activity.defn(name=nodes.HYPOTHESES.activity)
    async def hypotheses(self, given: nodes.HypothesesIn) -> nodes.HypothesesOut:
        case = Case(self._catalog, given.evidence, given.topology)
        proposed = propose_from_documents(
            case, given.symptoms, given.rag_initial_results, given.rag_evidence
        )
        return nodes.HypothesesOut(hypotheses=generate_hypotheses(case, given.hypotheses, proposed))

    @activity.defn(name=nodes.VALIDATION.activity)
    async def validation(self, given: nodes.ValidationIn) -> nodes.HypothesesOut:
        case = Case(self._catalog, given.evidence, given.topology)
        ranked = validate(
            case,
            given.hypotheses,
            given.evidence_matrix,
            given.symptoms,
            given.rag_targeted_results,
        )
        return nodes.HypothesesOut(hypotheses=ranked)

    @activity.defn(name=nodes.CHAIN.activity)
    async def chain(self, given: nodes.ChainIn) -> nodes.ChainOut:
        case = Case(self._catalog, given.evidence, given.topology)
        steps = build_chain(case, given.hypotheses, given.evidence_matrix)
        return nodes.ChainOut(causal_chain=steps)

    @activity.defn(name=nodes.REPORT.activity)
    async def report(self, given: nodes.ReportIn) -> nodes.ReportOut:
        rca = conclude(
            given.incident,
            given.coverage,
            given.symptoms,
            given.hypotheses,
            given.causal_chain,
            given.impact,
            given.confidence,
        )
        return nodes.ReportOut(rca=rca)
