"""Rendering the server's pages. Their links are relative, so they work behind a proxy or tunnel."""

from datetime import datetime
from functools import cache
from importlib.resources import files

from fastapi import Request
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rca.catalog.locale import translator
from rca.report import text
from rca.report.html import stylesheet
from rca.server.guard import form_token
from rca.server.health import troubles
from rca.server.messages import page_path
from rca.server.parts import Parts
from rca.units import counted, quantity

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(count=counted, quantity=quantity, page_path=page_path)


@cache
def asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text("utf-8")


def render(request: Request, template: str, **values: object) -> str:
    parts: Parts = request.app.state.parts
    root = "../" * (request.scope["path"].count("/") - 1) or "./"

    def when(time: datetime) -> Markup:
        local = time.astimezone(parts.zone)
        tag = Markup('<time datetime="{}">{}</time>')
        return tag.format(time.isoformat(), f"{local:%Y-%m-%d %H:%M:%S %Z}")

    def relative(url: str) -> str:
        own = f"{parts.settings.server.url}/"
        return root + url.removeprefix(own) if url.startswith(own) else url

    page = _TEMPLATES.get_template(template).render(
        _=translator(parts.settings.language),
        root=root,
        when=when,
        relative=relative,
        troubles=troubles(parts),
        stalled=not (parts.link.up and parts.link.workers),
        form_token=form_token(parts.settings.server),
        stylesheet=stylesheet() + Markup(asset("pages.css")),
        **values,
    )
    return text.printable(page)
