"""Symptoms measured again: the comparison, and the watch that repeats it."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st
from temporalio import activity
from temporalio.worker import Worker

from rca.catalog import load_catalog
from rca.detect.signs import measure
from rca.reason.recheck import compare
from rca.state import Environment, Incident, Target
from rca.state.raw import LogLine, LogStream, Raw
from rca.state.recheck import MEASURE, WORKFLOW, Measured, Recheck, RecheckRequest, Sign, Watched
from worker import SANDBOX
from workflows.recheck import Rechecking

NOW = datetime(2030, 5, 1, 12, tzinfo=UTC)
API = "workload/shop/api"
READ = {"event": [""], "log": [""], "metric": [""]}


def crash(pod="a", **fields):
    own = {"signal": "crashing", "subject": f"pod/shop/{pod}", "source": "kubernetes"}
    return Sign(type="event", owner=API, **own | fields)


def errors(per_minute, quiet=0, **fields):
    last = NOW - timedelta(seconds=quiet)
    return Sign(type="log", name="refused", owner=API, value=per_minute, last_seen=last, **fields)


def latency(seconds, **fields):
    return Sign(type="metric", signal="slow", owner=API, value=seconds, unit="s", **fields)


def request(*signs, **fields):
    return RecheckRequest(
        incident=Incident(id="incident"),
        environment=Environment(),
        target=Target(),
        symptoms=[Watched(id="SYM-001", description="It fails", signs=list(signs))],
        known=[f"{sign.signal or sign.name} {API}" for sign in signs],
        **fields,
    )


def recheck(then, now, **measured):
    return compare(request(*then), Measured(time=NOW, signs=now, **{"read": READ} | measured))


@pytest.mark.parametrize(
    ("then", "now", "expected"),
    [
        ([crash("a"), crash("b")], [], ("gone", "on 2 pods", "on none")),
        ([crash("a"), crash("b")], [crash("new")], ("better", "on 2 pods", "on 1 pod")),
        ([crash("a")], [crash("new")], ("same", "on 1 pod", "on 1 pod")),
        ([crash("a")], [crash("a"), crash("b")], ("worse", "on 1 pod", "on 2 pods")),
        ([errors(60)], [errors(60, quiet=90)], ("gone", "60 lines a minute", "none for 90 s")),
        ([errors(60)], [errors(6)], ("better", "60 lines a minute", "6 lines a minute")),
        # An error that comes once a minute has not stopped after 90 s.
        ([errors(1)], [errors(1, quiet=90)], ("same", "1 line a minute", "1 line a minute")),
        ([latency(2, usual=0.1)], [latency(0.12, present=False)], ("gone", "2 s", "120 ms")),
        ([latency(2, usual=0.1)], [latency(5)], ("worse", "2 s", "5 s")),
        # An outage that is older than the window looks normal against its own past.
        ([latency(2, usual=0.1)], [latency(2, present=False)], ("same", "2 s", "2 s")),
        ([latency(2, usual=0.1)], [], ("unknown", "2 s", "the series has no sample now")),
    ],
)
def test_each_symptom_is_compared_with_its_own_past(then, now, expected):
    (check,) = recheck(then, now).symptoms
    assert (check.outcome, check.before, check.after) == expected


@pytest.mark.parametrize(
    "blind",
    [{"read": READ | {"event": ["other"]}}, {"gaps": {"kubernetes": "403"}}, {"idle": [API]}],
)
def test_silence_from_a_dead_source_or_a_stopped_workload_is_no_recovery(blind):
    assert recheck([crash()], []).verdict == "recovered"
    assert recheck([crash()], [], **blind).verdict == "unknown"


def test_a_fix_that_brings_another_failure_is_no_recovery():
    result = recheck([errors(60)], [crash(summary="It keeps exiting")])
    assert result.verdict == "still_failing"
    assert [check.outcome for check in result.symptoms] == ["gone", "new"]


levels = st.floats(0.01, 1000)


@given(
    st.lists(
        st.one_of(
            st.builds(errors, levels),
            st.builds(latency, levels, usual=st.just(0)),
            st.just(crash()),
        ),
        min_size=1,
        max_size=5,
    )
)
def test_what_has_not_changed_is_never_recovered(signs):
    assert recheck(signs, signs).verdict == "still_failing"


@pytest.mark.parametrize(
    ("looks", "watch", "verdict", "count"),
    [
        ("+", 0, "recovered", 1),
        ("++-+", 1800, "recovered", 14),  # five minutes of looks, counted from the relapse
        ("+-", 600, "still_failing", 21),
        ("-" * 18 + "+", 600, "unknown", 21),
    ],
)
async def test_a_watch_ends_once_recovery_has_held_or_at_its_deadline(
    time_skipping, looks, watch, verdict, count
):
    taken = []

    @activity.defn(name=MEASURE)
    async def look(_: RecheckRequest) -> Recheck:
        taken.append(looks[min(len(taken), len(looks) - 1)])
        return Recheck(time=NOW, verdict="recovered" if taken[-1] == "+" else "still_failing")

    client, queue = time_skipping.client, uuid4().hex
    asked = request(crash(), watch=watch, hold=min(watch, 300))
    async with Worker(
        client,
        task_queue=queue,
        workflows=[Rechecking],
        activities=[look],
        workflow_runner=SANDBOX,
    ):
        result = await client.execute_workflow(
            WORKFLOW, asked, id=queue, task_queue=queue, result_type=Recheck
        )
    assert result.verdict == verdict
    assert count - 1 <= len(taken) <= count  # each look takes a little of the time too


def measured_in(objects, lines=(), source="snapshot", sign=None):
    then = sign or Sign(type="log", name="refused", owner=API, namespace="shop")
    parts = [Raw(source, objects=objects, logs=lines)]
    return compare(request(then), measure(parts, request(then), NOW, load_catalog()))


def serving(namespace):
    owner = {"kind": "StatefulSet", "name": "api"}
    metadata = {"name": "api-0", "namespace": namespace, "ownerReferences": [owner]}
    status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    return {"pods": {namespace: [{"metadata": metadata, "status": status}]}}


def line_from(namespace):
    return [LogLine(LogStream(namespace, "api-0"), NOW.timestamp(), "INFO served")]


@pytest.mark.parametrize(("read", "verdict"), [("shop", "recovered"), ("other", "unknown")])
def test_data_from_another_namespace_shows_no_recovery(read, verdict):
    assert measured_in(serving(read), line_from(read)).verdict == verdict
    assert measured_in(serving(read), sign=crash(namespace="shop")).verdict == verdict


@pytest.mark.parametrize(
    ("source", "verdict"), [("pod logs", "recovered"), ("opensearch", "unknown")]
)
def test_an_empty_log_counts_only_if_it_came_from_the_kubelet(source, verdict):
    assert measured_in(serving("shop"), source=source).verdict == verdict
