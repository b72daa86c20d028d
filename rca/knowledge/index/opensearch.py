"""The index in OpenSearch: an alias, moved to each new generation once that is complete."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import orjson
from opensearchpy import ConnectionError as NoReply
from opensearchpy import NotFoundError, OpenSearch, SerializationError, TransportError, helpers

from rca.connection import opensearch_client, refused, unreachable
from rca.errors import RcaError
from rca.knowledge.index import dsl
from rca.knowledge.index.chunk import Chunk
from rca.knowledge.index.filters import Rule
from rca.knowledge.index.store import Manifest, NoIndex, Query, Ranking, Rankings, Vectors
from rca.settings.knowledge import IndexSettings

_WRITING = 600  # seconds for a request that writes


class OpenSearchStore:
    def __init__(self, settings: IndexSettings) -> None:
        self.name = f"{settings.url}/{settings.index}"
        self._settings = settings
        self._alias = settings.index
        self._serving: str | None = None  # the generation that `manifest` last saw

    def manifest(self) -> Manifest | None:
        with self._client() as client:
            try:
                reply = client.search(index=self._alias, body=dsl.MANIFEST)
            except NotFoundError as error:
                if error.error != "index_not_found_exception":
                    raise
                return None
        manifest = self._manifest(reply)
        self._serving = reply["hits"]["hits"][0]["_index"]
        return manifest

    def digests(self) -> dict[str, str]:
        return {found["source"]: found["digest"] for found in self._scan("source", "digest")}

    def chunks(self) -> Iterator[Chunk]:
        return (Chunk.model_validate_json(found["chunk"]) for found in self._scan("chunk"))

    def rank(self, queries: Sequence[Query], rules: list[Rule], depth: int) -> Rankings:
        """Every half of every query, and the manifest, in one request."""
        searches: dict[tuple[int, str], dsl.Body] = {}
        for i, (terms, vector, related) in enumerate(queries):
            if terms:
                searches[i, "keywords"] = dsl.keywords(terms, related, rules, depth)
                searches[i, "verbatim"] = dsl.verbatim(terms, rules, depth)
            if vector is not None:
                searches[i, "vectors"] = dsl.nearest(vector, rules, depth)
        body = _lines({}, (dsl.MANIFEST, *searches.values()))
        with self._client() as client:
            first, *replies = client.msearch(index=self._alias, body=body)["responses"]
        manifest = self._manifest(first)
        keys = {}
        chunks: dict[str, str] = {}
        for (i, half), reply in zip(searches, replies, strict=True):
            if half == "vectors" and not queries[i].comparable(manifest):
                continue
            hits = self._hits(reply)
            keys[i, half] = [hit["_id"] for hit in hits]
            chunks |= {hit["_id"]: hit["fields"]["chunk"][0] for hit in hits}
        rankings = [
            Ranking(*(keys.get((i, half), []) for half in Ranking._fields))
            for i in range(len(queries))
        ]
        parsed = {key: Chunk.model_validate_json(text) for key, text in chunks.items()}
        return Rankings(manifest, rankings, parsed)

    @contextmanager
    def draft(self, dimensions: int, empty: bool) -> Iterator["_Draft"]:
        name, serving = f"{self._alias}-gen-{time.time_ns()}", self._serving
        with self._client(_WRITING) as client:
            draft = _Draft(client, name, self._alias, serving)
            try:
                if empty:
                    client.indices.create(index=name, body=dsl.index_body(dimensions))
                else:  # a clone shares the files of its source, so it costs next to nothing
                    client.indices.clone(index=serving, target=name, body=dsl.WRITABLE)
                yield draft
            except BaseException:
                # The first error is the one to report; the next run removes what is left.
                with suppress(TransportError):
                    if not client.indices.exists_alias(index=name, name=self._alias):
                        client.indices.delete(index=name)
                raise

    def _scan(self, *fields: str) -> Iterator[dict[str, str]]:
        query = {"query": {"exists": {"field": "source"}}, "stored_fields": list(fields)}
        with self._client() as client:
            for hit in helpers.scan(client, query, index=self._serving):
                yield {name: values[0] for name, values in hit["fields"].items()}

    def _manifest(self, reply: object) -> Manifest:
        if not isinstance(reply, dict) or not {"hits", "error"} & reply.keys():
            raise RcaError(f"{self._settings.url} does not answer as OpenSearch does")
        if reply.get("error", {}).get("type") == "index_not_found_exception":
            raise NoIndex(self.name)
        hits = self._hits(reply)
        if len(hits) != 1 or not _generation(self._alias, hits[0]["_index"]):
            raise RcaError(
                f"{self.name} was not made by `rca index`; "
                "set knowledge.opensearch.index to a name that is not in use"
            )
        return Manifest.model_validate_json(hits[0]["fields"]["chunk"][0]).readable(self.name)

    def _hits(self, reply: dict[str, Any]) -> list[dict[str, Any]]:
        """A search can fail, or answer in part, inside a reply whose status is 200."""
        if "error" in reply:
            raise refused(self.name, reply["status"], _reason(reply))
        if reply["timed_out"] or reply["_shards"]["failed"]:
            raise RcaError(f"{self.name} answered only in part: a shard failed or timed out")
        return list(reply["hits"]["hits"])

    @contextmanager
    def _client(self, timeout: float = 0) -> Iterator[OpenSearch]:
        """A new one each time, so that a rotated token is picked up."""
        patient = {"timeout": max(timeout, self._settings.timeout)}
        try:
            with opensearch_client(self._settings.model_copy(update=patient)) as client:
                yield client
        except NoReply as error:
            raise unreachable(self._settings.url, error) from None
        except TransportError as error:
            reason = _reason(error.info) if isinstance(error.info, dict) else str(error.error)
            if "knn" in reason and error.status_code == 400:
                reason += "; the server needs the opensearch-knn plugin"
            raise refused(self.name, int(error.status_code), reason) from None
        except (SerializationError, helpers.ScanError) as error:
            raise RcaError(f"{self.name}: {str(error)[:200]}") from None


class _Draft:
    def __init__(self, client: OpenSearch, name: str, alias: str, replaces: str | None) -> None:
        self._client, self._name, self._alias, self._replaces = client, name, alias, replaces

    def remove(self, sources: Sequence[str]) -> None:
        for at in range(0, len(sources), 10_000):
            query = {"query": {"terms": {"source": sources[at : at + 10_000]}}}
            self._client.delete_by_query(index=self._name, body=query)

    def add(self, chunks: Sequence[Chunk], vectors: "Vectors | None") -> None:
        rows = [None] * len(chunks) if vectors is None else list(vectors)
        documents = map(dsl.document, chunks, rows)
        body = _lines({"index": {}}, documents)
        for item in self._client.bulk(index=self._name, body=body)["items"]:
            if "error" in item["index"]:
                raise refused(self._name, item["index"]["status"], _reason(item["index"]))

    def publish(self, manifest: Manifest) -> None:
        client, name, alias = self._client, self._name, self._alias
        stored = {"chunk": manifest.model_dump_json()}
        client.index(index=name, id=dsl.MANIFEST_ID, body=stored, refresh=True)
        client.indices.put_settings(index=name, body=dsl.READ_ONLY)
        # The swap fails if another run has replaced the generation that this one started from.
        drop = [{"remove_index": {"index": self._replaces}}] if self._replaces else []
        add = {"add": {"index": name, "alias": alias, "is_write_index": True}}
        try:
            client.indices.update_aliases(body={"actions": [add, *drop]})
        except TransportError as error:
            if error.status_code != 404 and "more than one write index" not in str(error):
                raise
            raise RcaError(f"another run has just changed {alias}; run this one again") from None
        for other in client.indices.get_alias(index=f"{alias}-gen-*"):
            if 0 < _generation(alias, other) < _generation(alias, name):  # from a killed run
                client.indices.delete(index=other, ignore_unavailable=True)


def _generation(alias: str, index: str) -> int:
    match = re.fullmatch(rf"{re.escape(alias)}-gen-(\d{{19}})", index)
    return int(match[1]) if match else 0


def _lines(header: dsl.Body, bodies: Iterable[dsl.Body]) -> bytes:
    option = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    return b"".join(orjson.dumps(line, option=option) for b in bodies for line in (header, b))


def _reason(reply: dict[str, Any]) -> str:
    error = reply.get("error", "")
    if isinstance(error, dict):
        return str((error.get("root_cause") or [error])[0].get("reason"))
    return str(error)
