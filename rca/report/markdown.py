"""The report for a ticket: the answer first, and only the evidence that it cites."""

from collections.abc import Iterable, Iterator, Sequence

from rca.report import history
from rca.report.markup import bullets, inline, numbered, shell_block, table, titled
from rca.report.notes import MODEL_COMMAND, OVERRULED
from rca.report.text import ID, excerpt
from rca.report.view import Report
from rca.state import Action, Evidence, Hypothesis, ImpactItem, State

RIVALS = 8
ROWS = 20  # of the timeline, the changes or the alerts
IDS = 2  # for one claim
QUOTE = 300  # characters
DESCRIPTION = 1500  # characters


def render(state: State) -> str:
    return Ticket(Report(state)).text()


class Ticket:
    """Each method gives the blocks of one section, and notes the evidence that they cite."""

    def __init__(self, report: Report) -> None:
        self.report, self.state, self.say = report, report.state, report.say
        self._cited: set[str] = set()

    def text(self) -> str:
        blocks = list(self.claims())
        self._cited.update(ID.findall("\n".join(blocks)))
        return "\n\n".join(filter(None, (*blocks, *self.grounds()))) + "\n"

    def claims(self) -> Iterator[str]:
        yield f"# {self.report.headline}"
        yield inline(" · ".join(self.report.context))
        yield from self.answer()
        yield from self._first_steps()
        yield from self.section("As reported", self.reported())
        yield f"*{self.say(OVERRULED)}*" if self.report.corrected else ""
        yield from self.section("How it happened", self.chains())
        yield from self.section("Impact", self.impact())
        yield from self.section("Changes", self.changes())
        yield from self.section("Actions", numbered(map(self.action, self.report.actions)))
        yield from self.section("Confidence", self._confidence())
        yield from self.section("Hypotheses", self._hypotheses())
        yield from self.section(f"Timeline ({self.report.zone})", self.timeline())
        yield from self.section("Also seen", self._also_seen())

    def grounds(self) -> Iterator[str]:
        yield from self.section("Evidence", [self.evidence()])
        yield from self.section("Documents", [self._documents()])
        yield from self.section("Coverage", [bullets(map(inline, self._coverage()))])

    def section(self, title: str, blocks: Iterable[str]) -> list[str]:
        return titled(f"## {self.say(title)}", *blocks)

    def field(self, label: str, markdown: str) -> str:
        return f"**{self.say(label)}:** {markdown}"

    def listing(self, title: str, items: Iterable[str]) -> list[str]:
        return titled(f"**{self.say(title)}**", bullets(items))

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
        return table([self.say(title) for title in header], rows)

    def cite(self, ids: Sequence[str]) -> str:
        shown = [id_ for id_ in ids if self.report.has(id_)][:IDS]
        self._cited.update(shown)
        return f" ({', '.join(map(inline, shown))})" if shown else ""

    def _by(self, author: str) -> str:
        return f" *({mark})*" if (mark := self.report.author(author)) else ""

    def _more(self, total: int, shown: int) -> str:
        return self.say(f"{total - shown} more in the HTML report.") if total > shown else ""

    def answer(self) -> Iterator[str]:
        report = self.report
        if report.corrected:
            yield self.field("Confirmed cause", inline(report.confirmed_cause))
        for fault, label, said in zip(report.faults, report.labels, report.statements, strict=True):
            cause = fault.hypothesis
            mark = self._by(cause.author) + self.cite([cause.id]) if cause else ""
            yield self.field(label, inline(said) + mark)
            yield from self._quotes(cause)
        if lead := report.suspect:
            cited = self.cite([lead.id, *lead.supporting_evidence])
            yield self.field("Best lead", inline(lead.description) + self._by(lead.author) + cited)
            yield from self._quotes(lead)
            yield self._path(lead)
        for precedent in report.precedents:
            said = inline(report.seen_before(precedent))
            yield self.field("Seen before", said + self.cite([precedent.passage.id]))
        if report.outcome != "unfinished" and not report.confirmed:
            yield self.field("Confidence", self.say(self.state.confidence.level))

    def _first_steps(self) -> Iterator[str]:
        report = self.report
        if report.confirmed and report.confirmed.fix:
            yield self.field("What fixed it", inline(report.confirmed.fix))
        if report.recovery:
            yield self.field("Over", inline(report.recovery))
        if action := report.first_action:
            yield self.field("Do first", inline(report.do_first) + self._command(action))
        for passage in report.alert_runbooks:
            yield self.field("Runbook", inline(passage.title) + self.cite([passage.id]))
        yield from (f"> {self.field('Warning', inline(warning))}" for warning in report.warnings)
        if report.summary:
            yield inline(report.summary) + self._by(self.state.rca.summary_author)

    def _quotes(self, hypothesis: Hypothesis | None) -> list[str]:
        return self.listing("The model points to these lines", self._quoted(hypothesis))

    def _quoted(self, hypothesis: Hypothesis | None) -> list[str]:
        return [
            f"“{inline(excerpt(quote.text, QUOTE))}”{self.cite([quote.evidence_id])}"
            for quote in (hypothesis.quotes if hypothesis else ())
        ]

    def _path(self, hypothesis: Hypothesis | None) -> str:
        path = self.report.path(hypothesis)
        return self.field("Path from the target", inline(path)) if path else ""

    def reported(self) -> Iterator[str]:
        alerts, description = self.report.alerts, self.state.incident.description
        if description.strip() and all(description != alert.raw for alert in alerts[:ROWS]):
            yield f"> {inline(excerpt(description, DESCRIPTION))}"
        yield bullets(inline(excerpt(self.report.alert_line(a), QUOTE)) for a in alerts[:ROWS])
        yield self._more(len(alerts), ROWS)

    def chains(self) -> Iterator[str]:
        faults = self.report.faults
        for fault, label in zip(faults, self.report.labels, strict=True):
            steps = "\n".join(
                f"{n}. {self.field(step.layer, inline(step.cause))}{self._by(step.author)}"
                + self.cite(step.evidence_ids)
                for n, step in enumerate(fault.steps, 1)
            )
            yield from titled(
                f"### {label}" * (len(faults) > 1), self._path(fault.hypothesis), steps
            )

    def impact(self) -> Iterator[str]:
        impact, reach = self.state.impact, self.report.reach
        yield inline(self.report.impact_line)
        if self.report.outcome != "unfinished":
            yield from self.listing("Affected", self._items(impact.affected) or [reach.unlisted])
        yield from self.listing("Checked and healthy", self._items(impact.healthy))
        yield from self.listing("Not checked", map(inline, self.report.not_checked))
        yield self.table(
            ("Erasure set", "Drives online", "Write quorum", "Read quorum", "Headroom"),
            [
                (
                    inline(s.name),
                    f"{s.online}/{s.drives}{self.cite(s.evidence_ids)} {reach.lag(s)}".strip(),
                    str(s.write_quorum),
                    str(s.read_quorum),
                    reach.headroom(s),
                )
                for s in reach.listed_sets
            ],
        )
        yield reach.other_sets

    def _items(self, items: list[ImpactItem]) -> list[str]:
        return [inline(item.description) + self.cite(item.evidence_ids) for item in items]

    def changes(self) -> Iterator[str]:
        shown = history.by_bearing(self.state.changes)[:ROWS]
        rows = [
            (
                self.report.clock(change.time) if change.time else "",
                inline(history.change_sentence(change)) + self.cite([change.evidence_id]),
                inline(f"{history.changed_object(change)} {history.difference(change)}"),
                inline(self.say(change.who)),
                self.report.bearing(change),
            )
            for change in self.state.changes
            if change in shown
        ]
        yield self.table(("Time", "Change", "Before and after", "Who", "Bearing"), rows)
        yield self._more(len(self.state.changes), len(rows))

    def action(self, action: Action) -> str:
        text = self.field(f"{action.priority} {self.say(action.type)}", inline(action.action))
        return text + self._by(action.author) + self.cite(action.cites) + self._command(action)

    def _command(self, action: Action) -> str:
        if not action.command:
            return ""
        mark = f"\n\n**{self.say(MODEL_COMMAND)}**" if action.author == "model" else ""
        return f"{mark}\n\n{shell_block(action.command)}"

    def _confidence(self) -> Iterator[str]:
        yield bullets(map(inline, self.state.confidence.reason))
        yield from self.listing("Missing", map(inline, self.report.missing))

    def _hypotheses(self) -> Iterator[str]:
        rows = [
            (
                h.id,
                " ".join((inline(h.description) + self._by(h.author), *self._quoted(h))),
                self.say(self.report.standing(h)),
                f"{h.support_score:.2f}",
                self._why(h),
            )
            for h in self.report.contenders[:RIVALS]
        ]
        yield self.table(("Id", "Hypothesis", "Outcome", "Score", "Why"), rows)
        yield self._more(len(self.state.hypotheses), len(rows))

    def _why(self, hypothesis: Hypothesis) -> str:
        ids = hypothesis.contradicting_evidence or hypothesis.supporting_evidence
        return inline(hypothesis.reason) + ("" if ID.search(hypothesis.reason) else self.cite(ids))

    def timeline(self) -> Iterator[str]:
        """If it must be cut, the later symptoms go: never a change, the alert or the recovery."""
        moments = [moment for moment in self.report.timeline if moment.time]
        shown = sorted(moments, key=lambda moment: bool(moment.symptom))[:ROWS]
        rows = [
            (
                self.report.clock(m.time),
                inline(f"{m.event} ({m.role})" if m.role else m.event)
                + self.cite([m.symptom.id if m.symptom else "", *m.evidence_ids]),
            )
            for m in moments
            if m.time and m in shown
        ]
        yield self.table(("Time", "Event"), rows)
        yield self._more(len(moments), len(rows))

    def _also_seen(self) -> list[str]:
        apart = (
            "Nothing ties these to the target, so they play no part in the verdict or the impact."
        )
        return titled(self.say(apart), bullets(self._items(self.state.rca.also_seen)))

    def evidence(self) -> str:
        report = self.report
        cited = self._cited | {item.id for item in report.key_evidence}
        # A line that a rule found in a given item has that item's id as its origin.
        cited |= {item.origin for item in report.in_order(cited)}
        rows = [
            (inline(i.id), self.say(i.standing), self._seen(i), inline(report.origin(i)))
            for i in report.in_order(cited)
        ]
        return self.table(("Id", "Standing", "What was seen", "Source"), rows)

    def _seen(self, item: Evidence) -> str:
        seen, words = inline(self.report.seen(item)), excerpt(self.report.quoted(item), QUOTE)
        return f"{seen} “{inline(words)}”" if words else seen

    def _documents(self) -> str:
        return bullets(
            inline(f"{p.id}: {', '.join(filter(None, (p.title, p.section, self.say(p.source))))}")
            for p in self.report.documents
        )

    def _coverage(self) -> Iterator[str]:
        report, coverage, say = self.report, self.state.coverage, self.say
        if report.data_read:
            yield report.data_read
        for source in coverage.sources:
            status = f"{say(source.name)}: {say(source.status)}"
            yield ". ".join(filter(None, (status, source.detail)))
        yield from (f"{say('Left out')}: {cut}" for cut in coverage.cut)
        yield from report.remarks
        yield f"{say('This run')}: {report.effort}."
