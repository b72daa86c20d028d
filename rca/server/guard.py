"""Who may use the server."""

import base64
import hmac
import ipaddress
import os
import secrets
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rca.errors import InputError
from rca.settings.server import ServerSettings

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "script-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}

_UNTIL_RESTART = secrets.token_hex()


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


def form_token(settings: ServerSettings) -> str:
    """What the server's own forms carry. It gives nothing away about the server's token."""
    key = settings.token.get_secret_value() or _UNTIL_RESTART
    return hmac.new(key.encode(), b"form", "sha256").hexdigest()


def is_owner(request: Request) -> bool:
    """Whether the other end of a loopback connection belongs to the user who runs this process."""
    peer, own = request.scope["client"], request.scope["server"]
    if not is_loopback(peer[0]):
        return False
    if sys.platform == "linux":
        ends = [_as_in_proc(*peer), _as_in_proc(*own)]
        table = Path("/proc/net/tcp6" if ":" in peer[0] else "/proc/net/tcp").read_text()
        established = (row for row in map(str.split, table.splitlines()) if row[3] == "01")
        return any(row[1:3] == ends and int(row[7]) == os.getuid() for row in established)
    command = ["lsof", "-nP", "-Fn", "-a", f"-u{os.getuid()}", f"-iTCP:{peer[1]}"]
    listed = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    return f"n{peer[0]}:{peer[1]}->{own[0]}:{own[1]}" in listed.split()


def _as_in_proc(host: str, port: int) -> str:
    """The kernel prints an address as 32-bit words in the machine's byte order."""
    words = memoryview(ipaddress.ip_address(host).packed).cast("I")
    return "".join(f"{word:08X}" for word in words) + f":{port:04X}"


class Guard:
    """Stands before the router, so that no route, present or future, can be left open."""

    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app = app
        self._token = settings.token.get_secret_value().encode()
        self._public_host = urlsplit(settings.url).hostname

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = None if scope["path"] == "/healthz" else self._refusal(Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send_with_headers)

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
