"""What a report says, whatever its format: chosen, ordered and worded once."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from rca.knowledge.ingest.confirmation import is_corrected
from rca.kube.graph import Graph
from rca.report import history, notes
from rca.report.clock import Clock
from rca.report.localized import localized, translator_for
from rca.report.precedents import Precedent, precedents_of, runbooks_of_alert
from rca.report.reach import Reach
from rca.report.text import duration, sentence
from rca.settings import Settings
from rca.state import CLUSTER, Action, CausalStep, Change, Evidence, Hypothesis, Passage, State
from rca.units import counted

Outcome = Literal["identified", "inconclusive", "no_fault_found", "unfinished"]

_HEADLINES: dict[Outcome, str] = {
    "identified": "Cause identified",
    "inconclusive": "Cause not established",
    "no_fault_found": "No fault found",
    "unfinished": "Investigation did not finish",
}
_RELIABILITY = {"MEDIUM": "medium reliability", "LOW": "low reliability"}


def for_reader(state: State, settings: Settings) -> State:
    """The result, to be shown in the reader's language and zone where the settings name them."""
    chosen = {"language": settings.language, "timezone": settings.timezone}
    options = state.options.model_copy(update={k: v for k, v in chosen.items() if v})
    return state.model_copy(update={"options": options})


class Fault(NamedTuple):
    statement: str
    hypothesis: Hypothesis | None = None
    steps: list[CausalStep] = []


