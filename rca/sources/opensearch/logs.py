"""Log lines from OpenSearch: all of them if they are few, and otherwise the ones that matter.

A reply holds a few thousand lines at most, and the decisive one may be one in a million. So three
nets are cast in turn: the catalog's phrases, words that mean trouble, and everything. When a net
holds too much, the kinds of line that flood it are counted on the server and shut out, and it is
cast again, until what is left fits in a reply.
"""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime
from typing import NamedTuple

from rca.connection import SourceError
from rca.sources.attempt import Attempt, some
from rca.sources.kubernetes.scrubbing import scrubbed
from rca.sources.opensearch.api import Json, LogStore
from rca.sources.opensearch.clusters import own_lines
from rca.sources.opensearch.floods import Flood, find_floods, words_of
from rca.sources.opensearch.log_layout import Layout, value
from rca.sources.opensearch.log_queries import all_of, any_of, members_of, none_of, scope_filter
from rca.sources.opensearch.phrases import phrases
from rca.sources.request import ReadRequest
from rca.state.raw import LogLine, Objects, Raw

READ_WHOLE = 5000  # lines
_SAMPLE = 500
_CASTS = 6
_WRITERS = 25  # for whom each flood is counted, the busiest first
_EARLIEST, _MOST_WRITERS = 3, 200
_CLAUSES = 450  # for a net, and again for what is shut out of it: a query may have 1,024

_TROUBLE = (
    "error errors err exception fatal panic critical crit emerg severe warn warning fail failed "
    "failing failure unable cannot could couldn't can't timeout timed deadline exceeded refused "
    "denied forbidden unauthorized unreachable unavailable corrupt corrupted killed oom abort "
    "aborted crash crashed invalid mismatch expired exhausted broken lost offline traceback "
    "오류 에러 실패"
)


def read_logs(request: ReadRequest, attempt: Attempt) -> Raw:
    patterns = {p: s.id for s in request.signals for p in (*s.logs, *s.cleared_by)}
    if request.probing and not patterns:
        return Raw(attempt.source)
    wanted = {pattern: phrases(pattern) for pattern in patterns}
    known = sorted(set().union(*wanted.values()))
    with closing(LogStore(request.settings.opensearch, attempt)) as store:
        searches = []
        for layout, indices in store.layouts().items():
            scope = scope_filter(layout, indices, request)
            own = own_lines(store, layout, scope, request)
            searches.append(Search(store, attempt, layout, scope + own))
        done = attempt.each(lambda search: search.run(known, request.probing), searches)
    lines = [line for search in searches for line in search.lines()]
    if not done and not lines:
        raise attempt.errors[0]
    if any(search.sifted for search in searches) and not all(wanted.values()):
        vague = some(patterns[pattern] for pattern, found in wanted.items() if not found)
        attempt.cut.append(f"Log patterns with no word to search for may be missed: {vague}")
    if not lines:
        attempt.not_checked.append("Logs in OpenSearch: it has none for the target in this window")
    elif all(line.stream.pod for line in lines):
        attempt.not_checked.append("Kernel and system logs: OpenSearch has none from these hosts")
    lines.sort(key=lambda line: (line.stream, line.time))
    objects = _writers_objects(lines, request, attempt)
    return Raw(attempt.source, logs=scrubbed(_by_run(lines, objects), objects))


def _writers_objects(lines: list[LogLine], request: ReadRequest, attempt: Attempt) -> Objects:
    """They are listed again here, as the secrets in them may not pass through workflow history."""
    if not request.extent.walked:
        return {}
    from rca.sources.kubernetes.api import KubernetesApi

    near = (*request.extent.namespaces, *request.settings.kubernetes.system_namespaces)
    namespaces = {line.stream.namespace for line in lines}.intersection(near)
    with closing(KubernetesApi(request.settings.kubernetes, attempt)) as cluster:
        return {
            "pods": dict(attempt.each(cluster.pods, namespaces)),
            "configmaps": dict(attempt.each(cluster.config_maps, namespaces)),
        }


