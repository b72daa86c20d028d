"""Node 19: what a person should do next. The product itself changes nothing."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from rca.catalog.modes import Advice
from rca.knowledge.search.steps import steps_for
from rca.reason.case import Case
from rca.reason.checks import (
    can_go_first,
    command_with,
    entity_of,
    log_check,
    plain_checks,
    values_for,
)
from rca.reason.wording import facts_of, fill, fill_command, listed
from rca.settings import Settings
from rca.sources.registry import SOURCES
from rca.state import (
    Action,
    Coverage,
    Hypothesis,
    Impact,
    MatrixRow,
    Passage,
    Priority,
    Rca,
    Target,
    fresh_ids,
)
from rca.text.commands import only_reads
from rca.units import counted

MOST_CAUSES = 3
MOST_SUSPECTS = 2
MOST_PROBES = 3

# These reach their subject over the network. Any other program has to be run on the host itself.
_REMOTE = ("kubectl", "helm", "mc", "hubble", "ssh", "ping")


@dataclass(frozen=True)
class Findings:
    target: Target
    rca: Rca
    hypotheses: list[Hypothesis]
    matrix: list[MatrixRow]
    impact: Impact
    coverage: Coverage
    passages: list[Passage]

    @property
    def causes(self) -> list[Hypothesis]:
        by_id = {hypothesis.id: hypothesis for hypothesis in self.hypotheses}
        return [by_id[id_] for id_ in self.rca.hypothesis_ids[:MOST_CAUSES]]

    @property
    def suspects(self) -> list[Hypothesis]:
        standing = [h for h in self.hypotheses if h.status != "CONTRADICTED"]
        return standing[:MOST_SUSPECTS] if self.rca.verdict == "inconclusive" else []


def plan_actions(case: Case, found: Findings, settings: Settings) -> list[Action]:
    """Most urgent first. The first of all only reads, and has every value filled in."""
    actions: list[Action] = []
    for cause in found.causes:
        actions += _for_cause(case, found, cause)
    for suspect in found.suspects:
        advice = _advice(case, found.target, suspect)
        actions += (*_collection(case, found, suspect), *_checks_only(advice))
    proposed = found.rca.proposed_actions
    actions += proposed if _remedies_wanted(found.rca) else _checks_only(proposed)
    actions += (*_guard_quorum(found.impact), *_repair_sources(found.coverage, settings))
    actions = [_with_alias(action, settings.mc_alias) for action in actions]

    first = _first(case, found, actions)
    distinct: dict[str, Action] = {}
    for action in (first, *actions):
        distinct.setdefault(action.command or action.action, action)
    planned = sorted(distinct.values(), key=lambda action: (action is not first, action.priority))
    ids = fresh_ids("ACTION")
    return [action.model_copy(update={"id": next(ids)}) for action in planned]


def _first(case: Case, found: Findings, actions: list[Action]) -> Action:
    if found.rca.verdict == "no_fault_found":
        text = "Check the alert's rule and its target, and what is listed as not checked."
        return Action(priority="P3", type="verification", action=text)
    leading = next(iter(found.causes or found.suspects), None)
    cites = [leading.id] if leading else []
    bearing = [a for a in actions if set(cites) <= set(a.cites)]
    candidates = [*bearing, *_plain_checks(case, found, leading)]
    # `kubectl exec` fails if the container is not running, or its image lacks the program.
    for action in sorted(candidates, key=lambda action: " exec " in action.command):
        if can_go_first(action):
            return action.model_copy(update={"priority": "P1", "cites": action.cites or cites})
    text = "Collect metrics, logs and objects for the target, then investigate again."
    return Action(priority="P1", type="verification", action=text)


def _plain_checks(case: Case, found: Findings, leading: Hypothesis | None) -> Iterator[Action]:
    """Look at the culprit. If that is the cluster as a whole, at its parts, or at the target."""
    if leading:
        evidence = case.items(leading.supporting_evidence)
        if leading.entity.kind not in ("drive", "node"):
            yield from log_check(case, found.target, evidence)
        places = (key for item in evidence if item.abnormal for key in (item.subject, item.writer))
        for entity in (leading.entity, *filter(None, map(case.graph.entities.get, places))):
            yield from plain_checks(case, found.target, entity, evidence)
    if asked := entity_of(found.target):
        yield from plain_checks(case, found.target, asked, [])


def _remedies_wanted(rca: Rca) -> bool:
    """The wrong remedy can make things worse, and an incident that is over needs none."""
    return rca.verdict == "identified" and rca.confidence != "LOW" and not rca.recovered_at


def _checks_only(actions: list[Action]) -> list[Action]:
    return [action for action in actions if action.type == "verification"]


def _for_cause(case: Case, found: Findings, cause: Hypothesis) -> list[Action]:
    actions = [*_advice(case, found.target, cause), *steps_for(cause, found.passages)]
    mode = case.catalog.modes.get(cause.cause)
    if not mode:  # it rests on an error, and the lines around that come before any other check
        logs = log_check(case, found.target, case.items(cause.supporting_evidence))
        actions[:0] = (action.model_copy(update={"cites": [cause.id]}) for action in logs)
    if found.rca.confidence == "LOW" or (mode and mode.at_most == "LOW"):
        return _checks_only(actions)
    if found.rca.recovered_at:
        return [action for action in actions if action.type != "mitigation"]
    undoing = list(_undoing(case, cause))
    return [*undoing, *map(_after_undoing, actions)] if undoing else actions


def _undoing(case: Case, cause: Hypothesis) -> Iterator[Action]:
    for item in case.items(cause.led_by):
        if change := item.change:
            back = f"Undo the change that led to it: {change.summary}."
            yield Action(
                priority="P1",
                type="mitigation",
                action=f"{back} {change.undo_advice}".strip(),
                command=change.undo,
                cites=[cause.id, item.id],
            )


def _after_undoing(action: Action) -> Action:
    """The catalog's remedies edit the live object, which Helm or Argo CD would then put back."""
    if action.type != "mitigation" or action.author != "catalog":
        return action
    command = action.command if only_reads(action.command) else ""
    return action.model_copy(update={"priority": "P2", "command": command})


