"""The HTTP API that Jaeger's own pages use."""

from typing import Any

import httpx
import orjson

from rca.connection import SourceError, headers, refused, tls_context, unreachable
from rca.settings.sources import Connection
from rca.sources.attempt import Attempt
from rca.sources.jaeger.records import from_jaeger, of_known_shape
from rca.sources.jaeger.sampling import Stretch
from rca.state.raw import Span

_OWN_SERVICES = ("jaeger-query", "jaeger-all-in-one", "jaeger")  # it traces its own requests


class JaegerApi:
    def __init__(self, connection: Connection, attempt: Attempt) -> None:
        self._connection, self._attempt = connection, attempt
        self._client = httpx.Client(
            headers=headers(connection),
            verify=connection.url.startswith("https") and tls_context(connection),
            auth=lambda request: request,  # or ~/.netrc would replace the credentials
        )

    def close(self) -> None:
        self._client.close()

    def services(self, stretch: Stretch) -> list[str]:
        return [str(name) for name in self._get("services") if name not in _OWN_SERVICES]

    def traces(self, services: list[str], stretch: Stretch, each: int) -> list[Span]:
        start, end = (round(seconds * 1e6) for seconds in stretch)
        spans: list[Span] = []
        for service in services:
            found = self._get("traces", service=service, start=start, end=end, limit=each)
            with of_known_shape(self._connection.url, "Jaeger's traces"):
                for trace in found:
                    processes, origin = trace["processes"], f"{self._connection.url}/api/traces"
                    spans += (
                        from_jaeger(span, processes[span["processID"]], origin)
                        for span in trace["spans"]
                    )
        return spans

    def _get(self, path: str, **params: str | int) -> list[Any]:
        url, timeout = self._connection.url, self._attempt.timeout(self._connection)
        try:
            response = self._client.get(f"{url}/api/{path}", params=params, timeout=timeout)
        except httpx.TimeoutException:
            raise unreachable(url, TimeoutError()) from None
        except httpx.HTTPError as error:
            raise unreachable(url, error) from None
        try:
            reply = orjson.loads(response.content)
            found = list(reply["data"] or ())
            errors = [str(error["msg"]) for error in reply.get("errors") or ()]
        except (LookupError, TypeError, ValueError):
            found, errors = None, []
        if response.status_code != 200:
            raise refused(
                url, response.status_code, errors[0] if errors else response.reason_phrase
            )
        if found is None:
            raise SourceError(f"{url} did not answer as Jaeger does; check the address")
        for message in errors:
            self._attempt.gap(f"it warned: {message[:200]}")
        return found