class Report:
    """Every text that it gives, those of `state` included, is in the reader's language."""

    def __init__(self, state: State) -> None:
        self.clock = Clock(state)
        self.zone = self.clock.zone
        self.say = say = translator_for(state, state.options.language)
        self.confirmed = state.confirmed
        self.corrected = is_corrected(state)
        if self.corrected:  # advice for a cause that a person has replaced could do harm
            state = state.model_copy(update={"actions": []})
        self.warnings = [say(warning) for warning in notes.warnings(state)]
        if say.language != "en" or self.zone != "UTC":
            state = localized(state, lambda text: self.clock.within(say(text)))
        self.state = state
        self.evidence = {item.id: item for item in state.evidence}
        self.hypotheses = {h.id: h for h in state.hypotheses}
        self.remarks = [say(remark) for remark in notes.remarks(state)]
        self.reach = Reach(state.impact, say)

    @property
    def outcome(self) -> Outcome:
        finished = self.state.workflow.status == "completed"
        return self.state.rca.verdict if finished else "unfinished"

    @property
    def headline(self) -> str:
        if self.confirmed:
            return self.say("Cause confirmed")
        if self.outcome == "identified" and len(self.faults) > 1:
            return self.say(counted(len(self.faults), "separate fault"))
        if not self.state.workflow.ended:
            return self.say("Investigation in progress")
        return self.say(_HEADLINES[self.outcome])

    @property
    def label(self) -> str:
        """What to call the main statement."""
        if self.corrected:
            return self.say("The investigation had said")
        return self.say("Cause" if self.outcome == "identified" else "Finding")

    @property
    def labels(self) -> list[str]:
        """What to call each of the statements."""
        several = [self.say(f"Fault {number + 1}") for number in range(len(self.faults))]
        return several if len(several) > 1 and not self.corrected else [self.label] * len(several)

    @property
    def confirmed_cause(self) -> str:
        """A person's own words are never translated."""
        cause = self.confirmed.cause if self.confirmed else ""
        return sentence(cause if self.corrected else self.say(cause))

    @property
    def answer(self) -> str:
        """The cause where there is room for only one: a person's, before the run's."""
        return self.confirmed_cause if self.corrected else " ".join(self.statements)

    @cached_property
    def precedents(self) -> list[Precedent]:
        return [] if self.confirmed else precedents_of(self.state)

    def seen_before(self, precedent: Precedent) -> str:
        """The earlier incident's cause is left out where this one's statement already gives it."""
        cause = sentence(self.say(precedent.cause) if precedent.passage.cause else precedent.cause)
        told = cause.rstrip(".") in " ".join(self.statements)
        parts = (
            sentence(precedent.passage.title),
            "" if told else f"{self.say('Confirmed cause')}: {cause}",
            f"{self.say('What fixed it')}: {sentence(precedent.fix)}" if precedent.fix else "",
        )
        return " ".join(filter(None, parts))

    @cached_property
    def alert_runbooks(self) -> list[Passage]:
        return runbooks_of_alert(self.state)

    def bearing(self, change: Change) -> str:
        """How a change stands to the fault."""
        if self.corrected and change.role == "led_to":
            return self.say("suspected by the investigation")
        return self.say(history.ROLES[change.role])

    @property
    def context(self) -> list[str]:
        """Which incident this is."""
        incident = self.state.incident
        when = self.clock.in_full(self.clock.date) if self.clock.date else ""
        parts = (incident.id, when, incident.alert_name, self.state.environment.cluster)
        return [part for part in parts if part]

    @cached_property
    def faults(self) -> list[Fault]:
        """Each cause with its chain. With no cause, one entry that says how things stand."""
        rca, chain = self.state.rca, self.state.causal_chain
        causes = [self.hypotheses[id_] for id_ in rca.hypothesis_ids]
        if len(causes) > 1:
            return [
                Fault(h.description, h, [step for step in chain if step.hypothesis_id == h.id])
                for h in causes
            ]
        statement = rca.root_cause or self.say("No conclusion was reached.")
        return [Fault(statement, causes[0] if causes else None, chain)]

    @property
    def statements(self) -> list[str]:
        return [sentence(fault.statement) for fault in self.faults]

    @property
    def summary(self) -> str:
        """The summary, unless it only retells what is shown beside it."""
        rca = self.state.rca
        if self.corrected or (rca.summary_author != "model" and self.outcome != "inconclusive"):
            return ""
        retold = rf"^{re.escape(rca.root_cause)}\.?( \[[^\]]*\])?"
        return re.sub(retold, "", rca.summary).lstrip(". ")

    @property
    def suspect(self) -> Hypothesis | None:
        """The best lead, when there is no cause."""
        if self.corrected or self.outcome in ("identified", "no_fault_found"):
            return None
        return next((h for h in self.state.hypotheses if h.status != "CONTRADICTED"), None)

    @property
    def recovery(self) -> str:
        """When the incident ended and what ended it, if it is over."""
        if not (ended := self.state.rca.recovered_at):
            return ""
        over = self.say(f"The symptoms ended at {self.clock(ended)} {self.zone}.")
        fixes = [sentence(c.summary) for c in self.state.changes if c.role == "ended"]
        return f"{over} {self.say('Just before that:')} {fixes[-1]}" if fixes else over

    def path(self, hypothesis: Hypothesis | None) -> str:
        """From the target to the entity that is blamed, where those are not the same."""
        entities = {entity.key: entity for entity in self.state.topology.entities}
        keys = hypothesis.path if hypothesis else []
        names = [entities[k].label if k in entities else k.split("/", 2)[-1] for k in keys]
        steps = [name for name, _ in groupby(names)]  # a Service and its workload share a name
        return " → ".join(steps) if len(steps) > 1 else ""

    @property
    def leading(self) -> list[Hypothesis]:
        """The causes or, with none, the suspect."""
        causes = [fault.hypothesis for fault in self.faults if fault.hypothesis]
        return causes or ([self.suspect] if self.suspect else [])

    @cached_property
    def timeline(self) -> list[history.Moment]:
        return history.timeline(self.state, self.say, self.bearing)

    @property
    def alerts(self) -> list[Evidence]:
        return [item for item in self.state.events if item.source in ("alertmanager", "grafana")]

    def alert_line(self, alert: Evidence) -> str:
        when = self.clock(alert.timestamp) if alert.timestamp else ""
        facts = ", ".join(filter(None, (alert.entity, self.say(str(alert.value or "")), when)))
        return ": ".join(filter(None, (f"{alert.name} ({facts})", alert.raw)))

    @property
    def missing(self) -> list[str]:
        """What to collect. A run that waits for it has a lead, but no confidence yet."""
        lead = self.suspect
        return self.state.confidence.missing or (lead.missing_evidence if lead else [])

    @cached_property
    def contenders(self) -> list[Hypothesis]:
        """The causes and their rivals. The other hypotheses are only later steps of these."""
        return [h for h in self.state.hypotheses if self.standing(h) != "effect"]

    @cached_property
    def effects(self) -> list[Hypothesis]:
        return [h for h in self.state.hypotheses if self.standing(h) == "effect"]

    @cached_property
    def actions(self) -> list[Action]:
        return sorted(self.state.actions, key=lambda action: action.priority)

    @property
    def first_action(self) -> Action | None:
        return next(iter(self.actions), None)

    @property
    def do_first(self) -> str:
        """The first action's words. It stands apart from the list that gives each one's author."""
        if not (action := self.first_action):
            return ""
        mark = f" ({self.author('model')})" if action.author == "model" else ""
        return action.action + mark

    def author(self, name: str) -> str:
        """How to mark what the model or a runbook wrote. The catalog's text has no mark."""
        return self.say(notes.AUTHORS.get(name, ""))

    def standing(self, hypothesis: Hypothesis) -> str:
        """What became of a hypothesis, in a word or two of English."""
        if hypothesis.id in self.state.rca.hypothesis_ids:
            return "cause"
        if hypothesis.status == "CONTRADICTED":
            return "ruled out"
        if hypothesis.effect_of:
            return "effect"
        return hypothesis.status.lower().replace("_", " ")

    @cached_property
    def key_evidence(self) -> list[Evidence]:
        """What the conclusion rests on, or with none what is wrong: one item of each kind."""
        state = self.state
        ids = state.rca.evidence + [id_ for step in state.causal_chain for id_ in step.evidence_ids]
        if self.outcome != "identified":
            ids += [id_ for s in state.symptoms if s.severity != "LOW" for id_ in s.evidence_ids]
        elif state.confidence.level == "LOW":
            ids[1:1] = self._last_words()
        return [items[0] for items in self.alike(ids)]

    def _last_words(self) -> list[str]:
        """Where the rules cannot say why it fails, the culprit's own latest error often does."""
        cause = self.hypotheses[self.state.rca.hypothesis_ids[0]]
        own = Graph(self.state.topology).own(cause.entity.key)
        lines = [
            (item.abnormal, item.last_seen, item.id)
            for item in self.state.logs
            if item.subject in own and item.last_seen and item.standing != "stale"
            if not (item.signal or item.observer)
        ]
        return [max(lines)[-1]] if lines else []

    def _items(self, ids: Iterable[str]) -> list[Evidence]:
        """A run that stopped in mid-round may cite items that the round had replaced."""
        return [self.evidence[id_] for id_ in dict.fromkeys(ids) if id_ in self.evidence]

    def in_order(self, ids: Iterable[str]) -> list[Evidence]:
        """The evidence among some ids: what is wrong first, then by id."""
        return sorted(self._items(ids), key=lambda item: (not item.abnormal, item.id))

    def alike(self, ids: Iterable[str]) -> list[list[Evidence]]:
        """The items grouped by what they show, as when four hosts report the same thing."""
        groups: dict[tuple[str, str], list[Evidence]] = {}
        for item in self._items(ids):
            groups.setdefault((item.signal or item.id, item.standing), []).append(item)
        return list(groups.values())

    @cached_property
    def documents(self) -> list[Passage]:
        """The passages that a standing claim cites. A search's best hit may be unrelated."""
        state, rag = self.state, self.state.rag
        wanted = [
            *state.rca.documents,
            *(precedent.passage.id for precedent in self.precedents),
            *(passage.id for passage in self.alert_runbooks),
            *(id_ for action in state.actions for id_ in action.cites),
            *(id_ for h in state.hypotheses if h.status != "CONTRADICTED" for id_ in h.documents),
        ]
        irrelevant = {e.id for e in rag.evidence if e.classification == "IRRELEVANT"}
        irrelevant -= {p.id for p in rag.targeted_results}  # found again, for a hypothesis
        passages = {p.id: p for p in (*rag.initial_results, *rag.targeted_results)}
        return [passages[i] for i in dict.fromkeys(wanted) if i in passages and i not in irrelevant]

    @cached_property
    def titles(self) -> dict[str, str]:
        """What each id in the report stands for."""
        state = self.state
        return {
            **{id_: self.seen(item) for id_, item in self.evidence.items()},
            **{claim.id: claim.description for claim in state.symptoms},
            **{claim.id: claim.description for claim in state.hypotheses},
            **{step.id: step.cause for step in state.causal_chain},
            **{action.id: action.action for action in state.actions},
            **{passage.id: passage.title for passage in self.documents},
        }

    def has(self, id_: str) -> bool:
        return id_ in self.titles

    @property
    def not_checked(self) -> list[str]:
        return list(dict.fromkeys(self.state.impact.not_checked + self.state.coverage.not_checked))

    @property
    def began(self) -> datetime | None:
        """When the evidence for the conclusion first showed anything wrong."""
        wrong = (item.timestamp for item in self._items(self.state.rca.evidence) if item.abnormal)
        return min(filter(None, wrong), default=None)

    @property
    def impact_line(self) -> str:
        return " ".join(filter(None, (sentence(self.state.impact.user_impact), self.reach.line)))

    @property
    def data_read(self) -> str:
        coverage = self.state.coverage
        read = ", ".join(f"{number:,} {form}" for form, number in coverage.read.items() if number)
        if read and (window := coverage.window):
            start, end = self.clock(window.start), self.clock(window.end)
            return self.say(f"Read {read}, from {start} to {end}.")
        return self.say(f"Read {read}.") if read else ""

    @property
    def effort(self) -> str:
        """Rounds, time and use of the model."""
        run, uses = self.state.workflow, self.state.llm.nodes
        parts = [counted(run.iteration, "round")] if run.iteration else []
        if run.started_at and run.completed_at:
            parts.append(duration((run.completed_at - run.started_at).total_seconds()))
        if calls := sum(use.calls for use in uses):
            tokens = sum(use.prompt_tokens + use.reply_tokens for use in uses)
            parts.append(f"{counted(calls, 'call')} to {uses[0].model}, {counted(tokens, 'token')}")
        else:
            parts.append("no model")
        return ", ".join(map(self.say, parts))

    @staticmethod
    def seen(item: Evidence) -> str:
        """What an item shows. One that the user supplied may have no summary."""
        reading = "" if item.value is None else f"{item.value} {item.unit}"
        plain = " ".join(filter(None, (item.entity, item.name, reading)))
        return item.summary or item.raw or plain

    def quoted(self, item: Evidence) -> str:
        """The source's own words, where they add to what was seen."""
        return "" if item.raw in self.seen(item) else item.raw

    @staticmethod
    def origin(item: Evidence) -> str:
        """Where to look it up. A signal's id is the catalog's own, and no server knows it."""
        named = item.type == "metric" and item.name != item.signal
        metric = item.name if named and item.name not in item.origin else ""
        return ", ".join(filter(None, (item.origin or item.source, metric)))

    def particulars(self, item: Evidence) -> list[str]:
        """When, how often and where an item was seen: enough to find it again."""
        times = dict.fromkeys(self.clock(t) for t in (item.timestamp, item.last_seen) if t)
        total = item.standing == "normal" and item.subject == CLUSTER.key  # it counts entities
        repeated = item.count > 1 and not total
        parts = (
            self.say(" to ".join(times)),
            self.say(counted(item.count, "time")) if repeated else "",
            "" if total or item.entity in self.seen(item) else item.entity,
            self.origin(item),
            "" if item.reliability == "HIGH" else self.say(_RELIABILITY[item.reliability]),
        )
        return [part for part in parts if part]
