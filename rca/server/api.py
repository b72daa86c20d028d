"""The routes for programs, and the application that holds every route."""

import asyncio
import logging
import sqlite3
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import Field
from starlette.exceptions import HTTPException

from rca import __version__
from rca.errors import InputError, RcaError
from rca.report import markdown
from rca.report.view import for_reader
from rca.runs.data_folder import is_damage
from rca.server import history, pages
from rca.server.bodies import BODY, TooLargeError, read_body
from rca.server.guard import Guard
from rca.server.health import Health
from rca.server.intake import Receipt, Started
from rca.server.listing import Entry
from rca.server.messages import Message
from rca.server.parts import PAGE_SIZE, Found, Offset, Parts, Searching, Using
from rca.server.temporal_client import UnavailableError
from rca.server.views import render
from rca.sources.files.alerts import Alert, parse_alerts
from rca.sources.files.reading import parse_documents
from rca.state import Model, State

log = logging.getLogger(__name__)

JSON, YAML = "application/json", "application/yaml"


class Detail(Entry):
    alerts: list[Alert]
    state: State | None = Field(description="Null until the first run has ended")
    report: str | None = Field(description="Markdown")


class Refusal(Model):
    detail: str


router = APIRouter()


def _takes(schema: dict[str, Any], *types: str) -> dict[str, Any]:
    """Bodies go through the readers that files do, so FastAPI has to be told their shape."""
    body = {"required": True, "content": {type_: {"schema": schema} for type_ in types}}
    return {
        "status_code": 202,
        "responses": {503: {"model": Refusal, "description": "Not taken; send it again"}},
        "openapi_extra": {"requestBody": body},
    }


_ALERTS = {"type": "array", "items": {"$ref": "#/components/schemas/Alert"}}
_WEBHOOK = {"type": "object", "required": ["alerts"], "properties": {"alerts": _ALERTS}}


@router.post("/alerts", **_takes(_WEBHOOK, JSON))
async def post_alerts(request: Request, parts: Using) -> Receipt:
    """Take an Alertmanager or Grafana webhook."""
    body, zone = await read_body(request, JSON), parts.settings.timezone
    return await parts.intake.alerts(await asyncio.to_thread(parse_alerts, body, BODY, zone))


@router.post("/incidents", **_takes({"type": ["object", "array"]}, JSON, YAML))
async def post_incidents(request: Request, parts: Using, live: bool | None = None) -> Started:
    """Take what an incident file holds.

    With `live`, the workers also read their sources. By default they do so only for an incident
    that brings no evidence and names no scenario.
    """
    body, zone = await read_body(request, JSON, YAML), parts.settings.timezone
    documents = await asyncio.to_thread(parse_documents, body, BODY, zone)
    return await parts.intake.incidents(documents, live)


@router.get("/investigations")
async def list_investigations(
    parts: Using,
    search: Searching,
    limit: Annotated[int, Query(ge=1, le=1000)] = PAGE_SIZE,
    offset: Offset = 0,
) -> list[Entry]:
    """Newest first."""
    return parts.listing.entries(search, limit, offset)


@router.get("/investigations/{id}")
async def get_investigation(entry: Found, parts: Using) -> Detail:
    state = await parts.results.load(entry.id)
    report = None
    if state:
        report = await asyncio.to_thread(markdown.render, for_reader(state, parts.settings))
    return Detail(**dict(entry), alerts=parts.listing.alerts(entry.id), state=state, report=report)


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(parts: Using) -> Response:
    for part, state in Health.of(parts).model_dump(exclude={"status"}).items():
        parts.metrics.healthy.labels(part).set(state in ("up", "ok"))
    return Response(generate_latest(parts.metrics.registry), media_type=CONTENT_TYPE_LATEST)


async def get_health(parts: Using) -> Health:
    """200 whatever is down: a restart would not help, and results can still be read."""
    return Health.of(parts)


async def result(message: Message) -> None:
    """What `server.webhook_url` receives."""


async def _answer_error(request: Request, error: Exception) -> Response:
    """A page for a browser, and JSON for any other client."""
    parts: Parts = request.app.state.parts
    detail = str(error)
    headers: dict[str, str] = {}
    match error:
        case HTTPException():
            status, detail, headers = error.status_code, error.detail, dict(error.headers or {})
        case RequestValidationError():
            status = 422
            detail = "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
        case InputError():
            status = 413 if isinstance(error, TooLargeError) else 400
            # Alertmanager drops a notification that is refused, so this may be its only trace.
            log.warning("request refused", extra={"path": request.url.path, "cause": detail})
        case UnavailableError() | sqlite3.Error():
            status, headers = 503, {"Retry-After": "5"}
            parts.metrics.unavailable.inc()
            if is_damage(error):
                detail = "server.db is damaged; restart the server, which sets it aside"
            if isinstance(error, sqlite3.Error):
                log.error("the database failed", extra={"cause": detail})
        case _:
            status = 500
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": detail}, status, headers)
    id_ = "" if isinstance(error, sqlite3.Error) else request.path_params.get("id", "")
    entry = id_ and not request.url.path.endswith(id_) and parts.listing.entry(id_)
    page = render(request, "error.html", status=status, detail=detail, entry=entry)
    return HTMLResponse(page, status, headers)


def make_app(parts: Parts) -> FastAPI:
    # FastAPI's own documentation pages load scripts from the internet.
    app = FastAPI(title="rca-agent", version=__version__, docs_url=None, redoc_url=None)
    app.state.parts = parts
    refusal = {"model": Refusal, "description": "Refused; `detail` names the cause"}
    # The guard checks the token. This only puts it in the OpenAPI description.
    token = Depends(HTTPBearer(auto_error=False))
    for routes in (router, history.router, pages.router):
        app.include_router(routes, dependencies=[token], responses={"4XX": refusal})
    app.get("/healthz")(get_health)
    app.webhooks.post("result")(result)
    for kind in (HTTPException, RequestValidationError, RcaError, sqlite3.DatabaseError):
        app.add_exception_handler(kind, _answer_error)
    app.add_middleware(Guard, settings=parts.settings.server)
    return app
