"""The record that `rca serve` keeps, of a real API server."""

import asyncio
import json
import os
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from rca.detect.changes.listing import list_changes
from rca.settings import Settings
from rca.settings.sources import HistorySettings
from rca.sources.attempt import Attempt
from rca.sources.history import store
from rca.sources.history.gathering import read_live
from rca.sources.history.recall import as_it_was
from rca.sources.history.watching import remembering
from rca.state import Target, Window
from testbed.command import eventually
from testbed.programs import need
from testbed.serving import server_settings, serving


class Site:
    def __init__(self, cluster, folder):
        self.cluster, self.folder, self.namespace = cluster, folder, f"n{uuid4().hex[:8]}"
        kubernetes = {"kubeconfig": cluster.reader(), "history": {"folder": folder}}
        self.sources = Settings(sources={"kubernetes": kubernetes}).sources
        cluster.kubectl("create", "namespace", self.namespace)

    def kubectl(self, *arguments):
        return self.cluster.kubectl("-n", self.namespace, *arguments)

    def shell(self, command):
        programs = f"{need('kubernetes-client') / 'bin'}{os.pathsep}{os.environ['PATH']}"
        given = {"PATH": programs, "KUBECONFIG": self.cluster.admin, "HOME": self.cluster.folder}
        subprocess.run(command, shell=True, env=given, check=True)

    def set(self, **data):
        self.kubectl("patch", "configmap/conf", "--type=merge", "-p", json.dumps({"data": data}))

    def query(self, statement):
        (path,) = self.folder.glob("*.db")
        with closing(sqlite3.connect(path)) as db, db:
            return db.execute(statement).fetchall()

    @contextmanager
    def watched(self, *also):
        def is_watching():
            try:
                kinds = dict(self.query("SELECT plural, watching FROM cursors"))
            except (ValueError, sqlite3.OperationalError):
                return False
            return all(
                kinds.get(kind)
                for kind in ("configmaps", "deployments", "rolebindings", "pods", "events", *also)
            )

        with remembering(self.sources.kubernetes):
            eventually(is_watching)
            yield

    def read(self):
        now = datetime.now(UTC)
        window = Window(start=now - timedelta(hours=1), end=now)
        return read_live(self.sources, Target(namespace=self.namespace), window, ()), window

    def listed(self, at_least=0):
        def read():
            raw, window = self.read()
            return list_changes(raw, Target(namespace=self.namespace), window)

        eventually(lambda: len(read().changes) >= at_least)
        return read()

    def objects_at(self, moment):
        objects, history = self.read()[0].objects, self.sources.kubernetes.history
        for plural in ("pods", "rolebindings"):
            objects[plural].setdefault(self.namespace, [])
        as_it_was(objects, history, Attempt("", 10), [self.namespace], moment)
        return {plural: listed.get(self.namespace, []) for plural, listed in objects.items()}


@pytest.fixture
def site(cluster, tmp_path):
    site = Site(cluster, tmp_path)
    site.kubectl("create", "configmap", "conf", "--from-literal=workers=4")
    site.kubectl("create", "rolebinding", "reader", "--role=reader", "--serviceaccount=a:b")
    return site


def test_former_values_and_deleted_objects_are_kept_and_can_be_put_back(site):
    with site.watched():
        site.set(workers="four")
        site.kubectl("annotate", "configmap/conf", "checked=now")  # a note is no change
        site.kubectl("delete", "rolebinding/reader")
        edited, deleted = site.listed(2).changes
        assert edited.summary == "workers in ConfigMap conf was changed from 4 to four"
        assert (edited.who, deleted.summary) == ("kubectl patch", "RoleBinding reader was deleted")
        then = datetime.now(UTC)

        for change in (edited, deleted):
            site.shell(change.undo)
        assert site.kubectl("get", "configmap/conf", "-o=jsonpath={.data.workers}") == "4"
        changes = site.listed(4).changes
        assert [change.action for change in changes] == ["edited", "deleted", "edited", "created"]
        assert [change.undo for change in changes[:2]] == ["", ""]

    earlier = site.objects_at(then)
    assert earlier["configmaps"][0]["data"] == {"workers": "four"}
    assert earlier["rolebindings"] == []


async def test_a_worker_without_the_disk_reads_the_record_from_the_server(site, temporal, tmp_path):
    with site.watched():
        site.set(workers="5")
        local = site.listed(1).changes
    settings = server_settings(temporal, tmp_path / "data", token="open-sesame")
    settings.sources.kubernetes.history.folder = site.folder

    async def read_with(token):
        site.sources.kubernetes.history = HistorySettings(url=settings.server.url, token=token)
        return await asyncio.to_thread(site.listed)

    async with serving(settings):
        assert (await read_with("open-sesame")).changes == local
        assert "401" in (await read_with("wrong")).not_known[-1]


def test_a_restart_loses_nothing_and_leaves_no_gap(site):
    with site.watched():
        site.set(workers="5")
        site.listed(1)
    site.set(workers="6")
    site.set(workers="7")
    assert "the record has a gap" in site.listed().not_known[-1]
    with site.watched():
        listed = site.listed(3)
    steps = [(change.before, change.after) for change in listed.changes]
    assert steps == [("4", "5"), ("5", "6"), ("6", "7")]
    assert not any("configmaps" in text for text in listed.not_known)


