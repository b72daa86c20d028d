"""The routes for people: the list, a page for each investigation, its reports and its buttons."""

import asyncio
import hmac
import re
from typing import Annotated
from urllib.parse import parse_qsl, urlencode
from uuid import UUID, uuid4

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from rca.errors import InputError, RcaError
from rca.knowledge.ingest.indexing import index
from rca.reason.recheck import request_for
from rca.report import html, recheck
from rca.report.view import Report, for_reader
from rca.runs.confirmation import record_cause
from rca.runs.recheck import time_limit
from rca.server.bodies import read_body
from rca.server.guard import form_token
from rca.server.ledger import Ref
from rca.server.listing import Entry
from rca.server.parts import PAGE_SIZE, Found, Offset, Parts, Searching, Using
from rca.server.search import Search
from rca.server.views import asset, render
from rca.state import State
from rca.state.recheck import WORKFLOW as RECHECK
from rca.state.recheck import Recheck, RecheckRequest

FORM = "application/x-www-form-urlencoded"
MAX_FIELD = 4000  # characters
_BODY_TAG = re.compile(r"<body[^>]*>")

router = APIRouter(default_response_class=HTMLResponse)


@router.get("/")
async def get_list(request: Request, parts: Using, search: Searching, offset: Offset = 0) -> str:
    asked = {name: value for name, value in request.query_params.items() if value}
    total = parts.listing.count(search)

    def page_at(place: int) -> str:
        return "?" + urlencode(asked | {"offset": max(place, 0)})

    return render(
        request,
        "index.html",
        entries=parts.listing.entries(search, PAGE_SIZE, offset),
        asked=asked,
        filtered=search != Search(),
        total=total,
        offset=offset,
        newer=offset and page_at(min(offset, total) - PAGE_SIZE),
        older=offset + PAGE_SIZE < total and page_at(offset + PAGE_SIZE),
        data_bytes=parts.metrics.data_bytes,
    )


@router.get("/investigations/{id}/")
async def get_page(request: Request, entry: Found, parts: Using) -> str:
    state, lost = None, ""
    if entry.verdict:
        try:
            state = await _result(parts, entry)
        except RcaError as error:
            lost = str(error)
    return render(
        request,
        "investigation.html",
        entry=entry,
        report=state and Report(for_reader(state, parts.settings)),
        can_recheck=state and _to_recheck(state),
        lost=lost,
        alerts=sorted(parts.listing.alerts(entry.id), key=lambda alert: alert.status),
        revisions=await parts.results.revisions(entry.id),
        temporal_url=parts.listing.temporal_url,
        same_cause=parts.listing.count(Search(same_cause_as=entry.id)),
    )


@router.get("/investigations/{id}/report.html")
async def get_report(
    request: Request,
    entry: Found,
    parts: Using,
    run: Annotated[str, Query(description="The run id of an earlier revision")] = "",
) -> str:
    """Until the first run has ended, the investigation's page stands in for it."""
    if not entry.verdict:
        return await get_page(request, entry, parts)
    run_ids = [revision.workflow.run_id for revision in await parts.results.revisions(entry.id)]
    if run and run not in run_ids:
        raise HTTPException(404, "this investigation has no such revision")
    state = await _result(parts, entry, run)
    report = await asyncio.to_thread(html.render, for_reader(state, parts.settings))
    bar = render(request, "bar.html", entry=entry, earlier=run and run != run_ids[-1])
    return _BODY_TAG.sub(lambda tag: tag[0] + bar, report, count=1)


@router.get("/refresh.js", include_in_schema=False)
async def get_script() -> Response:
    return Response(asset("refresh.js"), media_type="text/javascript")


async def _form(request: Request, parts: Using) -> dict[str, str]:
    """Another site can make a browser post a form here, but cannot read the token in our own."""
    fields = dict(parse_qsl((await read_body(request, FORM)).decode(errors="replace")))
    expected = form_token(parts.settings.server)
    if not hmac.compare_digest(fields.get("token", "").encode(), expected.encode()):
        raise HTTPException(
            403, "this form is not from this server's page; reload it and try again"
        )
    for name, value in fields.items():
        if len(value) > MAX_FIELD:
            raise InputError(f"{name}: over the limit of {MAX_FIELD} characters")
    return fields


Form = Annotated[dict[str, str], Depends(_form)]


@router.post("/investigations/{id}/run", include_in_schema=False)
async def run_again(_: Form, entry: Found, parts: Using) -> Response:
    await parts.intake.run_again(entry.id)
    return RedirectResponse("./", 303)


@router.post("/investigations/{id}/recheck", include_in_schema=False)
async def start_recheck(_: Form, entry: Found, parts: Using) -> Response:
    if not (request := _to_recheck(await _result(parts, entry))):
        raise InputError("This investigation has no symptom that a live source can measure.")
    look = uuid4()
    ref, limit = _recheck_ref(entry, look), time_limit(request)
    await parts.link.start(RECHECK, request, ref, execution_timeout=limit)
    return RedirectResponse(f"recheck?look={look}", 303)


@router.get("/investigations/{id}/recheck", include_in_schema=False)
async def get_recheck(request: Request, entry: Found, parts: Using, look: UUID) -> str:
    """A look is out of date within minutes, so only Temporal keeps it."""
    ref = _recheck_ref(entry, look)
    running = await parts.link.is_running(ref)
    result = None if running else await parts.link.result(ref, Recheck)
    return render(
        request,
        "recheck.html",
        entry=entry,
        running=running,
        result=result,
        headlines=recheck.HEADLINES,
        lines=recheck.lines,
    )


def _to_recheck(state: State) -> RecheckRequest | None:
    request = request_for(state)
    return request if state.options.live and request.symptoms else None


def _recheck_ref(entry: Entry, look: UUID) -> Ref:
    return Ref(entry.id, f"{entry.id}-recheck-{look}")


@router.post("/investigations/{id}/confirm", include_in_schema=False)
async def confirm(request: Request, form: Form, entry: Found, parts: Using) -> str:
    state, settings = await _result(parts, entry), parts.settings
    told = form.get("cause", ""), form.get("fix", "")
    cause, path = await asyncio.to_thread(record_cause, settings, state, *told)
    parts.results.confirmed(entry.id, cause)
    try:
        problems = (await asyncio.to_thread(index, settings, [path])).unreadable
    except RcaError as error:
        problems = [f"{error}. The cause is recorded; `rca index {path}` indexes it"]
    return render(request, "confirmed.html", entry=entry, cause=cause, problems=problems)


async def _result(parts: Parts, entry: Entry, run_id: str = "") -> State:
    results = parts.results
    found = asyncio.to_thread(results.store.load, run_id) if run_id else results.load(entry.id)
    if state := await found:
        return state
    if entry.verdict:
        raise RcaError("The full result is no longer on this server's disk. Run it again.")
    raise InputError("This investigation has no result yet.")
