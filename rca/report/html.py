"""The full report as one HTML file, which needs no network and no script."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from rca.report import chart, history, links, notes, text, traces
from rca.report.view import Report
from rca.state import State
from rca.units import counted, quantity

FEATURED_CHARTS = 3

_HYPHENATED = re.compile(r"(?<!\S)[^\s-]+-\S+")


def render(state: State) -> str:
    page = _Page(Report(state))
    report = page.report
    names = {"state": report.state, "report": report, "page": page, "_": report.say}
    return text.printable(_template().render(names))


@cache
def stylesheet() -> Markup:
    sheets = (files(__package__) / "templates" / name for name in ("report.css", "traces.css"))
    return Markup("".join(sheet.read_text("utf-8") for sheet in sheets))


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,  # a command renders once, and folding constants costs more than it saves
    )
    environment.filters.update(
        anchor=_anchor, count=counted, duration=text.duration, quantity=quantity
    )
    environment.globals.update(
        stylesheet=stylesheet(),
        history=history,
        MODEL_COMMAND=notes.MODEL_COMMAND,
        OVERRULED=notes.OVERRULED,
    )
    return environment.get_template("report.html")


def _anchor(id_: str) -> str:
    """Users choose ids too. None can take a section's anchor, since those hold a colon."""
    return quote(id_, safe="", errors="backslashreplace")


class _Page:
    """What only the HTML report has: links, charts and the matrix."""

    def __init__(self, report: Report) -> None:
        self.report, state = report, report.state
        self.matrix = links.matrix(report)
        self.cited_by = links.cited_by(state)
        key = [item.id for item in report.key_evidence]
        cited = {*key, *self.cited_by}.union(
            (item.id for row in self.matrix.rows for item in row.items),
            *(item.evidence_ids for item in state.impact.affected + state.impact.healthy),
            *(erasure_set.evidence_ids for erasure_set in report.reach.listed_sets),
            *(item.evidence_ids for item in state.rca.also_seen),
            *(moment.evidence_ids for moment in report.timeline),
        )
        self.cited = report.in_order(cited)
        self.uncited = report.in_order(report.evidence.keys() - cited)
        self.charts = chart.charts(self.cited)
        drawn = (self.charts[id_] for id_ in key if id_ in self.charts)
        self.featured = [one for one in drawn if not one.flat][:FEATURED_CHARTS]
        self.service_graph, self.comparison = traces.service_graph(state), traces.comparison(state)
        self._links: dict[str, str] = {}

    def link(self, id_: str) -> Markup:
        return Markup(self._link(id_))

    def links(self, ids: Iterable[str], most: int = 6) -> Markup:
        """Links to the ids that the report holds. Any past `most` unfold on a click."""
        found = [self._link(id_) for id_ in dict.fromkeys(ids) if self.report.has(id_)]
        if len(found) > most + 1:
            rest = f"<summary>+{len(found) - most}</summary> {' '.join(found[most:])}"
            found[most:] = [f'<details class="more">{rest}</details>']
        return Markup(" ".join(found))

    def prose(self, words: str) -> Markup:
        """Text in which each id is a link, and each quoted command is set as code."""
        marked = text.CODE.sub(r"<code>\1</code>", str(escape(words)))
        return Markup(text.ID.sub(lambda found: self._link(found[0]), marked))

    @staticmethod
    def unbroken(words: str) -> Markup:
        """Text whose lines do not break at the hyphens of a host's name."""
        return Markup(_HYPHENATED.sub(r'<span class="name">\g<0></span>', str(escape(words))))

    def _link(self, id_: str) -> str:
        if not self.report.has(id_):
            return str(escape(id_))
        if id_ not in self._links:
            hint = escape(text.excerpt(self.report.titles[id_][:1000], 160))
            self._links[id_] = (
                f'<a class="id" href="#{_anchor(id_)}" title="{hint}">{escape(id_)}</a>'
            )
        return self._links[id_]
