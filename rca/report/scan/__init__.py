"""A scan as plain text, Markdown and HTML."""

from collections.abc import Iterator
from datetime import tzinfo
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from rca.catalog.locale.translator import Translator
from rca.report.html import stylesheet
from rca.report.markup import inline, shell_block
from rca.report.text import duration, one_line, printable
from rca.state.scan import Fault, Risk, Scan
from rca.units import counted

MOST_REPORTS = 20  # faults, the worst first, that get a full report of their own
MOST_NAMED = 4  # of a fault's reach


class Row(NamedTuple):
    fault: Fault
    title: str
    facts: list[str]


class ScanView:
    """The words that all three forms share."""

    def __init__(self, scan: Scan, say: Translator, zone: tzinfo | None = None) -> None:
        self.scan, self.say = scan, say
        time = f"{scan.time.astimezone(zone):%F %H:%M %Z}"
        places = say(counted(len(scan.namespaces), "namespace")) if scan.namespaces else ""
        self.context = " · ".join(filter(None, (places, time)))
        self.rows = [Row(f, self._said(f.description), list(self._facts(f))) for f in scan.faults]
        self.risks = [self._risk(risk) for risk in scan.risks]
        coverage = scan.coverage
        gaps = [f"{gap.name}: {gap.detail}" for gap in coverage.gaps]
        self.unchecked = list(map(self._said, (*gaps, *coverage.cut, *coverage.not_checked)))

    @property
    def headline(self) -> str:
        scan = self.scan
        if scan.faults:
            return self.say(f"Found {counted(len(scan.faults), 'fault')}")
        return self.say(
            "No fault found" if scan.is_complete else "No fault found, but the scan is incomplete"
        )

    def _facts(self, fault: Fault) -> Iterator[str]:
        say = self.say
        yield say(f"{fault.confidence} confidence" if fault.cause else "Cause not known")
        if fault.recovered_at:
            yield say(f"Ended {_span((self.scan.time - fault.recovered_at).total_seconds())} ago")
        elif fault.since:
            yield say(f"Began {_span((self.scan.time - fault.since).total_seconds())} ago")
        else:
            yield say("Age not known")
        names = ", ".join(fault.reach[:MOST_NAMED])
        more = len(fault.reach) - MOST_NAMED
        yield self._said(f"Affects {names} and {more} more" if more > 0 else f"Affects {names}")

    def _risk(self, risk: Risk) -> str:
        said = self._said(risk.description)
        if not risk.due:
            return said
        left = _span((risk.due - self.scan.time).total_seconds())
        return f"{said} {self.say(f'At this rate it is full in {left}.')}"

    def _said(self, sentence: str) -> str:
        return one_line(self.say(sentence))


def _span(seconds: float) -> str:
    return (
        f"{seconds / 86400:.0f} days" if seconds >= 2 * 86400 else duration(max(round(seconds), 1))
    )


def lines(view: ScanView) -> Iterator[str]:
    """For a terminal, a mail from cron, or another program."""
    yield f"{view.headline} · {view.context}"
    for number, row in enumerate(view.rows, 1):
        yield from ("", f"{number:>2}. {row.title}", f"    {' · '.join(row.facts)}")
    for title, items in (("About to break", view.risks), ("Not checked", view.unchecked)):
        if items:
            yield from ("", view.say(title), *(f"  - {item}" for item in items))


def markdown(view: ScanView) -> str:
    parts = [f"# {view.headline}", view.context]
    for number, (fault, title, facts) in enumerate(view.rows, 1):
        parts += (f"## {number}. {inline(title)}", inline(" · ".join(facts)))
        parts.append("\n".join(f"- {inline(view.say(line))}" for line in fault.evidence))
        if fault.command:
            parts += (f"{view.say('Do first')}:", shell_block(fault.command))
        if number <= MOST_REPORTS:
            parts.append(f"[{view.say('Report')}]({fault.id}/report.md)")
    for title, items in (("About to break", view.risks), ("Not checked", view.unchecked)):
        if items:
            parts += (f"## {view.say(title)}", "\n".join(f"- {inline(item)}" for item in items))
    return "\n\n".join(filter(None, parts)) + "\n"


def html(view: ScanView) -> str:
    loader = PackageLoader(__package__)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    page = environment.get_template("scan.html")
    return printable(
        page.render(view=view, reports=MOST_REPORTS, stylesheet=stylesheet(), _=view.say)
    )
