"""Watching the API, one thread for each kind, and resuming wherever the record left off."""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import orjson
import urllib3

from rca.connection import SourceError
from rca.errors import RcaError
from rca.kube.kinds import Kind
from rca.kube.resources import Resource
from rca.settings.sources import KubernetesSettings
from rca.sources.attempt import Attempt
from rca.sources.history import store
from rca.sources.history.content import DERIVED
from rca.sources.history.recorders import Key, Span, recorder_for
from rca.sources.kubernetes.api import KubernetesApi, path_of
from rca.sources.kubernetes.objects import READABLE
from rca.state.raw import Object

log = logging.getLogger(__name__)

PAGE = 250
_RETRY_SECONDS = 1, 30  # the first wait after a failure, and the longest
_UNAVAILABLE_SECONDS = 300  # before asking again for a kind that is not served, or not allowed
_CATCH_UP_SECONDS = 2  # after a break, what arrives this soon happened during it
_SAVE_SECONDS = 5
_PRUNE_SECONDS = 60
_EVENT_LIFETIME = 3600  # the API's default; after a shorter break, no event is lost
# 410: the version is older than any that the server has. 504: newer, as after a restore of etcd.
_CANNOT_RESUME = (410, 504)


@contextmanager
def remembering(settings: KubernetesSettings) -> Iterator[None]:
    """Keep the record up to date until the block ends. No failure of it stops the caller."""
    if not (settings.in_use and settings.history.enabled and settings.history.folder):
        yield
        return
    stop = threading.Event()
    thread = threading.Thread(
        target=_keep, args=(settings, settings.history.folder, stop), name="history", daemon=True
    )
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(timeout=3)


def _keep(settings: KubernetesSettings, folder: Path, stop: threading.Event) -> None:
    wait = 0
    while not stop.wait(wait):
        try:
            _watch_all(settings, folder, stop)
        except (RcaError, sqlite3.Error, OSError) as error:
            log.warning("changes are not being recorded", extra={"cause": str(error)})
            wait = _longer(wait)


def _longer(waited: int) -> int:
    first, longest = _RETRY_SECONDS
    return min(2 * waited or first, longest)


def _watch_all(settings: KubernetesSettings, folder: Path, stop: threading.Event) -> None:
    with ExitStack() as stack:
        api = stack.enter_context(closing(KubernetesApi(settings, Attempt("", float("inf")))))
        cluster = api.json("/api/v1/namespaces/kube-system")["metadata"]["uid"]
        db = stack.enter_context(store.writing(store.path_for(folder, cluster)))
        lock, listing = threading.Lock(), threading.Lock()
        kinds = [kind for kind in READABLE if kind.plural not in DERIVED]
        watches = [_Watch(api, kind, db, lock, listing) for kind in kinds]
        for watch in watches:
            stack.callback(watch.close)
            watch.start()
        log.info("recording changes", extra={"folder": str(folder)})
        while not stop.is_set():
            with lock:
                store.prune(db, settings.history.days, settings.history.megabytes)
            stop.wait(_PRUNE_SECONDS)


class _ClosedError(Exception):
    pass


