"""The report for a ticket: the answer first, and only the evidence that it cites."""

import re
from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent

from rca.report.notes import AUTHORS, MODEL_COMMAND
from rca.report.text import CODE, ID, excerpt, one_line, printable
from rca.report.view import Report
from rca.state import Action, Evidence, State

RIVALS = 8
TIMELINE = 20
IDS = 2  # for one claim
QUOTE = 300  # characters

_WORD = re.compile(rf"{CODE.pattern}|[^ |]+")
# Markup, or what a tracker turns into a link, a mention, a reference or a quick action.
_ACTIVE = re.compile(r"[\\`*_<>@#~$&{}]|![\d\[]|//|^/|\w\.[^\W\d]{2}|www\.", re.I)
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=](?:[-= ]|$)))")


def render(state: State) -> str:
    return "\n\n".join(filter(None, _Ticket(Report(state)).blocks())) + "\n"


def inline(text: str) -> str:
    """Text that stays text.

    Trackers find links and mentions after they have removed backslashes, so escaping is not
    enough. They leave code spans alone, and a code span can still be copied.
    """
    words = _WORD.sub(_word, one_line(text)).replace("|", r"\|")
    return _BLOCK_START.sub(r"\1\\", words)


def _word(found: re.Match[str]) -> str:
    word = found[0]
    if found[1]:  # a code span already
        return word
    if not _ACTIVE.search(word):
        return word.replace("[", r"\[").replace("]", r"\]")
    rest = word.lstrip("(\"'")
    core = rest.rstrip(".,;:)\"'")
    ticks, pad = _fence(core, 1), " " if "`" in core else ""
    return f"{word.removesuffix(rest)}{ticks}{pad}{core}{pad}{ticks}{rest[len(core) :]}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if rows else ""


def _titled(title: str, *blocks: str) -> list[str]:
    return [title, *blocks] if any(blocks) else []


def _by(author: str) -> str:
    return f" *({AUTHORS[author]})*" if author in AUTHORS else ""


def _more(total: int, shown: int) -> str:
    return f"{total - shown} more in the HTML report." if total > shown else ""


