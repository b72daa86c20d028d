"""The HTTP routes."""

import asyncio
import logging
import sqlite3
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import Field

from rca import __version__
from rca.errors import InputError
from rca.parsing import MB
from rca.report import html, markdown
from rca.server import pages
from rca.server.guard import Guard
from rca.server.intake import Intake, Receipt, Started, TooLargeError
from rca.server.listing import Entry, Listing
from rca.server.messages import Message
from rca.server.metrics import Metrics
from rca.server.results import Results
from rca.server.temporal_client import Link, UnavailableError
from rca.settings import Settings
from rca.sources.files.alerts import Alert, parse_alerts
from rca.sources.files.reading import parse_documents
from rca.state import Model, State

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 16 * MB
PAGE_SIZE = 100
JSON, YAML = "application/json", "application/yaml"
BODY = "request body"


@dataclass(frozen=True)
class Parts:
    settings: Settings
    intake: Intake
    listing: Listing
    results: Results
    link: Link
    metrics: Metrics


class Detail(Entry):
    alerts: list[Alert]
    state: State | None = Field(description="Null until the first run has ended")
    report: str | None = Field(description="Markdown")


class Health(Model):
    status: Literal["ok"] = "ok"
    temporal: Literal["up", "down"]


class Refusal(Model):
    detail: str


async def _parts(request: Request) -> Parts:
    parts: Parts = request.app.state.parts
    return parts


Using = Annotated[Parts, Depends(_parts)]
Offset = Annotated[int, Query(ge=0, le=10**9)]


async def _entry(id: str, parts: Using) -> Entry:
    if not (entry := parts.listing.entry(id)):
        raise HTTPException(404, "no investigation has this id")
    return entry


Found = Annotated[Entry, Depends(_entry)]

# The guard checks the token. This only puts it in the OpenAPI description.
router = APIRouter(
    dependencies=[Depends(HTTPBearer(auto_error=False))],
    responses={"4XX": {"model": Refusal, "description": "Refused; `detail` names the cause"}},
)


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
    body, zone = await _read(request, JSON), parts.settings.timezone
    return await parts.intake.alerts(await asyncio.to_thread(parse_alerts, body, BODY, zone))


@router.post("/incidents", **_takes({"type": ["object", "array"]}, JSON, YAML))
async def post_incidents(request: Request, parts: Using, live: bool | None = None) -> Started:
    """Take what an incident file holds.

    With `live`, the workers also read their sources. By default they do so only for an incident
    that brings no evidence and names no scenario.
    """
    body, zone = await _read(request, JSON, YAML), parts.settings.timezone
    documents = await asyncio.to_thread(parse_documents, body, BODY, zone)
    return await parts.intake.incidents(documents, live)


@router.get("/investigations")
async def list_investigations(
    parts: Using, limit: Annotated[int, Query(ge=1, le=1000)] = PAGE_SIZE, offset: Offset = 0
) -> list[Entry]:
    """Newest first."""
    return parts.listing.entries(limit, offset)


@router.get("/investigations/{id}")
async def get_investigation(entry: Found, parts: Using) -> Detail:
    state = await parts.results.load(entry.id)
    report = await asyncio.to_thread(markdown.render, state) if state else None
    return Detail(**dict(entry), alerts=parts.listing.alerts(entry.id), state=state, report=report)


@router.get("/investigations/{id}/report.html", response_class=HTMLResponse)
async def get_report(entry: Found, parts: Using) -> str:
    state = await parts.results.load(entry.id)
    return await asyncio.to_thread(html.render, state) if state else pages.pending(entry)


@router.get("/", response_class=HTMLResponse)
async def get_page(parts: Using, offset: Offset = 0) -> str:
    entries = parts.listing.entries(PAGE_SIZE + 1, offset)
    older = offset + PAGE_SIZE if len(entries) > PAGE_SIZE else None
    return pages.index(entries[:PAGE_SIZE], older, parts.link)


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(parts: Using) -> Response:
    return Response(generate_latest(parts.metrics.registry), media_type=CONTENT_TYPE_LATEST)


async def get_health(parts: Using) -> Health:
    """200 even without Temporal: a restart would not help, and results can still be read."""
    return Health(temporal="up" if parts.link.up else "down")


async def result(message: Message) -> None:
    """What `server.webhook_url` receives."""


async def _read(request: Request, *types: str) -> bytes:
    # Any web page can post a form or plain text here. For these types a browser asks first.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() not in types:
        raise HTTPException(415, f"Content-Type must be {' or '.join(types)}")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise TooLargeError(f"{BODY}: larger than the limit of {MAX_BODY_BYTES // MB} MB")
    return bytes(body)


async def _refuse(request: Request, error: Exception) -> Response:
    status = 413 if isinstance(error, TooLargeError) else 400
    # Alertmanager drops a notification that is refused, so this line may be its only trace.
    log.warning("request refused", extra={"path": request.url.path, "cause": str(error)})
    return JSONResponse({"detail": str(error)}, status)


async def _put_off(request: Request, error: Exception) -> Response:
    request.app.state.parts.metrics.unavailable.inc()
    if isinstance(error, sqlite3.Error):
        log.error("the database failed", extra={"cause": str(error)})
    return JSONResponse({"detail": str(error)}, 503, {"Retry-After": "5"})


def make_app(parts: Parts) -> FastAPI:
    # FastAPI's own documentation pages load scripts from the internet.
    app = FastAPI(title="rca-agent", version=__version__, docs_url=None, redoc_url=None)
    app.state.parts = parts
    app.include_router(router)
    app.get("/healthz")(get_health)
    app.webhooks.post("result")(result)
    app.add_exception_handler(InputError, _refuse)
    app.add_exception_handler(UnavailableError, _put_off)
    app.add_exception_handler(sqlite3.OperationalError, _put_off)
    app.add_middleware(Guard, settings=parts.settings.server)
    return app
