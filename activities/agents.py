"""Nodes 04, 09, 13, 15 and 18. The rule part always runs; a model, if named, adds to it."""

from datetime import UTC, datetime

from temporalio import activity

from activities.consulting import consulting
from rca.catalog import Catalog
from rca.llm.briefing import Briefing, incident_section
from rca.llm.chain import extend_chain
from rca.llm.endpoint import Endpoint
from rca.llm.facts import read_facts
from rca.llm.hypotheses import SoFar, propose
from rca.llm.masking import hosts_in
from rca.llm.menu import objects_in_trouble
from rca.llm.report import advise
from rca.llm.review import review
from rca.llm.symptoms import add_symptoms, carry_over
from rca.reason.case import Case
from rca.reason.chain import build_chain
from rca.reason.changes import judge_changes
from rca.reason.conclusion import conclude, recovery
from rca.reason.hypotheses import generate_hypotheses
from rca.reason.ranking import causes_among
from rca.reason.routing import MAX_ROUNDS
from rca.reason.runbook_hypotheses import propose_from_documents
from rca.reason.settled import by_rules_alone, upholding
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
            briefing = Briefing(case)
            hosts = hosts_in(given.incident.description, (item.raw for item in given.evidence))
            async with consulting(self._endpoint, nodes.SYMPTOMS.label, given, out, hosts) as model:
                out.symptoms, phrases = await add_symptoms(model, briefing, known)
                out.rag_queries = given.rag_queries or phrases
            if given.coverage.read.get("objects") and not given.llm.lookups:
                out.llm.lookups = objects_in_trouble(briefing)
        return out

    @activity.defn(name=nodes.HYPOTHESES.activity)
    async def hypotheses(self, given: nodes.HypothesesIn) -> nodes.HypothesesOut:
        case = Case(self._catalog, given.evidence, given.topology)
        passages, classes = given.rag_initial_results, given.rag_evidence
        from_documents = propose_from_documents(case, given.symptoms, passages, classes)
        known = generate_hypotheses(case, given.hypotheses, from_documents)
        out = nodes.HypothesesOut(hypotheses=known, rag_evidence=classes, llm=given.llm)
        if given.options.model:
            await self._propose(case, given, out)
        return out

    async def _propose(
        self, case: Case, given: nodes.HypothesesIn, out: nodes.HypothesesOut
    ) -> None:
        so_far = SoFar(
            incident=incident_section(given.incident, given.environment, given.target),
            findings=by_rules_alone(case, out.hypotheses, given.symptoms),
            passages=given.rag_initial_results,
            classes=given.rag_evidence,
            lookups=given.llm.lookups,
            looked_up=given.rag_targeted_results,
            # An incident file holds nothing that the model has not been shown.
            can_look_up=given.workflow.iteration < MAX_ROUNDS and any(given.coverage.read.values()),
        )
        proposed = None
        async with consulting(self._endpoint, nodes.HYPOTHESES.label, given, out) as model:
            proposed = await propose(model, Briefing(case), so_far)
        if proposed:  # its causes replace those of its earlier rounds
            ruled = [h for h in out.hypotheses if h.author != "model"]
            out.hypotheses = generate_hypotheses(case, ruled, proposed.hypotheses)
            out.rag_evidence = proposed.classes
            out.llm.lookups = given.llm.lookups + proposed.lookups

    @activity.defn(name=nodes.VALIDATION.activity)
    async def validation(self, given: nodes.ValidationIn) -> nodes.ValidationOut:
        case = Case(self._catalog, given.evidence, given.topology)
        passages = given.rag_targeted_results
        out = nodes.ValidationOut(
            hypotheses=given.hypotheses, evidence_matrix=given.evidence_matrix, llm=given.llm
        )
        if given.options.model and not given.llm.pending:  # else it will think again first
            ruled = by_rules_alone(case, given.hypotheses, given.symptoms)
            findings = (h for h, _ in ruled if h.status == "SUPPORTED")
            async with consulting(self._endpoint, nodes.VALIDATION.label, given, out) as model:
                out.hypotheses, out.evidence_matrix = await review(
                    model,
                    Briefing(case),
                    given.hypotheses,
                    given.evidence_matrix,
                    next(findings, None),
                )
        weighed = (out.evidence_matrix, given.symptoms, passages)
        judged = validate(case, out.hypotheses, *weighed)
        out.hypotheses = upholding(case, given.topology, given.coverage, judged, *weighed)
        return out

    @activity.defn(name=nodes.CHAIN.activity)
    async def chain(self, given: nodes.ChainIn) -> nodes.ChainOut:
        case = Case(self._catalog, given.evidence, given.topology)
        steps = build_chain(case, given.hypotheses, given.evidence_matrix)
        changes = judge_changes(case, causes_among(given.hypotheses), recovery(given.symptoms))
        out = nodes.ChainOut(causal_chain=steps, changes=changes, llm=given.llm)
        if given.options.model:
            async with consulting(self._endpoint, nodes.CHAIN.label, given, out) as model:
                out.causal_chain = await extend_chain(
                    model, Briefing(case), given.hypotheses, given.evidence_matrix, steps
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
            given.topology,
            given.changes,
        )
        out = nodes.ReportOut(rca=rca, llm=given.llm)
        if given.options.model:
            case = Case(self._catalog, [], given.topology)
            incident = incident_section(given.incident, given.environment, given.target)
            async with consulting(self._endpoint, nodes.REPORT.label, given, out) as model:
                out.rca = await advise(
                    model,
                    case,
                    incident,
                    rca,
                    given.hypotheses,
                    given.symptoms,
                    given.options.language,
                )
        return out
