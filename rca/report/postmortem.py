"""A draft of the write-up after an incident. What the data cannot say is marked for its author."""

from collections.abc import Iterator

from rca.report import history
from rca.report.markdown import Ticket
from rca.report.markup import bullets, inline
from rca.report.text import duration, sentence
from rca.report.view import Report
from rca.state import State


def render(state: State) -> str:
    return _Postmortem(Report(state)).text()


class _Postmortem(Ticket):
    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self._cause = report.confirmed_cause
        self._fix = report.confirmed.fix if report.confirmed else ""

    def claims(self) -> Iterator[str]:
        incident = self.state.incident
        yield f"# {self.say('Postmortem')}: {inline(incident.alert_name or incident.id)}"
        yield inline(" · ".join(self.report.context))
        yield from self.section("Summary", self._summary())
        yield from self.section("Impact and duration", (self._duration(), *self.impact()))
        yield from self.section(f"Timeline ({self.report.zone})", self.timeline())
        yield from self.section("Changes", self.changes())
        yield from self.section("Cause", self._why_it_happened())
        yield from self.section("What fixed it", self._what_fixed_it())
        yield from self.section("Follow-ups", [bullets(f"[ ] {t}" for t in self._follow_ups())])

    def grounds(self) -> Iterator[str]:
        yield from self.section("Evidence", [self.evidence()])

    def _summary(self) -> Iterator[str]:
        report = self.report
        effect = sentence(self.state.impact.user_impact)
        ended = report.recovery if not report.corrected else ""
        yield inline(" ".join((report.answer, effect, ended)))
        yield from self.reported()
        yield from (f"> {self.field('Warning', inline(warning))}" for warning in report.warnings)

    def _duration(self) -> str:
        report, window = self.report, self.state.coverage.window
        alerted, ended = self.state.incident.timestamp, self.state.rca.recovered_at
        began = min(filter(None, (report.began, alerted)), default=None)
        times = {"First sign": report.began, "Reported": alerted, "Recovered": ended}
        lines = [self.field(label, report.clock.in_full(t)) for label, t in times.items() if t]
        if report.outcome == "no_fault_found":
            return bullets(lines)
        if began and ended and began <= ended:
            lasted = duration((ended - began).total_seconds())
        elif began and window and began < window.end:
            so_far = duration((window.end - began).total_seconds())
            lasted = self.say(f"At least {so_far}: the data ends before any recovery.")
        else:
            lasted = self.say("Not known")
        return bullets((*lines, self.field("Duration", lasted)))

    def _why_it_happened(self) -> Iterator[str]:
        if self._cause:
            yield self.field("Confirmed cause", inline(self._cause))
        if self.report.corrected:
            yield self.field("The investigation had said", inline(" ".join(self.report.statements)))
            return
        if not self._cause:
            yield from self.answer()
            yield f"*{self.say('Not confirmed yet. `rca confirm` records the true cause.')}*"
        yield from self.chains()

    def _what_fixed_it(self) -> Iterator[str]:
        yield inline(self._fix)
        fixes = [change for change in self.state.changes if change.role == "ended"]
        yield bullets(
            inline(f"{self.report.clock(c.time) if c.time else ''} {history.change_sentence(c)}")
            + self.cite([c.evidence_id])
            for c in fixes
        )
        if not (self._fix or fixes) and self.report.outcome != "no_fault_found":
            yield f"*{self.say('The data does not show it. `rca confirm --fix` records it.')}*"

    def _follow_ups(self) -> Iterator[str]:
        settled = self._fix or self.state.rca.recovered_at
        for action in self.report.actions:
            if action.type == "prevention" or (action.type == "mitigation" and not settled):
                yield inline(action.action)
        if not self._cause and self.report.outcome != "no_fault_found":
            yield from (self.field("Collect", inline(gap)) for gap in self.report.missing)
        for item in self.state.rca.also_seen:
            yield self.field("Look into", inline(item.description)) + self.cite(item.evidence_ids)
        wanted = self.report.missing
        gaps = (gap for gap in self.report.not_checked if self._cause or gap not in wanted)
        yield from (self.field("Close the blind spot", inline(gap)) for gap in gaps)
