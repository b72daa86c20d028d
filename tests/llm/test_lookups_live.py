"""The same menu against a real API server, Prometheus and OpenSearch, on Temporal."""

import pytest

from rca.runs.request import WORKFLOW, Request, options_from
from rca.sources.files.reading import read_input
from rca.state import State
from testbed.chat import by_topic
from testbed.live import serving
from testbed.temporal import unique
from tests.llm.incidents import llm
from tests.llm.snapshots import SECRET, billing
from worker import Workers

ASKED = [
    {"kind": "object", "name": "ConfigMap/billing"},
    {"kind": "log", "name": "billing", "phrase": "reloaded settings"},
    {"kind": "series", "name": "tray_depth"},
    {"kind": "series", "name": "up or vector(1)"},
]


@pytest.mark.slow
async def test_lookups_read_the_live_sources(temporal, cluster, opensearch, chat, tmp_path):
    chat.answer = by_topic(hypotheses={"lookups": ASKED})
    snapshot = billing(tmp_path / "snapshot")
    with serving(tmp_path, *read_input(snapshot), snapshot, cluster, opensearch) as served:
        settings = temporal.settings(sources=served.sources, llm=llm(chat))
        async with Workers(settings).shared(temporal.client):
            handle = await temporal.client.start_workflow(
                WORKFLOW,
                Request(document=served.alert, options=options_from(settings, live=True)),
                id=unique(),
                task_queue=settings.temporal.task_queue,
                result_type=State,
            )
            state = await handle.result()

    facts = [asked.facts for asked in chat.asked if asked.topic == "hypotheses"][1]
    results = facts.partition("## What you asked for")[2].partition("\n\n")[0]
    for words in ("rates-2019", "reloaded settings", "tray_depth: ", "not the name of a metric"):
        assert words in results
    assert state.workflow.status == "completed"
    history = await handle.fetch_history()
    assert not any(SECRET.encode() in event.SerializeToString() for event in history.events)
