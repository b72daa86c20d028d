"""The way in to the embedded server's UI, for `rca serve` and `rca ui`."""

import asyncio

import httpx
from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from starlette.responses import RedirectResponse

from rca.runs import embedded
from rca.server.guard import Guard, is_owner
from rca.settings.server import ServerSettings

_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]
_ASKED = ("accept", "content-type", "cookie", "x-csrf-token", "if-none-match", "sec-fetch-site")
_ANSWERED = ("content-type", "set-cookie", "location", "cache-control", "etag")
# The UI brings a policy of its own in each page, which the server's would overrule.
_POLICY = "frame-ancestors 'none'"


def ui_app(server: embedded.Server) -> FastAPI:
    """The UI alone, for its owner on this machine."""
    app = FastAPI(openapi_url=None)
    app.include_router(ui_routes(server, has_token=False))
    app.add_middleware(Guard, settings=ServerSettings())
    return app


def ui_routes(server: embedded.Server, *, has_token: bool) -> APIRouter:
    """Where no token is asked for, only the user who owns the data folder is let through."""
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    @router.get(embedded.UI_PATH)
    async def to_the_ui() -> Response:
        return RedirectResponse(f"{embedded.UI_PATH}/")

    @router.api_route(embedded.UI_PATH + "/{path:path}", methods=_METHODS)
    async def relay(request: Request) -> Response:
        if not has_token and not await asyncio.to_thread(is_owner, request):
            raise HTTPException(403, "Temporal's UI is only for the user who runs rca")
        try:
            reply = await _forward(server, request)
        except httpx.HTTPError:
            raise HTTPException(503, "Temporal's UI does not answer") from None
        is_json = reply.headers.get("content-type", "").startswith("application/json")
        body = server.seal.open_json(reply.content) if server.seal and is_json else reply.content
        answer = Response(body, reply.status_code, {"Content-Security-Policy": _POLICY})
        for name, value in reply.headers.multi_items():
            if name in _ANSWERED:
                answer.headers.append(name, value)
        return answer

    return router


async def _forward(server: embedded.Server, request: Request) -> httpx.Response:
    path = b"?".join(filter(None, (request.scope["raw_path"], request.scope["query_string"])))
    transport = httpx.AsyncHTTPTransport(uds=server.ui_socket, verify=False)  # it is plain HTTP
    async with httpx.AsyncClient(transport=transport, timeout=90) as client:
        return await client.request(
            request.method,
            httpx.URL(f"http://127.0.0.1:{server.ui_port}").copy_with(raw_path=path),
            headers={name: request.headers[name] for name in _ASKED if name in request.headers},
            content=await request.body(),
        )
