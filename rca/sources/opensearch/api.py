"""Searching the indices that hold logs."""

from collections.abc import Callable
from typing import Any

import orjson
from opensearchpy import exceptions

from rca.connection import SourceError, opensearch_client, refused, unreachable
from rca.settings.sources import OpenSearchSettings
from rca.sources.attempt import Attempt
from rca.sources.opensearch.log_layout import Layout, layouts, wanted_fields

Json = dict[str, Any]


class LogStore:
    def __init__(self, settings: OpenSearchSettings, attempt: Attempt) -> None:
        self._settings, self._attempt = settings, attempt
        self._client = opensearch_client(settings)

    def close(self) -> None:
        self._client.close()

    def layouts(self) -> dict[Layout, list[str]]:
        """Each way in which logs are stored, with the indices that store them so."""
        index, custom = self._settings.index, self._settings.fields
        reply = self._call(self._client.indices.get_field_mapping, fields=wanted_fields(custom))
        found: dict[Layout, list[str]] = {}
        mapped: set[str] = set()
        for name, entry in sorted(reply.items()):
            fields = entry.get("mappings", {}) if isinstance(entry, dict) else {}
            mapping = {path: leaf for path, f in fields.items() for leaf in f["mapping"].values()}
            mapped |= mapping.keys()
            for layout in layouts(mapping, custom):
                found.setdefault(layout, []).append(name)
        if not reply:
            raise SourceError(f"no index matches {index}; set sources.opensearch.index")
        if absent := sorted(set(custom.values()) - mapped):
            raise SourceError(f"{index} has no field {absent[0]}; check sources.opensearch.fields")
        if not found:
            raise SourceError(
                f"no index in {index} has log fields of a known shape; name the time, text, "
                "namespace and pod fields in sources.opensearch.fields"
            )
        return found

    def search(self, body: Json) -> Json:
        # The server gives up a little before we do, and so returns what it has.
        limit = f"{self._attempt.timeout(self._settings) * 800:.0f}ms"
        reply = self._call(self._client.search, body=orjson.dumps(body | {"timeout": limit}))
        if reply.get("timed_out"):
            self._attempt.gap("a search ran out of time, and returned only some lines")
        if (shards := reply.get("_shards", {})).get("failed"):
            reasons = (f["reason"].get("reason") or "" for f in shards.get("failures", ()))
            self._attempt.gap(
                f"{shards['failed']} of {shards['total']} shards failed ({next(reasons, '')[:200]})"
            )
        elif shards.get("successful", 0) < shards.get("total", 0):
            self._attempt.gap(f"only {shards['successful']} of {shards['total']} shards answered")
        return reply

    def _call(self, method: Callable[..., Any], **arguments: Any) -> Json:
        url = self._settings.url
        try:
            reply = method(
                index=self._settings.index,
                ignore_unavailable=True,
                request_timeout=self._attempt.timeout(self._settings),
                **arguments,
            )
        except exceptions.ConnectionError as error:
            raise unreachable(url, error) from None
        except exceptions.TransportError as error:
            if error.status_code == 404 and error.error == "{}":  # the mappings of no index
                return {}
            reason = str(error.error) if isinstance(error.info, dict) else ""
            raise refused(url, int(error.status_code), reason) from None
        except exceptions.SerializationError:
            reply = None
        if not isinstance(reply, dict):
            raise SourceError(f"{url} did not answer as OpenSearch does; check the address")
        return reply
