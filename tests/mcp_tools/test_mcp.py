"""The MCP tools, through the SDK's own client."""

import json
import os
import re
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from rca.llm.text import estimate_tokens
from rca.mcp import digest
from rca.sources.fake.demo import demo_document
from testbed.command import ROOT
from testbed.direct import investigate
from testbed.serving import server_settings, serving, working
from tests.llm.snapshots import billing

INCIDENT = (ROOT / "examples/incident.yaml").read_text()


async def call(client, tool, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error is fails, result.content
    return result.content[0].text


def test_a_first_answer_stays_short_however_much_the_run_holds():
    state = investigate(demo_document("slow_drive"))
    state.coverage.not_checked += [f"서버 {n} 의 커널 로그 " * 9 for n in range(300)]
    state.hypotheses += state.hypotheses[1:] * 20
    text = digest.of_result(state)
    assert estimate_tokens(text) < 1500
    assert all(part in text for part in (state.rca.root_cause, "ACTION-001", "more"))


@pytest.mark.slow
async def test_an_agent_investigates_and_goes_deeper_over_standard_streams(tmp_path):
    server = StdioServerParameters(
        command=sys.executable,
        args=[str(ROOT / "starter.py"), "mcp"],
        env=os.environ | {"RCA_DATA_DIR": str(tmp_path / "data")},
    )
    async with Client(server) as client:
        assert all(tool.annotations.read_only_hint for tool in (await client.list_tools()).tools)
        first = await call(client, "investigate", path=str(billing(tmp_path / "snapshot")))
        assert first == await call(client, "get_result", id="INC-7")
        assert "INC-7" in await call(client, "list_results")

        item = re.search(r"EV-\d+", first)[0]
        assert (
            "no rate" in json.loads(await call(client, "open_item", id="INC-7", item=item))["raw"]
        )
        assert item in await call(client, "ask", id="INC-7", question="what about billing?")
        more = await call(client, "look_up", id="INC-7", kind="object", name="cm/billing")
        assert "rates-2019" in more
        assert "No free inodes" in await call(client, "search_runbooks", query="out of inodes")

        snapshot = str(tmp_path / "snapshot")
        assert "shop/billing" in await call(client, "scan", path=snapshot)
        assert "0 changes" in await call(client, "changes", namespace="shop", path=snapshot)
        later = str(billing(tmp_path / "later", until=40))
        assert "Still failing" in await call(client, "recheck", id="INC-7", path=later)

        assert "no run of INC-8" in await call(client, "get_result", fails=True, id="INC-8")
        assert "no such file" in await call(client, "investigate", fails=True, path="nowhere")


@asynccontextmanager
async def over_http(settings, token):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=120) as http,
        Client(streamable_http_client(f"{settings.server.url}/mcp", http_client=http)) as client,
    ):
        yield client


@pytest.mark.slow
async def test_the_server_offers_the_tools_behind_its_token_and_takes_no_path(temporal, tmp_path):
    settings = server_settings(temporal, tmp_path / "data", token="open-sesame")
    async with working(settings, temporal.client), serving(settings) as api:
        refused = await api.post("/mcp", json={}, headers={"Authorization": "Bearer wrong"})
        assert refused.status_code == 401
        posted = await api.post(
            "/incidents", content=INCIDENT, headers={"Content-Type": "application/yaml"}
        )
        (id_,) = posted.json()["investigations"]
        cause = (await api.ended(id_))["cause"]

        async with over_http(settings, "open-sesame") as client:
            tools = (await client.list_tools()).tools
            arguments = {name for tool in tools for name in tool.input_schema["properties"]}
            assert not [name for name in arguments if re.search("path|file|url|address", name)]
            assert cause in await call(client, "get_result", id=id_)
            assert cause in await call(client, "investigate", incident=INCIDENT)
            path = str(billing(tmp_path / "snapshot"))
            assert "nothing to" in await call(client, "investigate", fails=True, path=path)
