"""The HTTP API of Prometheus, Thanos, Mimir and VictoriaMetrics."""

from datetime import datetime
from typing import Any
from urllib.parse import urlencode

import orjson
import requests
from prometheus_api_client import PrometheusConnect
from urllib3 import Retry

from rca.connection import SourceError, headers, refused, unreachable
from rca.settings.sources import Connection, SharedStore
from rca.sources.attempt import Attempt
from rca.sources.prometheus.promql import matcher
from rca.state import Window

Result = list[dict[str, Any]]

_LONGEST_URL = 4000  # proxies commonly refuse a request line of 8 kB


class Prometheus:
    def __init__(self, connection: SharedStore, attempt: Attempt, window: Window) -> None:
        self._window = window
        self.matchers = [matcher(label, "=", value) for label, value in connection.labels.items()]
        self._api = PrometheusConnect(
            connection.url,
            headers=headers(connection),
            retry=Retry(0, read=False),
            session=_Session(connection, attempt),
        )

    def close(self) -> None:
        self._api.close()

    def within(self, *matchers: str) -> str:
        """The inside of a selector. Every selector takes this, so that it keeps to one cluster."""
        return ", ".join(filter(None, (*self.matchers, *matchers)))

    def names(self, scope: str = "") -> set[str]:
        """The metrics that have samples around the window."""
        params = {"start": self._window.start.timestamp(), "end": self._window.end.timestamp()}
        # Prometheus refuses a selector whose every matcher accepts an absent label.
        match = {"match[]": f'{{__name__!="", {inside}}}'} if (inside := self.within(scope)) else {}
        return set(self._api.get_label_values("__name__", params | match) or ())

    def at(self, time: datetime, query: str) -> Result:
        result: Result = self._api.custom_query(query, {"time": time.timestamp()})
        return result

    def over_window(self, query: str, step: int) -> Result:
        """A point every `step` seconds, the last at the window's end, where the news is."""
        start, end = self._window.start, self._window.end
        first = end.timestamp() - (end - start).total_seconds() // step * step
        exact = {"start": first, "end": end.timestamp()}  # the client would round them
        result: Result = self._api.custom_query_range(query, start, end, f"{step}s", exact)
        return result


class _Session(requests.Session):
    """Adds what the client lacks: a private CA, long queries, warnings and clear failures."""

    def __init__(self, connection: Connection, attempt: Attempt) -> None:
        super().__init__()
        self._connection, self._attempt = connection, attempt
        self.verify = connection.verify_tls and (str(connection.ca_file or "") or True)
        if connection.cert_file:
            self.cert = (
                str(connection.cert_file),
                str(connection.key_file or connection.cert_file),
            )

    def request(self, method: str, url: str, **options: Any) -> requests.Response:  # type: ignore[override]
        address = self._connection.url
        if "query" in options["params"] and len(urlencode(options["params"])) > _LONGEST_URL:
            method, options["data"] = "POST", options.pop("params")
        options["timeout"] = self._attempt.timeout(self._connection)
        options["auth"] = lambda request: request  # or ~/.netrc would replace the credentials
        try:
            # A redirect would carry the extra headers, which may be secret, to another host.
            response = super().request(method, url, allow_redirects=False, **options)
        except requests.RequestException as error:
            raise unreachable(address, error) from None
        try:
            reply = orjson.loads(response.content)
        except orjson.JSONDecodeError:
            reply = None
        if not isinstance(reply, dict):
            reply = {}
        if response.status_code != 200:
            raise refused(address, response.status_code, reply.get("error") or response.reason)
        if reply.get("status") != "success":
            raise SourceError(f"{address} did not answer as Prometheus does; check the address")
        for warning in reply.get("warnings") or ():
            # Some releases put their advice on a query's wording here; it loses no data.
            if not warning.startswith("PromQL info"):
                self._attempt.gap(f"it warned: {warning[:200]}")
        if reply.get("isPartial"):
            self._attempt.gap("it marked a reply as partial")
        response.json = lambda **_: reply  # type: ignore[method-assign]
        return response
