"""What a report says, whatever its format: chosen, ordered and worded once."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal, NamedTuple

from rca.kube.graph import Graph
from rca.report import notes
from rca.report.text import duration, sentence
from rca.settings import Settings
from rca.state import Action, CausalStep, ErasureSet, Evidence, Hypothesis, Passage, State
from rca.units import counted

Outcome = Literal["identified", "inconclusive", "no_fault_found", "unfinished"]

_HEADLINES: dict[Outcome, str] = {
    "identified": "Cause identified",
    "inconclusive": "Cause not established",
    "no_fault_found": "No fault found",
    "unfinished": "Investigation did not finish",
}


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
    def __init__(self, state: State) -> None:
        self.state = state
        self.evidence = {item.id: item for item in state.evidence}
        self.hypotheses = {h.id: h for h in state.hypotheses}
        self.warnings = notes.warnings(state)
        self.remarks = notes.remarks(state)
        window = state.coverage.window
        self.date = state.incident.timestamp or (window.end if window else None)
        self._zone = self.date.tzinfo if self.date else UTC

    @property
    def outcome(self) -> Outcome:
        finished = self.state.workflow.status == "completed"
        return self.state.rca.verdict if finished else "unfinished"

    @property
    def headline(self) -> str:
        if self.outcome == "identified" and len(self.faults) > 1:
            return counted(len(self.faults), "separate fault")
        if not self.state.workflow.ended:
            return "Investigation in progress"
        return _HEADLINES[self.outcome]

    @property
    def label(self) -> str:
        """What to call the main statement."""
        return "Cause" if self.outcome == "identified" else "Finding"

    @property
    def context(self) -> list[str]:
        """Which incident this is."""
        incident = self.state.incident
        when = f"{self.date:%Y-%m-%d %H:%M} {self.zone}" if self.date else ""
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
        statement = rca.root_cause or "No conclusion was reached."
        return [Fault(statement, causes[0] if causes else None, chain)]

    @property
    def statements(self) -> list[str]:
        return [sentence(fault.statement) for fault in self.faults]

    @property
    def summary(self) -> str:
        """The summary, unless it only retells what is shown beside it."""
        rca = self.state.rca
        if rca.summary_author != "model" and self.outcome != "inconclusive":
            return ""
        retold = rf"^{re.escape(rca.root_cause)}\.?( \[[^\]]*\])?"
        return re.sub(retold, "", rca.summary).lstrip(". ")

    @property
    def suspect(self) -> Hypothesis | None:
        """The best lead, when there is no cause."""
        if self.outcome in ("identified", "no_fault_found"):
            return None
        return next((h for h in self.state.hypotheses if h.status != "CONTRADICTED"), None)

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
        return action.action + (f" ({notes.AUTHORS['model']})" if action.author == "model" else "")

    def standing(self, hypothesis: Hypothesis) -> str:
        """What became of a hypothesis, in a word or two."""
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
    def reach(self) -> str:
        impact = self.state.impact
        counts = {"node": impact.nodes, "pod": impact.pods, "drive": impact.drives}
        return ", ".join(counted(number, noun) for noun, number in counts.items() if number)

    @property
    def tightest_set(self) -> ErasureSet | None:
        return min(self.state.impact.erasure_sets, key=lambda s: s.drives_to_spare, default=None)

    @property
    def impact_line(self) -> str:
        return " ".join(filter(None, (sentence(self.state.impact.user_impact), self.reach_line)))

    @property
    def reach_line(self) -> str:
        parts = [f"Affected: {self.reach}."] if self.reach else []
        if tightest := self.tightest_set:
            parts.append(f"Erasure {tightest.name} {self.headroom(tightest)}.")
        return " ".join(parts)

    @staticmethod
    def headroom(erasure_set: ErasureSet) -> str:
        drives, nodes = erasure_set.drives_to_spare, erasure_set.nodes_to_spare
        if erasure_set.online < erasure_set.read_quorum:
            return "has lost read and write quorum"
        if drives < 0:
            return "has lost write quorum"
        if drives == 0:
            return "stops taking writes if it loses one more drive"
        spare = f"can lose {counted(drives, 'more drive')}"
        if nodes is None:
            return spare
        return f"{spare} or {counted(nodes, 'node')}" if nodes > 0 else f"{spare} but no whole node"

    @property
    def data_read(self) -> str:
        coverage = self.state.coverage
        read = ", ".join(f"{number:,} {form}" for form, number in coverage.read.items() if number)
        if read and (window := coverage.window):
            read += f", from {self.clock(window.start)} to {self.clock(window.end)}"
        return f"Read {read}." if read else ""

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
        return ", ".join(parts)

    @property
    def zone(self) -> str:
        """Times are shown as the incident gave them, so that they match the page that woke you."""
        offset = f"{self.date:%z}" if self.date else "+0000"
        return "UTC" if offset == "+0000" else f"UTC{offset[:3]}:{offset[3:5]}"

    def clock(self, time: datetime) -> str:
        """The time of day, with the date unless it is that of the incident."""
        local = time.astimezone(self._zone)
        same_day = self.date and local.date() == self.date.date()
        return f"{local:%H:%M:%S}" if same_day else f"{local:%Y-%m-%d %H:%M:%S}"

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
        metric = item.name if item.type == "metric" and item.name not in item.origin else ""
        return ", ".join(filter(None, (item.origin or item.source, metric)))

    def particulars(self, item: Evidence) -> list[str]:
        """When, how often and where an item was seen: enough to find it again."""
        times = dict.fromkeys(self.clock(t) for t in (item.timestamp, item.last_seen) if t)
        parts = (
            " to ".join(times),
            counted(item.count, "time") if item.count > 1 else "",
            "" if item.entity in self.seen(item) else item.entity,
            self.origin(item),
            "" if item.reliability == "HIGH" else f"{item.reliability.lower()} reliability",
        )
        return [part for part in parts if part]
