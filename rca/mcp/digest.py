"""Results as short text. An agent pays for every token, and can go deeper by id."""

from collections.abc import Iterable
from typing import NamedTuple

from rca.catalog.locale import translator
from rca.detect.changes.listing import ChangeList
from rca.knowledge.ingest.confirmation import is_corrected
from rca.llm.evidence_text import observation
from rca.llm.text import clip, estimate_tokens
from rca.reason.answers import Statement, statements
from rca.report import recheck
from rca.report.history import by_bearing
from rca.report.precedents import Precedent, precedents_of
from rca.state import Action, Change, Entity, Evidence, State
from rca.state.recheck import Recheck
from rca.state.scan import Scan
from rca.text.commands import only_reads
from rca.units import counted

TOKENS = 1400  # of a first answer, by an estimate that is on the high side
_LINE = 320  # characters


class Part(NamedTuple):
    title: str
    lines: list[str]


def fitted(head: list[str], parts: Iterable[Part], tokens: int = TOKENS) -> str:
    """Each part gets a line before any gets another. Those that are cut say by how much."""
    filled = [part for part in parts if part.lines]
    room = tokens - estimate_tokens("\n".join(head)) - 14 * len(filled)
    shown = [0] * len(filled)
    for place in range(max((len(part.lines) for part in filled), default=0)):
        for number, part in enumerate(filled):
            if shown[number] == place < len(part.lines):
                cost = estimate_tokens(part.lines[place]) + 2
                if cost <= room:
                    room, shown[number] = room - cost, place + 1
    lines = list(head)
    for part, count in zip(filled, shown, strict=True):
        lines += (f"{part.title}:", *(f"- {line}" for line in part.lines[:count]))
        lines += [f"- and {len(part.lines) - count} more"] * (count < len(part.lines))
    return "\n".join(lines)


def of_result(state: State) -> str:
    rca, run = state.rca, state.workflow
    head = [f"Investigation {clip(state.incident.id, 120)}, run {run.run_id}: {run.status}"]
    if not run.ended:
        return head[0]
    causes = [h for h in state.hypotheses if h.id in rca.hypothesis_ids]
    mark = " (from the model)" if causes and causes[0].author == "model" else ""
    if state.confirmed:
        head.append(f"Confirmed cause (by a person): {clip(state.confirmed.cause, _LINE)}")
        head += [f"Fixed by: {clip(state.confirmed.fix, _LINE)}"] * bool(state.confirmed.fix)
    corrected = is_corrected(state)
    label = "The investigation had said" if corrected else "Root cause"
    head += [
        f"Verdict: {rca.verdict}, confidence {state.confidence.level}",
        f"{label}{mark}: {clip(rca.root_cause, 520)}{_ids(rca.hypothesis_ids[:1])}",
    ]
    if rca.recovered_at:
        head.append(f"Recovered at {rca.recovered_at.isoformat()}")
    if not causes:
        head.append(clip(rca.summary, _LINE))
    by_id = {item.id: item for item in state.evidence}
    rivals = [h for h in state.hypotheses if h not in causes]
    parts = {
        "Separate faults": [cited(h.description, [h.id]) for h in causes[1:]],
        "Evidence": [of_evidence(by_id[id_]) for id_ in rca.evidence if id_ in by_id],
        "Effects": [cited(s.cause, s.evidence_ids) for s in state.causal_chain if s.step > 1],
        "Changes": [
            cited(f"{c.role}: {c.summary}", [c.evidence_id]) for c in by_bearing(state.changes)
        ],
        "Impact": [clip(rca.impact, _LINE)] if rca.impact else [],
        "Actions, for a person to run": [] if corrected else list(map(_action, state.actions)),
        "Seen before": list(map(_precedent, precedents_of(state))),
        "Rivals": [cited(f"{h.status}: {h.description}", [h.id]) for h in rivals],
        "Also seen, unrelated": [cited(i.description, i.evidence_ids) for i in rca.also_seen],
        "Gaps": list(map(of_statement, statements.gaps(state))),
    }
    return fitted(head, map(Part._make, parts.items()))


def of_scan(scan: Scan) -> str:
    head = [f"Scanned at {scan.time:%F %T %Z}: {counted(len(scan.faults), 'fault')}."]
    if scan.faults:
        head.append("For the evidence of one, call `investigate` about its place.")
    if not scan.is_complete:
        head.append("The data is incomplete, so there may be faults that this does not show.")
    faults = [
        f"{_place(fault.entity)} ({'over' if fault.recovered_at else fault.confidence}): "
        + clip(fault.description, _LINE)
        for fault in scan.faults
    ]
    gaps = [f"{gap.name} ({gap.detail})" for gap in scan.coverage.gaps] + scan.coverage.not_checked
    parts = (
        Part("Faults, worst first", faults),
        Part("About to break", [clip(risk.description, _LINE) for risk in scan.risks]),
        Part("Not checked", [clip(gap, _LINE) for gap in gaps]),
    )
    return fitted(head, parts)


def of_changes(listed: ChangeList) -> str:
    window, lines = listed.window, list(map(_change, reversed(listed.changes)))
    head = f"{counted(len(lines), 'change')} from {window.start:%F %T} to {window.end:%F %T %Z}."
    return fitted([head], [Part("Newest first", lines), Part("Not known", listed.not_known)])


def of_recheck(result: Recheck) -> str:
    head = f"{recheck.HEADLINES[result.verdict]}, as of {result.time:%F %T %Z}."
    lines = [clip(line, _LINE) for line in recheck.lines(result, translator("en"))]
    return fitted([head], [Part("Symptoms", lines)])


def of_evidence(item: Evidence, longest: int = _LINE) -> str:
    return f"{item.id} {clip(item.entity, 80)}: {clip(observation(item), longest)}"


def of_statement(statement: Statement) -> str:
    return cited(statement.text, statement.cites, 2 * _LINE)


def cited(text: str, ids: list[str], longest: int = _LINE) -> str:
    return clip(text, longest) + _ids(ids)


def _change(change: Change) -> str:
    place = f" in {change.namespace}" if change.namespace else ""
    who = f" (by {change.who})" if change.who else ""
    line = clip(f"{change.time:%F %T %Z}{place}: {change.summary}{who}.", _LINE)
    if len(change.undo) > 2 * _LINE:  # a command that was cut short would be a wrong one
        return f"{line} `rca changes --undo` prints the way back."
    way_back = f"`{change.undo}`" if change.undo else change.undo_advice
    return f"{line} Undo: {way_back}" if way_back else line


def _precedent(earlier: Precedent) -> str:
    line = clip(f"{earlier.passage.title}: {earlier.cause}", _LINE)
    fix = f" Fixed by: {clip(earlier.fix, _LINE)}" if earlier.fix else ""
    return line + fix + _ids([earlier.passage.id])


def _place(entity: Entity) -> str:
    """As `investigate` takes it."""
    if entity.kind in ("node", "drive") and not entity.namespace:
        return f"node/{entity.node or entity.name}"
    return f"{entity.namespace}/{entity.workload or entity.name}".lstrip("/")


def _ids(ids: list[str]) -> str:
    return f" [{', '.join(ids[:4])}]" if any(ids) else ""


def _action(action: Action) -> str:
    line = f"{action.id} {action.type}: {clip(action.action, _LINE)}"
    line += " (from the model)" * (action.author == "model")
    if not action.command:
        return line
    warning = "" if only_reads(action.command) else " (may change something)"
    return f"{line} `{action.command}`{warning}"
