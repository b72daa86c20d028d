"""What must not change a verdict, and what must hold of one, on captures of a real cluster."""

import json
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache

import pytest

from testbed.datasets import questions
from testbed.direct import investigate
from testbed.disguise import SHIFT, disguise
from tests.objects import shop as made_up

pytestmark = pytest.mark.slow

SAMPLES = [("cluster-lab-dev", place) for place in range(1, 66, 8)]
SAMPLES += [("trials", place) for place in range(0, 14, 2)]


@cache
def answered(name, place):
    question = questions(name)[place]
    return question, investigate(question.input())


@pytest.fixture(params=SAMPLES, ids=str)
def case(request, shared):
    return answered(*request.param)


def outcome(state, rename=str):
    causes = [h for h in state.hypotheses if h.id in state.rca.hypothesis_ids]
    return state.rca.verdict, [(h.cause, rename(h.entity.name)) for h in causes]


def test_another_namespace_in_trouble_changes_no_verdict(case, tmp_path, monkeypatch):
    question, state = case
    monkeypatch.setattr(made_up, "NOW", state.incident.timestamp)
    mess = made_up.Shop()
    mess.crash("db")
    mess.pending("cart", "0/3 nodes are available: 3 Insufficient memory.")
    mess.waiting("orders", "ImagePullBackOff", 'Back-off pulling image "registry.test/orders:1"')
    for age in range(120, 0, -2):
        mess.log("db", "FATAL write /data/wal: no space left on device", age)
        mess.log("web", "ERROR lookup rates.pricing on 10.96.0.10:53: no such host", age)

    folder = shutil.copytree(question.path, tmp_path / "capture") / "elsewhere"
    folder.mkdir()
    for plural in ("pods", "deployments", "replicasets", "services"):
        listed = json.dumps({"kind": "List", "items": mess.objects[plural]["shop"]})
        (folder / f"{plural}.json").write_text(listed.replace('"shop"', '"elsewhere"'))
    for line in mess.logs:
        (folder / line.stream.pod).mkdir(exist_ok=True)
        time = datetime.fromtimestamp(line.time, UTC).strftime("%FT%TZ")
        with (folder / line.stream.pod / "logs.txt").open("a") as log:
            print(time, line.text, file=log)

    messy = investigate(replace(question, path=folder.parent).input())
    assert outcome(messy) == outcome(state)
    assert messy.coverage.read["log lines"] == state.coverage.read.get("log lines", 0) + 120


def test_other_names_and_times_change_no_verdict(case, tmp_path):
    question, state = case
    rename = disguise(question.path, tmp_path)
    asked = json.loads(rename(json.dumps(question.asked)))
    if "incident" in asked:
        asked["incident"]["incident"]["timestamp"] = (state.incident.timestamp + SHIFT).isoformat()
    disguised = investigate(replace(question, path=tmp_path, asked=asked).input())
    assert outcome(disguised) == outcome(state, rename)


def test_no_cause_begins_after_its_effect(case):
    _, state = case
    evidence = {item.id: item for item in state.evidence}
    rows = {row.hypothesis_id: row for row in state.evidence_matrix}
    for cause in (h for h in state.hypotheses if h.id in state.rca.hypothesis_ids):
        row = rows[cause.id]
        felt = [evidence[id_] for id_ in row.explained if evidence[id_].type != "event"]
        shown = [evidence[id_] for id_ in (*row.required, *cause.led_by)]
        # An error that is as old as its log, or a state with no time, may have begun at any time.
        if any(item.from_start or not item.timestamp for item in shown):
            continue
        began = min(item.timestamp - timedelta(seconds=item.lag) for item in shown)
        new = [i.timestamp for i in felt if i.timestamp and i.severity != "LOW" and i.abnormal]
        assert began <= min(new, default=began) + timedelta(minutes=2)
        for change in (evidence[id_] for id_ in cause.led_by):
            assert change.timestamp <= max(new, default=change.timestamp) + timedelta(seconds=30)