class _Ticket:
    def __init__(self, report: Report) -> None:
        self.report, self.state = report, report.state
        self._cited: set[str] = set()

    def blocks(self) -> Iterator[str]:
        for block in self._claims():
            self._cited.update(ID.findall(block))
            yield block
        yield from _titled("## Evidence", self._evidence())
        yield from _titled("## Documents", self._documents())
        yield from _titled("## Coverage", _bullets(map(inline, self._coverage())))

    def _claims(self) -> Iterator[str]:
        yield from self._answer()
        yield from _titled("## How it happened", *self._chains())
        yield from _titled("## Impact", *self._impact())
        actions = (self._action(a) for a in self.report.actions)
        numbered = (f"{n}. {indent(text, '    ').lstrip()}" for n, text in enumerate(actions, 1))
        yield from _titled("## Actions", *numbered)
        yield from _titled("## Confidence", *self._confidence())
        yield from _titled("## Hypotheses", *self._hypotheses())
        yield from _titled(f"## Timeline ({self.report.zone})", *self._timeline())

    def _cite(self, ids: Sequence[str]) -> str:
        shown = [id_ for id_ in ids if self.report.has(id_)][:IDS]
        self._cited.update(shown)
        return f" ({', '.join(map(inline, shown))})" if shown else ""

    def _answer(self) -> Iterator[str]:
        report = self.report
        yield f"# {report.headline}"
        yield inline(" · ".join(report.context))
        for number, (fault, statement) in enumerate(
            zip(report.faults, report.statements, strict=True), 1
        ):
            label = f"Fault {number}" if len(report.faults) > 1 else report.label
            cause = [fault.hypothesis.id] if fault.hypothesis else []
            yield f"**{label}:** {inline(statement)}{self._cite(cause)}"
        if suspect := report.suspect:
            yield f"**Best lead:** {inline(suspect.description)}{self._cite([suspect.id])}"
        if report.outcome != "unfinished":
            yield f"**Confidence:** {self.state.confidence.level}"
        if action := report.first_action:
            yield f"**Do first:** {inline(report.do_first)}{_command(action)}"
        yield from (f"> **Warning:** {inline(warning)}" for warning in report.warnings)
        if report.summary:
            yield inline(report.summary) + _by(self.state.rca.summary_author)

    def _chains(self) -> Iterator[str]:
        for number, fault in enumerate(self.report.faults, 1):
            steps = "\n".join(
                f"{n}. **{step.layer}:** {inline(step.cause)}{_by(step.author)}"
                + self._cite(step.evidence_ids)
                for n, step in enumerate(fault.steps, 1)
            )
            yield from _titled(f"### Fault {number}" * (len(self.report.faults) > 1), steps)

    def _impact(self) -> Iterator[str]:
        impact = self.state.impact
        yield inline(self.report.impact_line)
        for title, items in (
            ("Affected", impact.affected),
            ("Checked and healthy", impact.healthy),
        ):
            lines = (inline(item.description) + self._cite(item.evidence_ids) for item in items)
            yield from _titled(f"**{title}**", _bullets(lines))
        yield from _titled("**Not checked**", _bullets(map(inline, self.report.not_checked)))
        yield _table(
            ("Erasure set", "Drives online", "Write quorum", "Read quorum", "Headroom"),
            [
                (
                    inline(s.name),
                    f"{s.online} of {s.drives}{self._cite(s.evidence_ids)}",
                    str(s.write_quorum),
                    str(s.read_quorum),
                    self.report.headroom(s),
                )
                for s in impact.erasure_sets
            ],
        )

    def _action(self, action: Action) -> str:
        text = f"**{action.priority} {action.type}:** {inline(action.action)}{_by(action.author)}"
        return text + self._cite(action.cites) + _command(action)

    def _confidence(self) -> Iterator[str]:
        yield _bullets(map(inline, self.state.confidence.reason))
        yield from _titled("**Missing**", _bullets(map(inline, self.report.missing)))

    def _hypotheses(self) -> Iterator[str]:
        rows = [
            (
                h.id,
                inline(h.description) + _by(h.author),
                self.report.standing(h),
                f"{h.support_score:.2f}",
                inline(h.reason)
                + (
                    ""
                    if ID.search(h.reason)
                    else self._cite(h.contradicting_evidence or h.supporting_evidence)
                ),
            )
            for h in self.report.contenders[:RIVALS]
        ]
        yield _table(("Id", "Hypothesis", "Outcome", "Score", "Why"), rows)
        yield _more(len(self.state.hypotheses), len(rows))

    def _timeline(self) -> Iterator[str]:
        entries = self.state.timeline
        rows = [
            (
                self.report.clock(e.timestamp),
                inline(e.event) + self._cite([e.symptom_id, *e.evidence_ids]),
            )
            for e in entries[:TIMELINE]
        ]
        yield _table(("Time", "Event"), rows)
        yield _more(len(entries), TIMELINE)

    def _evidence(self) -> str:
        report = self.report
        cited = self._cited | {item.id for item in report.key_evidence}
        rows = [
            (inline(item.id), item.standing, self._seen(item), inline(report.origin(item)))
            for item in report.in_order(cited)
        ]
        return _table(("Id", "Standing", "What was seen", "From"), rows)

    def _seen(self, item: Evidence) -> str:
        seen, words = inline(self.report.seen(item)), excerpt(self.report.quoted(item), QUOTE)
        return f"{seen} “{inline(words)}”" if words else seen

    def _documents(self) -> str:
        return _bullets(
            inline(f"{p.id}: {', '.join(filter(None, (p.title, p.section, p.source)))}")
            for p in self.report.documents
        )

    def _coverage(self) -> Iterator[str]:
        report, coverage = self.report, self.state.coverage
        if report.data_read:
            yield report.data_read
        for source in coverage.sources:
            yield ". ".join(filter(None, (f"{source.name}: {source.status}", source.detail)))
        yield from (f"Left out: {cut}" for cut in coverage.cut)
        yield from report.remarks
        yield f"Run: {report.effort}."


def _command(action: Action) -> str:
    if not action.command:
        return ""
    command = printable(action.command)
    fence = _fence(command, 3)
    mark = f"\n\n**{MODEL_COMMAND}**" if action.author == "model" else ""
    return f"{mark}\n\n{fence}sh\n{command}\n{fence}"
