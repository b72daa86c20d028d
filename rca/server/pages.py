"""The server's own pages. Their links are relative, so they work behind a proxy or a tunnel."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from rca.report import text
from rca.report.html import stylesheet
from rca.server.listing import Entry
from rca.server.results import report_path
from rca.server.temporal_client import Link
from rca.units import counted

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(count=counted, report_path=report_path)


def index(entries: Sequence[Entry], older: int | None, link: Link) -> str:
    return _render("index.html", entries=entries, older=older, link=link)


def pending(entry: Entry) -> str:
    """In place of a report that does not exist yet."""
    return _render("pending.html", entry=entry)


def _render(name: str, **values: object) -> str:
    return text.printable(_TEMPLATES.get_template(name).render(stylesheet=stylesheet(), **values))
