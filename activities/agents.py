"""Nodes 04, 09, 13, 15 and 18. The rule part always runs; a model, if named, adds to it."""

from datetime import UTC, datetime

from temporalio import activity

from activities.consulting import consulting
from rca.catalog import Catalog
from rca.llm.briefing import incident_section
from rca.llm.chain import extend_chain
from rca.llm.endpoint import Endpoint
from rca.llm.facts import read_facts
from rca.llm.hypotheses import propose, supersede, supported
from rca.llm.masking import hosts_in
from rca.llm.report import Conclusions, write_prose
from rca.llm.review import review
from rca.llm.symptoms import add_symptoms, carry_over
from rca.reason.case import Case
from rca.reason.chain import build_chain
from rca.reason.conclusion import conclude
from rca.reason.hypotheses import generate_hypotheses
from rca.reason.runbook_hypotheses import propose_from_documents
from rca.reason.symptoms import find_symptoms
from rca.reason.validation import validate
from rca.settings import Settings
from workflows.nodes import agents as nodes


class Agents:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._settings = settings
        self._catalog = catalog
        self._endpoint = Endpoint(settings.llm)

    @activity.defn(name=nodes.FACTS.activity)
    async def facts(self, given: nodes.FactsIn) -> nodes.FactsOut:
        out = nodes.FactsOut(incident=given.incident, target=given.target, llm=given.llm)
        now = given.workflow.started_at or datetime.now(UTC)
        hosts = hosts_in(given.incident.description)
        async with consulting(self._endpoint, nodes.FACTS.label, given, out, hosts) as model:
            out.incident, out.target = await read_facts(
                model, given.incident, given.target, now, self._settings.timezone
            )
        return out

    @activity.defn(name=nodes.SYMPTOMS.activity)
    async def symptoms(self, given: nodes.SymptomsIn) -> nodes.SymptomsOut:
        case = Case(self._catalog, given.evidence, given.topology)
        known = carry_over(find_symptoms(case), given.symptoms)
        out = nodes.SymptomsOut(symptoms=known, rag_queries=given.rag_queries, llm=given.llm)
        if given.options.model:
            incident = incident_section(given.incident, given.environment, given.target)
            hosts = hosts_in(given.incident.description, (item.raw for item in given.evidence))
            async with consulting(self._endpoint, nodes.SYMPTOMS.label, given, out, hosts) as model:
                out.symptoms, phrases = await add_symptoms(model, case, incident, known)
                out.rag_queries = given.rag_queries or phrases
        return out

    @activity.defn(name=nodes.HYPOTHESES.activity)
    async def hypotheses(self, given: nodes.HypothesesIn) -> nodes.HypothesesOut:
        case = Case(self._catalog, given.evidence, given.topology)
        passages, classes = given.rag_initial_results, given.rag_evidence
        from_documents = propose_from_documents(case, given.symptoms, passages, classes)
        known = generate_hypotheses(case, given.hypotheses, from_documents)
        out = nodes.HypothesesOut(hypotheses=known, rag_evidence=classes, llm=given.llm)
        if given.options.model:
            incident = incident_section(given.incident, given.environment, given.target)
            findings = supported(case, known, given.symptoms)
            async with consulting(self._endpoint, nodes.HYPOTHESES.label, given, out) as model:
                proposed, out.rag_evidence = await propose(
                    model, case, incident, findings, passages, classes
                )
                out.hypotheses = generate_hypotheses(case, supersede(known, proposed), proposed)
        return out

    @activity.defn(name=nodes.VALIDATION.activity)
    async def validation(self, given: nodes.ValidationIn) -> nodes.ValidationOut:
        case = Case(self._catalog, given.evidence, given.topology)
        passages = given.rag_targeted_results
        out = nodes.ValidationOut(
            hypotheses=given.hypotheses, evidence_matrix=given.evidence_matrix, llm=given.llm
        )
        if given.options.model:
            async with consulting(self._endpoint, nodes.VALIDATION.label, given, out) as model:
                out.hypotheses, out.evidence_matrix = await review(
                    model, case, given.hypotheses, given.evidence_matrix, passages
                )
        out.hypotheses = validate(
            case, out.hypotheses, out.evidence_matrix, given.symptoms, passages
        )
        return out

    @activity.defn(name=nodes.CHAIN.activity)
    async def chain(self, given: nodes.ChainIn) -> nodes.ChainOut:
        case = Case(self._catalog, given.evidence, given.topology)
        steps = build_chain(case, given.hypotheses, given.evidence_matrix)
        out = nodes.ChainOut(causal_chain=steps, llm=given.llm)
        if given.options.model:
            async with consulting(self._endpoint, nodes.CHAIN.label, given, out) as model:
                out.causal_chain = await extend_chain(
                    model, case, given.hypotheses, given.evidence_matrix, steps
                )
        return out

    @activity.defn(name=nodes.REPORT.activity)
    async def report(self, given: nodes.ReportIn) -> nodes.ReportOut:
        rca = conclude(
            given.coverage,
            given.symptoms,
            given.hypotheses,
            given.causal_chain,
            given.impact,
            given.confidence,
        )
        out = nodes.ReportOut(rca=rca, llm=given.llm)
        if given.options.model:
            case = Case(self._catalog, [], given.topology)
            incident = incident_section(given.incident, given.environment, given.target)
            settled = Conclusions(
                rca, given.hypotheses, given.causal_chain, given.symptoms, given.impact
            )
            async with consulting(self._endpoint, nodes.REPORT.label, given, out) as model:
                out.rca = await write_prose(model, case, incident, settled, given.options.language)
        return out