def test_after_a_410_the_difference_is_found_and_the_gap_is_marked(site):
    def route(name, host):
        header = {"apiVersion": "networking.istio.io/v1", "kind": "VirtualService"}
        body = header | {"metadata": {"name": name}, "spec": {"hosts": [host]}}
        site.cluster.kubectl("-n", site.namespace, "apply", "-f-", stdin=json.dumps(body))

    site.cluster.define(
        "networking.istio.io", "v1", "VirtualService", "virtualservices", "Namespaced"
    )
    route("kept", "a")
    route("gone", "a")
    with site.watched("virtualservices"):
        pass
    route("kept", "b")
    route("kept", "c")
    site.kubectl("delete", "virtualservice/gone")
    # The server has no version of a custom kind from before it was defined.
    site.query("UPDATE cursors SET version = '1' WHERE plural = 'virtualservices'")
    with site.watched():
        eventually(lambda: site.query("SELECT plural FROM gaps") == [("virtualservices",)])
        listed = site.listed()
    assert {change.summary for change in listed.changes} == {
        "the hosts of VirtualService kept was changed from a to c",
        "VirtualService gone was deleted",
    }
    assert any("virtualservices" in text and "a gap" in text for text in listed.not_known)


def test_no_secret_reaches_the_disk(site):
    with site.watched():
        site.kubectl("create", "secret", "generic", "keys", "--from-literal=a=in-a-Secret-1")
        site.set(password="Hunter2-of-old", url="redis://:In-a-url-3@cache:6379")
        site.kubectl("create", "deployment", "api", "--image=api")
        site.kubectl("set", "env", "deployment/api", "API_TOKEN=Given-key-5")
        assert "API_TOKEN was added to api" in [c.summary for c in site.listed(3).changes]
        kept = b"".join(file.read_bytes() for file in site.folder.iterdir())
    assert b"cache:6379" in kept
    for secret in (b"in-a-Secret", b"aW4tYS1TZWNyZXQ", b"Hunter2", b"In-a-url", b"Given-key"):
        assert secret not in kept


def test_a_failing_pod_and_its_warning_outlive_their_deletion_and_churn_is_not_kept(site):
    def report(**status):
        patch = json.dumps({"status": {"containerStatuses": [container | status]}})
        site.kubectl("patch", "pod/api", "--subresource=status", "--type=merge", "-p", patch)

    def count(topic):
        where = f"topic = '{topic}' AND namespace = '{site.namespace}'"
        return site.query(f"SELECT count(*), count(until) FROM records WHERE {where}")[0]

    container = {"name": "api", "image": "api", "imageID": "", "ready": False, "restartCount": 0}
    with site.watched():
        site.kubectl("run", "api", "--image=api")
        report(ready=True)
        for restarts in (1, 2, 3):
            report(restartCount=restarts, lastState={"terminated": {"exitCode": 1}})
        place = {"name": "api", "namespace": site.namespace}
        warning = {
            "type": "Warning",
            "reason": "BackOff",
            "involvedObject": {"kind": "Pod", **place},
        }
        site.cluster.create({"apiVersion": "v1", "kind": "Event", "metadata": place} | warning)
        eventually(lambda: count("events")[0] and count("pods")[0])
        then = datetime.now(UTC)
        site.kubectl("delete", "pod/api", "event/api", "--force")
        eventually(lambda: count("pods") == (1, 1))
        assert count("edits") == (0, 0)

    earlier = site.objects_at(then)
    assert earlier["pods"][0]["status"]["containerStatuses"][0]["restartCount"] == 3
    assert [event["reason"] for event in earlier["events"]] == ["BackOff"]
    assert site.objects_at(datetime.now(UTC))["pods"] == []


def test_the_record_is_bounded_in_time_and_in_size_and_says_where_it_begins(tmp_path):
    path, now = tmp_path / "cluster.db", time.time()
    with store.writing(path) as db:
        with db:
            db.execute("UPDATE horizon SET start = 0")
            for age in (8 * 86400, *range(300)):
                store.add(db, "edits", "", {"age": age, "text": "x" * 10_000}, (now - age,) * 2)
        store.prune(db, days=7, megabytes=100)
        assert len(store.recall(path, (), 0, now).edits) == 300
        store.prune(db, days=7, megabytes=1)
    kept = store.recall(path, (), 0, now)
    assert path.stat().st_size <= 2**20
    assert [edit["age"] for edit in kept.edits] == list(range(len(kept.edits)))[::-1]
    assert 50 < len(kept.edits) == round(now - kept.start)


def test_a_server_that_was_killed_leaves_a_gap_at_once(tmp_path):
    path, now = tmp_path / "cluster.db", time.time()

    def gaps():
        return [gap[:2] for gap in store.recall(path, (), 0, now).gaps]

    with store.writing(path) as db:
        with db:
            db.execute("INSERT INTO cursors VALUES ('configmaps', '7', ?, 1)", (now,))
        assert gaps() == []
    assert gaps() == [("configmaps", now)]
    with store.writing(path):  # the next server, before its watch is open
        assert gaps() == [("configmaps", now)]
