"""What the clients share: credentials, and failures that say what to fix."""

import ssl
from base64 import b64encode
from typing import TYPE_CHECKING

from rca.errors import RcaError
from rca.settings.sources import Connection

if TYPE_CHECKING:
    from opensearchpy import OpenSearch


class SourceError(RcaError):
    """A source did not give what was asked for. `transient`: asking again may help."""

    def __init__(self, message: str, *, status: int = 0, transient: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.transient = transient


def headers(connection: Connection) -> dict[str, str]:
    """The extra headers and the credentials. It also checks that the TLS files can be used."""
    found = {name: value.get_secret_value().strip() for name, value in connection.headers.items()}
    token = connection.token.get_secret_value() if connection.token else ""
    try:
        if connection.token_file:
            token = connection.token_file.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise SourceError(f"cannot read token_file {connection.token_file}: {error}") from None
    if token:
        found["Authorization"] = f"Bearer {token.strip()}"
    if connection.username:
        password = connection.password.get_secret_value() if connection.password else ""
        pair = f"{connection.username}:{password}".encode()
        found["Authorization"] = f"Basic {b64encode(pair).decode()}"
    for name, value in found.items():
        # The HTTP libraries refuse these too, but with the secret in their message.
        if not (value.isascii() and value.isprintable()):
            raise SourceError(f"the {name} header holds a line break or a non-ASCII character")
    if connection.ca_file or connection.cert_file:
        tls_context(connection)
    return found


def tls_context(connection: Connection) -> ssl.SSLContext:
    path = connection.ca_file
    try:
        context = ssl.create_default_context(cafile=path)
        if path := connection.cert_file:
            context.load_cert_chain(path, connection.key_file, password="")
    except OSError as error:
        raise SourceError(f"cannot use the certificate {path}: {error.strerror}") from None
    if not connection.verify_tls:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def opensearch_client(connection: Connection) -> "OpenSearch":
    """A client that does not retry: Temporal does."""
    from opensearchpy import OpenSearch

    return OpenSearch(
        connection.url,
        headers=headers(connection),
        timeout=connection.timeout,
        max_retries=0,
        # The client's own options drop a client certificate when the server's is not verified.
        ssl_context=tls_context(connection) if connection.url.startswith("https") else None,
    )


def refused(url: str, status: int, reason: str) -> SourceError:
    """The error for a reply that is not a success."""
    advice = {
        401: "; check the token, or the username and password",
        403: "; the account lacks a permission",
        404: "; check the address",
    }.get(status, "")
    reason = " ".join(reason.split())[:300].rstrip(".")
    return SourceError(
        f"{url} answered {status}{f' ({reason})' if reason else ''}{advice}",
        status=status,
        transient=status in (408, 429, 500, 502, 503, 504),
    )


def unreachable(url: str, error: BaseException) -> SourceError:
    """The error for a request with no reply. The clients wrap the cause several times over."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    if isinstance(error, ssl.SSLCertVerificationError):
        return SourceError(
            f"the certificate of {url} is not trusted ({error.verify_message}); set ca_file"
        )
    if isinstance(error, ssl.SSLError):
        return SourceError(f"TLS with {url} failed ({error.reason}); check https and cert_file")
    if isinstance(error, TimeoutError):
        return SourceError(f"{url} did not answer in time", transient=True)
    cause = getattr(error, "strerror", None) or error
    return SourceError(f"cannot reach {url}: {cause}", transient=True)