def _advice(case: Case, target: Target, hypothesis: Hypothesis) -> list[Action]:
    """The catalog's actions. Of each type, the first that can be run as it stands is P1."""
    evidence = case.items(hypothesis.supporting_evidence)
    values = values_for(case, target, hypothesis.entity, evidence)
    actions = [
        Action(
            priority="P2",
            type=advice.type,
            action=fill(advice.text, values),
            command=command_with(advice.command, values),
            cites=[hypothesis.id],
        )
        for advice in _catalog_advice(case, hypothesis)
    ]
    leading: dict[str, Priority] = {"verification": "P1", "mitigation": "P1"}
    for action in sorted(actions, key=lambda action: not can_go_first(action)):
        action.priority = "P3" if action.type == "prevention" else leading.pop(action.type, "P2")
    return actions


def _catalog_advice(case: Case, hypothesis: Hypothesis) -> list[Advice]:
    catalog = case.catalog
    entry = catalog.modes.get(hypothesis.cause) or catalog.error_kinds.get(hypothesis.cause)
    return entry.actions if entry else []


def _collection(case: Case, found: Findings, suspect: Hypothesis) -> list[Action]:
    """How to fetch what a suspect lacks."""
    row = next(row for row in found.matrix if row.hypothesis_id == suspect.id)
    entity, actions = suspect.entity, []
    host = entity.name if entity.kind == "node" else entity.node
    for signal in (case.catalog.signals[probe.signal] for probe in row.probes):
        text = f"Check {entity.label} for “{signal.title}”."
        if host and not signal.how.startswith(_REMOTE):
            text = f"On {host}, check for “{signal.title}”."
        if command := fill_command(signal.how, facts_of(entity, [])):
            actions.append(
                Action(
                    priority="P1",
                    type="verification",
                    action=text,
                    command=command,
                    cites=[suspect.id],
                )
            )
    return actions[:MOST_PROBES]


def _guard_quorum(impact: Impact) -> Iterator[Action]:
    for found in impact.erasure_sets:
        tight = found.drives_to_spare == 0 or found.nodes_to_spare == 0
        if found.online < found.drives and found.drives_to_spare >= 0 and tight:
            yield Action(
                priority="P1",
                type="mitigation",
                action=f"Do not restart or drain another storage node: erasure {found.name} stops "
                f"taking writes if it loses {counted(found.drives_to_spare + 1, 'more drive')}.",
                cites=found.evidence_ids,
            )


def _repair_sources(coverage: Coverage, settings: Settings) -> Iterator[Action]:
    """The address may have been given as a flag, so `rca doctor` is told it again."""
    if failed := [gap.name for gap in coverage.gaps if gap.status == "failed"]:
        words = ["rca", "doctor"]
        for source in (source for source in SOURCES if source.name in failed):
            for flag in source.flags:
                if value := getattr(getattr(settings.sources, source.name), flag.setting):
                    words += (flag.option, str(value))
        yield Action(
            priority="P2",
            type="verification",
            action=f"Restore access to {listed(failed)}, then investigate again.",
            command=shlex.join(words),
        )


def _with_alias(action: Action, alias: str) -> Action:
    """Only the reader's settings can say what `mc` calls the cluster."""
    if not alias:
        return action
    command = re.sub(r"\bALIAS\b", lambda _: shlex.quote(alias), action.command)
    return action.model_copy(update={"command": command})