class _Watch(threading.Thread):
    def __init__(
        self,
        api: KubernetesApi,
        kind: Kind,
        db: sqlite3.Connection,
        lock: threading.Lock,
        listing: threading.Lock,
    ) -> None:
        super().__init__(name=f"watch {kind.plural}", daemon=True)
        self._api, self._db, self._lock, self._listing = api, db, lock, listing
        self._plural, self._path = kind.plural, path_of(kind.api, kind.plural)
        self._closed = threading.Event()
        self._reply: urllib3.BaseHTTPResponse | None = None
        self._version, self._seen, self._saved = "", 0.0, 0.0
        self._load()

    def _load(self) -> None:
        with self._lock:
            self._recorder = recorder_for(self._db, self._plural)
            query = "SELECT version, seen FROM cursors WHERE plural = ?"
            row = self._db.execute(query, (self._plural,)).fetchone()
        self._version, self._seen = row or ("", time.time())
        self._expired = self._watching = False

    def close(self) -> None:
        with suppress(sqlite3.Error):
            self._stopped_watching()
        with self._lock:
            self._closed.set()
        if self._reply:
            with suppress(ValueError, RuntimeError, OSError):  # it has just ended by itself
                self._reply.shutdown()

    def run(self) -> None:
        wait = 0
        with suppress(_ClosedError):
            while not self._closed.wait(wait):
                try:
                    if self._expired or not self._version:
                        self._list()
                    began = time.monotonic()
                    self._follow()
                    wait = int(time.monotonic() - began < 1)  # a proxy may end each watch at once
                except SourceError as error:
                    wait = self._failed(error, wait)
                except (urllib3.exceptions.HTTPError, orjson.JSONDecodeError) as error:
                    wait = self._failed(SourceError(f"the watch broke off: {error}"), wait)
                except sqlite3.Error as error:  # such as a full disk; go back to what was saved
                    log.warning("changes are not being recorded", extra={"cause": str(error)})
                    wait = _RETRY_SECONDS[1]
                    with suppress(sqlite3.Error):
                        self._load()

    def _failed(self, error: SourceError, waited: int) -> int:
        """Note the failure, and return how long to wait."""
        if error.status == 404 and not self._version:
            return _UNAVAILABLE_SECONDS
        with suppress(sqlite3.Error):
            self._stopped_watching(never_started=not self._version)
        if error.status in _CANNOT_RESUME:
            self._expired = True
            return min(waited, _RETRY_SECONDS[0])
        if not (waited or self._closed.is_set()):
            log.warning("a watch failed", extra={"kind": self._plural, "cause": str(error)})
        return _UNAVAILABLE_SECONDS if error.status == 403 else _longer(waited)

    def _list(self) -> None:
        """Read every object. What differs from the record changed while nobody was watching."""
        present: set[Key] = set()
        token = ""
        with self._listing:  # one page in memory at a time, and one request to a starting server
            while True:
                query = {"limit": PAGE, "fieldSelector": self._recorder.selector, "continue": token}
                page = self._api.json(self._path, **query)
                span = Span(self._seen, time.time()) if self._version else None
                header = {"apiVersion": page["apiVersion"], "kind": page["kind"][: -len("List")]}
                with self._transaction():
                    for item in page.get("items") or ():
                        resource = _resource(header | item)
                        present.add((resource.namespace, resource.name))
                        self._recorder.saw(resource, span)
                if not (token := page["metadata"].get("continue")):
                    break
        with self._transaction():
            now = time.time()
            for key in self._recorder.known() - present:
                self._recorder.lost(key, Span(self._seen, now))
            # The state is right again, but a change that was made and taken back is lost.
            tolerated = _EVENT_LIFETIME / 2 if self._plural == "events" else 0
            if now - self._seen > (tolerated if self._version else store.WATCH_SECONDS):
                self._db.execute(
                    "INSERT INTO gaps VALUES (?, ?, ?)", (self._plural, self._seen, now)
                )
            self._version, self._expired = page["metadata"]["resourceVersion"], False
            self._seen, self._watching = now, True
            self._save()

    def _follow(self) -> None:
        query = {"resourceVersion": self._version, "fieldSelector": self._recorder.selector}
        self._reply = reply = self._api.watch(self._path, store.WATCH_SECONDS, **query)
        break_began = self._seen
        caught_up = 0 if self._watching else time.time() + _CATCH_UP_SECONDS
        with closing(reply):
            with self._transaction():
                self._watching = True
                self._save()
            for line in reply:
                now = time.time()
                self._apply(orjson.loads(line), Span(break_began if now < caught_up else now, now))
        with self._transaction():
            self._seen = time.time()
            self._save()

    def _apply(self, event: Object, span: Span) -> None:
        item = event["object"]
        if event["type"] == "ERROR":
            raise SourceError(item.get("message", ""), status=item.get("code", 0))
        resource = _resource(item)
        with self._transaction():
            if event["type"] == "DELETED":
                self._recorder.lost((resource.namespace, resource.name), span)
            elif event["type"] != "BOOKMARK":
                self._recorder.saw(resource, span)
            self._version, self._seen = resource.text("metadata.resourceVersion"), span.earliest
            # A record is saved with its cursor. Mere churn can be read again after a crash.
            if self._db.in_transaction or span.latest - self._saved > _SAVE_SECONDS:
                self._save()

    def _stopped_watching(self, never_started: bool = False) -> None:
        if self._watching or never_started:
            self._watching = False
            with self._transaction():
                self._save()

    def _save(self) -> None:
        row = (self._plural, self._version, self._seen, self._watching)
        self._db.execute("INSERT OR REPLACE INTO cursors VALUES (?, ?, ?, ?)", row)
        self._saved = time.time()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._lock:
            if self._closed.is_set():
                raise _ClosedError
            with self._db:
                yield


def _resource(item: Object) -> Resource:
    return Resource(item["kind"].lower(), item["metadata"].get("namespace", ""), item)
