"""What a stored run says on each subject, as sentences with the ids behind them."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from rca.knowledge.ingest.confirmation import is_corrected
from rca.kube.graph import Graph
from rca.state import Author, Entity, Evidence, Hypothesis, Model, State
from rca.text.stack_traces import without_frames

MOST = 6  # statements of one sort
_QUOTED = 300  # characters
_STANDINGS = ("abnormal", "stale", "context", "normal")
_ROLES = {
    "led_to": "That change led to the fault.",
    "followed": "That change came after the fault had begun.",
    "ended": "The symptoms ended just after that change.",
    "unrelated": "Nothing ties that change to the fault.",
}


class Statement(Model):
    text: str
    cites: list[str] = []
    author: Author = "catalog"


def said(text: str, *cites: str) -> Statement:
    return Statement(text=text, cites=list(dict.fromkeys(filter(None, cites)))[:MOST])


def verdict(state: State) -> Iterator[Statement]:
    """What a person has confirmed comes before what the run found."""
    if state.confirmed:
        yield said(f"Confirmed cause: {state.confirmed.cause}")
    cites = *state.rca.hypothesis_ids[:1], *state.rca.evidence
    if is_corrected(state):
        yield said(f"The investigation had said: {state.rca.root_cause}", *cites)
    else:
        yield said(f"The verdict: {state.rca.root_cause}", *cites)


def correction(state: State) -> Iterator[Statement]:
    """In place of advice that rests on a cause which a person has since overruled."""
    yield from verdict(state)
    if state.confirmed and state.confirmed.fix:
        yield said(f"Fixed by: {state.confirmed.fix}")


def cause(state: State) -> Iterator[Statement]:
    yield from verdict(state)
    for step in state.causal_chain[1 : MOST + 1]:
        yield said(step.cause, *step.evidence_ids)
    if not state.causal_chain and state.rca.summary:
        yield said(state.rca.summary)


def standing(state: State, hypothesis: Hypothesis) -> Iterator[Statement]:
    """Whether it won or lost, and why."""
    id_, text = hypothesis.id, hypothesis.description
    if id_ in state.rca.hypothesis_ids:
        yield said(f"This is a cause that was found: {text}", id_, *hypothesis.supporting_evidence)
        return
    if hypothesis.status == "CONTRADICTED":
        yield said(f"This was ruled out: {text}", id_)
        yield from observations(state, hypothesis.contradicting_evidence[:3])
        return
    yield said(f"This was weighed, and is not the verdict: {text}", id_)
    yield said(hypothesis.reason, *hypothesis.supporting_evidence, hypothesis.effect_of)
    for wanted in hypothesis.missing_evidence[:2]:
        if wanted not in hypothesis.reason:
            yield said(f"Still wanted: {wanted}")


def rivals(state: State) -> Iterator[Statement]:
    lost = [h for h in state.hypotheses if h.id not in state.rca.hypothesis_ids]
    for hypothesis in lost[:MOST]:
        yield from standing(state, hypothesis)
    if not lost:
        yield said("The evidence raised no other hypothesis.")


def known_of(state: State, entity: Entity) -> Iterator[Statement]:
    own = Graph(state.topology).own(entity.key)
    for hypothesis in [h for h in state.hypotheses if h.entity.key in own][:3]:
        yield from standing(state, hypothesis)
    items = [i for i in state.evidence if not own.isdisjoint((i.subject, i.observer, i.accuses))]
    yield from observed(items)
    if not items:
        yield said(f"The run kept no evidence about {entity.label}, so it may not have been read.")


def observations(state: State, ids: Iterable[str]) -> Iterator[Statement]:
    wanted = set(ids)
    return observed([item for item in state.evidence if item.id in wanted])


def observed(items: list[Evidence]) -> Iterator[Statement]:
    """What is wrong comes first."""
    for item in sorted(items, key=lambda item: _STANDINGS.index(item.standing))[:MOST]:
        line = " ".join(without_frames(item.raw).split())[:_QUOTED]
        text = item.summary if line[:80] in item.summary else f"{item.summary} “{line}”"
        if item.apart == "place":
            text = f"Not on the path from the target: {text}"
        elif item.standing == "stale":
            text = f"Not new at the time of the incident: {text}"
        yield said(text, item.id)
    if len(items) > MOST:
        yield said(f"There are {len(items) - MOST} more items of evidence on this.")


def gaps(state: State) -> Iterator[Statement]:
    coverage = state.coverage
    failed = (f"{gap.name}: {gap.detail}" for gap in coverage.gaps)
    unchecked = dict.fromkeys((*failed, *coverage.not_checked, *state.impact.not_checked))
    yield from (said(f"Not checked: {what}") for what in unchecked)
    yield from (said(f"Left out to stay within a limit: {what}") for what in coverage.cut)
    wanted = [what for what in state.confidence.missing if what not in unchecked]
    yield from (said(f"Still wanted: {what}") for what in wanted[:MOST])
    if not (unchecked or coverage.cut or wanted):
        yield said("The run lists nothing as not checked.")


def changes(state: State) -> Iterator[Statement]:
    """Oldest first. Of too many, those that bear on the fault are kept, and then the newest."""
    ranked = sorted(state.changes, key=lambda change: change.role in ("led_to", "ended"))
    for change in (change for change in state.changes if change in ranked[-2 * MOST :]):
        yield said(_at(change.time, change.summary or change.object), change.evidence_id)
        if change.who:
            yield said(f"That change was made with {change.who}.", change.evidence_id)
        yield said(_ROLES[change.role], change.evidence_id)
    if is_corrected(state):
        yield from verdict(state)
    if not state.changes:
        yield said("The data that was read records no change near the target.")


def way_back(state: State) -> Iterator[Statement]:
    if is_corrected(state):
        yield from correction(state)
        return
    blamed = [change for change in state.changes if change.role == "led_to"]
    for change in blamed:
        yield said(_at(change.time, change.summary), change.evidence_id)
        if change.undo or change.undo_advice:
            advice = change.undo_advice or f"To undo it: `{change.undo}`"
            yield said(advice, change.evidence_id)
    if state.rca.recovered_at:
        yield from recovery(state)
    elif not blamed:
        yield said("No change is known to have led to the fault, so undoing one may not help.")
    elif not any(change.undo or change.undo_advice for change in blamed):
        yield said("The run does not know what to put back.")


def recovery(state: State) -> Iterator[Statement]:
    if state.confirmed and state.confirmed.fix:
        yield said(f"Fixed by: {state.confirmed.fix}")
    if state.rca.verdict == "no_fault_found":
        yield from verdict(state)
    elif not state.rca.recovered_at:
        yield said("The run did not see the symptoms end. `rca recheck` measures them again.")
    else:
        yield said(_at(state.rca.recovered_at, "The symptoms ended."))
        for change in (change for change in state.changes if change.role == "ended"):
            yield said(_at(change.time, change.summary), change.evidence_id)
            yield said(_ROLES["ended"], change.evidence_id)


def grounds(state: State) -> Iterator[Statement]:
    yield from verdict(state)
    yield from observations(state, state.rca.evidence)


def impact(state: State) -> Iterator[Statement]:
    found = state.impact
    yield said(found.user_impact or "The impact is not known.")
    yield from (said(f"Affected: {i.description}", *i.evidence_ids) for i in found.affected[:MOST])
    yield from (said(f"Healthy: {i.description}", *i.evidence_ids) for i in found.healthy[:MOST])


def timeline(state: State) -> Iterator[Statement]:
    for entry in state.timeline[:MOST]:
        yield said(_at(entry.timestamp, entry.event), *entry.evidence_ids)
    if state.rca.recovered_at:
        yield said(_at(state.rca.recovered_at, "The symptoms ended."))
    if not state.timeline:
        yield said("No symptom has a known time.")


def confidence(state: State) -> Iterator[Statement]:
    yield said(f"The confidence is {state.confidence.level}.", *state.rca.hypothesis_ids)
    yield from map(said, state.confidence.reason)


def next_steps(state: State) -> Iterator[Statement]:
    return correction(state) if is_corrected(state) else actions(state)


def actions(state: State) -> Iterator[Statement]:
    for action in state.actions[:MOST]:
        text = f"{action.action} `{action.command}`" if action.command else action.action
        yield Statement(text=text, cites=[action.id], author=action.author)


def by_id(state: State, id_: str) -> Iterator[Statement]:
    for hypothesis in (h for h in state.hypotheses if h.id == id_):
        yield from standing(state, hypothesis)
    yield from observations(state, [id_])
    yield from (said(s.description, id_, *s.evidence_ids) for s in state.symptoms if s.id == id_)
    yield from (said(s.cause, id_, *s.evidence_ids) for s in state.causal_chain if s.id == id_)
    yield from (statement for statement in actions(state) if id_ in statement.cites)
    passages = (p for p in (*state.rag.initial_results, *state.rag.targeted_results) if p.id == id_)
    if passage := next(passages, None):
        yield said(f"{passage.title}: {' '.join(passage.content.split())[:_QUOTED]}", id_)


def _at(time: datetime | None, text: str) -> str:
    return f"{time.astimezone(UTC):%H:%M:%S} UTC: {text}" if time else text
