"""Who may use the server."""

import base64
import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from rca.errors import InputError
from rca.settings.server import ServerSettings


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_exposure(settings: ServerSettings) -> None:
    if not settings.token and not is_loopback(settings.host):
        raise InputError(
            f"server.host: {settings.host!r} is not a loopback address, so it needs a token: "
            "set RCA_SERVER__TOKEN"
        )


class Guard:
    """Stands before the router, so that no route, present or future, can be left open."""

    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app = app
        self._token = settings.token.get_secret_value().encode()
        self._public_host = urlsplit(settings.url).hostname

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["path"] == "/healthz" else self._refusal(Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> Response | None:
        if self._token:
            if hmac.compare_digest(_presented(headers), self._token):
                return None
            return JSONResponse(
                {"detail": "missing or wrong token: send it as a bearer token or as the password"},
                401,
                # Makes a browser ask for the token.
                {"WWW-Authenticate": 'Basic realm="rca", charset="UTF-8"'},
            )
        # A web page can point a name of its own at 127.0.0.1, and so read and post as a local user.
        host = _without_port(headers.get("host", "").lower())
        if is_loopback(host) or host == self._public_host:
            return None
        return JSONResponse(
            {"detail": "with no token set, Host must be loopback or that of server.public_url"}, 403
        )


def _without_port(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _presented(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").encode("latin-1").partition(b" ")
    if scheme.lower() == b"basic":
        try:
            return base64.b64decode(credentials).partition(b":")[2]
        except ValueError:
            return b""
    return credentials.strip() if scheme.lower() == b"bearer" else b""