def _by_run(lines: list[LogLine], objects: Objects) -> list[LogLine]:
    """Mark the lines of a container's earlier runs, which a log store does not tell apart."""
    ended: dict[tuple[str, ...], float] = {}
    for namespace, pods in objects.get("pods", {}).items():
        for pod in pods:
            status = pod.get("status", {})
            for key in ("initContainerStatuses", "containerStatuses"):
                for container in status.get(key, ()):
                    last = container.get("lastState", {}).get("terminated", {})
                    if stamp := last.get("finishedAt"):
                        writer = namespace, pod["metadata"]["name"], container["name"]
                        # The API gives whole seconds.
                        ended[writer] = datetime.fromisoformat(stamp).timestamp() + 1
    return [
        line._replace(stream=line.stream._replace(previous=True))
        if (line.time or 0) < ended.get(line.stream[:3], 0)
        else line
        for line in lines
    ]


class Hit(NamedTuple):
    line: LogLine
    words: Flood


class Search:
    """The lines of one layout."""

    def __init__(
        self, store: LogStore, attempt: Attempt, layout: Layout, scope: list[Json]
    ) -> None:
        self.layout = layout
        self.sifted = False
        self._store, self._attempt, self._scope = store, attempt, scope
        self._found: dict[str, LogLine] = {}
        self._floods: list[Flood] = []

    def __str__(self) -> str:
        return str(self.layout)

    def lines(self) -> list[LogLine]:
        return list(self._found.values())

    def run(self, known: list[str], probing: bool) -> None:
        total = self._ask([], size=0, track_total_hits=READ_WHOLE + 1)["hits"]["total"]["value"]
        if total <= READ_WHOLE:
            if total:
                self._fetch([], READ_WHOLE)
            return
        self.sifted = True
        fields = self.layout.searchable
        if not set(fields).intersection(self.layout.texts):
            self._fetch([], READ_WHOLE)
            raise SourceError(
                f"only the newest were read: {self.layout.texts[0]} is not of type text"
            )
        clauses = [{"match_phrase": {field: phrase}} for phrase in known for field in fields]
        for start in range(0, len(clauses), _CLAUSES):
            self._sift([any_of(clauses[start : start + _CLAUSES])], "lines of known kinds")
        if not probing:
            self._sift([any_of({"match": {field: _TROUBLE}} for field in fields)], "error lines")
            self._sift([], "other lines")
            self._earliest()

    def _sift(self, net: list[Json], what: str) -> None:
        floods = self._floods
        for _ in range(_CASTS):
            rest = [*net, self._without(floods)]
            hits = self._fetch(rest, _SAMPLE)
            if len(hits) < _SAMPLE:
                return
            sample = [h.words for h in hits.values() if h.words.field in self.layout.searchable]
            extra = len(self.layout.details)  # clauses that each flood may need beside its words
            room = _CLAUSES - sum(len(flood.words) + extra for flood in floods)
            new = [f for f in find_floods(sample) if (room := room - len(f.words) - extra) >= 0]
            if not new:
                break
            self._count(rest, new, hits)
            floods += new
        self._quietest([*net, self._without(floods)], what)

    def _without(self, floods: Iterable[Flood]) -> Json:
        return none_of(members_of(flood, self.layout) for flood in floods)

    def _earliest(self) -> None:
        """Each writer's first lines, which show that it was running before its errors began."""
        if self.layout.writer:
            first = {"first": {"top_hits": self._listing(_EARLIEST, "asc")}}
            writers = {"terms": {"field": self.layout.writer, "size": _MOST_WRITERS}, "aggs": first}
            reply = self._ask([], size=0, aggs={"writers": writers})
            for bucket in reply["aggregations"]["writers"]["buckets"]:
                for key, hit in self._parse(bucket["first"]).items():
                    self._found.setdefault(key, hit.line)

    def _count(self, net: list[Json], floods: list[Flood], sampled: dict[str, Hit]) -> None:
        """Keep each writer's first line of each flood, to stand for those that were not read."""
        if not self.layout.writer:
            return
        # A line belongs to the most exact kind that it fits.
        kinds = {
            str(number): all_of(
                [
                    members_of(f, self.layout),
                    self._without(g for g in floods if g != f and f.covers(g)),
                ]
            )
            for number, f in enumerate(floods)
        }
        first = {"top_hits": self._listing(1, "asc")}
        writers = {
            "terms": {"field": self.layout.writer, "size": _WRITERS},
            "aggs": {"first": first, "last": {"max": {"field": self.layout.time}}},
        }
        counts = {"kinds": {"filters": {"filters": kinds}, "aggs": {"writers": writers}}}
        buckets = self._ask(net, size=0, aggs=counts)["aggregations"]["kinds"]["buckets"]
        for number, flood in enumerate(floods):
            members = {key: hit for key, hit in sampled.items() if flood.covers(hit.words)}
            read = Counter(_writer(hit.line) for hit in members.values())
            for bucket in buckets[str(number)]["writers"]["buckets"]:
                [(key, hit)] = self._parse(bucket["first"]).items()
                unread = bucket["doc_count"] - read[bucket["key"]] + (key in members)
                until = bucket["last"]["value"] / 1000
                self._found[key] = hit.line._replace(repeats=max(unread, 1), until=until)

    def _quietest(self, net: list[Json], what: str) -> None:
        """The lines are too varied to shut out: read those of the writers that say least."""
        if not self.layout.writer:
            self._attempt.cut.append(f"{self.layout}: only the newest {what} were read")
            return
        by_writer = {"terms": {"field": self.layout.writer, "size": 10_000}}
        reply = self._ask(net, size=0, aggs={"writers": by_writer})
        buckets = reply["aggregations"]["writers"]["buckets"][::-1]
        room = READ_WHOLE
        quiet = [b["key"] for b in buckets if (room := room - b["doc_count"]) >= 0]
        if quiet:
            self._fetch([*net, {"terms": {self.layout.writer: quiet}}], READ_WHOLE)
        if loud := [bucket["key"] for bucket in buckets[len(quiet) :]][::-1]:
            self._attempt.cut.append(f"Logs of {some(loud)}: only the newest {what} were read")

    def _fetch(self, net: list[Json], size: int) -> dict[str, Hit]:
        reply = self._ask(net, track_total_hits=False, **self._listing(size, "desc"))
        hits = dict(reversed(self._parse(reply).items()))
        for key, hit in hits.items():
            self._found.setdefault(key, hit.line)
        return hits

    def _listing(self, size: int, order: str) -> Json:
        by_time = {self.layout.time: {"order": order, "unmapped_type": "date"}}
        return {
            "size": size,
            # Lines of one block may share a millisecond; the index has them in the order written.
            "sort": [by_time, {"_doc": order}],
            "docvalue_fields": [{"field": self.layout.time, "format": "epoch_millis"}],
            "_source": self.layout.fetched,
        }

    def _parse(self, reply: Json) -> dict[str, Hit]:
        hits = {}
        for hit in reply["hits"]["hits"]:
            document, field = hit["_source"], self.layout.telling_field(hit["_source"])
            stream = self.layout.stream(document, f"OpenSearch index {hit['_index']}")
            time = float(hit["fields"][self.layout.time][0]) / 1000
            hits[f"{hit['_index']}/{hit['_id']}"] = Hit(
                LogLine(stream, time, self.layout.text(document)),
                words_of(field, value(document, field)),
            )
        return hits

    def _ask(self, net: list[Json], **body: object) -> Json:
        return self._store.search({"query": all_of([*self._scope, *net]), **body})


def _writer(line: LogLine) -> str:
    return line.stream.pod or line.stream.node
