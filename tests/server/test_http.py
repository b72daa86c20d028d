"""What the server refuses, and what it says about itself."""

import json

import httpx
import pytest

from rca.errors import InputError, RcaError
from rca.server.bodies import MAX_BODY_BYTES
from rca.server.serving import serve
from testbed.alerts import alert, webhook
from testbed.serving import server_settings, serving

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    "header", [None, "Bearer wrong", "Bearer ", "Basic ???", "Basic eDp3cm9uZw==", "open-sesame"]
)
async def test_every_route_but_healthz_needs_the_token(site, header):
    paths = (await site.api.read("/openapi.json"))["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods]
    headers = {"Authorization": header.strip()} if header else {}
    async with httpx.AsyncClient(base_url=site.api.base_url, headers=headers) as stranger:
        statuses = {
            path: (await stranger.request(method, path)).status_code
            for method, path in [*routes, ("get", "/openapi.json"), ("get", "/nowhere")]
        }
    assert statuses.pop("/healthz") == 200
    assert set(statuses.values()) == {401}
    assert {"/", "/alerts", "/incidents", "/investigations/{id}", "/metrics"} <= set(statuses)


def body(**changes):
    return json.dumps(webhook(alert() | changes))


BAD = {
    "cut short": ("/alerts", '{"alerts": [', 400, "not valid JSON"),
    "empty": ("/alerts", "", 400, "not an Alertmanager or Grafana webhook"),
    "not a list": ("/alerts", '{"alerts": "all"}', 400, "alerts: Input should be a valid list"),
    "no labels": ("/alerts", body(labels={}), 400, "alerts[0].labels"),
    "bad time": ("/alerts", body(startsAt="soon"), 400, "alerts[0].startsAt"),
    "no time": ("/alerts", body(startsAt=None), 400, "alerts[0].startsAt: missing"),
    "not text": ("/alerts", b'{"alerts": "\xff"}', 400, "not UTF-8"),
    "deep": ("/alerts", "[" * 100_000, 400, "nested too deeply"),
    "huge": ("/alerts", " " * (MAX_BODY_BYTES + 1), 413, "limit of 16 MB"),
    "huge alert": (
        "/alerts",
        body(labels={f"l{n}": "word " * 300 for n in range(150)}),
        413,
        "alerts[0]: over the limit",
    ),
    "no scenario": ("/incidents", '{"incident": {"scenario": "meteor"}}', 400, "incident.scenario"),
    "huge incident": (
        "/incidents",
        json.dumps({"incident": {"id": "big"}, "logs": [{"raw": "word " * 200}] * 400}),
        413,
        "big: over the limit of 256 KB",
    ),
}


@pytest.mark.parametrize(("path", "content", "status", "cause"), BAD.values(), ids=BAD)
async def test_a_bad_body_is_refused_by_name(site, path, content, status, cause):
    reply = await site.api.post(path, content=content, headers=JSON)
    assert (reply.status_code, await site.api.read()) == (status, [])
    assert cause in reply.json()["detail"]


@pytest.mark.parametrize("path", ["/alerts", "/incidents"])
@pytest.mark.parametrize("type_", ["text/plain", "application/x-www-form-urlencoded", ""])
async def test_what_a_web_page_can_post_is_refused(site, path, type_):
    reply = await site.api.post(path, content=body(), headers={"Content-Type": type_})
    assert reply.status_code == 415
    assert "application/json" in reply.json()["detail"]


async def test_watchdog_and_info_alerts_start_nothing(site):
    receipt = await site.api.fire(alert("Watchdog", severity="none"), alert(severity="Info"))
    assert (receipt["ignored"], receipt["investigations"]) == (2, [])
    assert 'rca_alerts_total{outcome="ignored"} 2.0' in (await site.api.get("/metrics")).text


async def test_an_unknown_investigation_is_404(site):
    for path in ("/investigations/none", "/investigations/none/report.html"):
        assert (await site.api.get(path)).status_code == 404


async def test_the_description_is_complete(site):
    text = (await site.api.get("/openapi.json")).text
    described = json.loads(text)
    used = {part.partition('"')[0] for part in text.split('"#/components/schemas/')[1:]}
    assert {"Alert", "Message", "State"} <= used <= set(described["components"]["schemas"])
    assert "503" in described["paths"]["/alerts"]["post"]["responses"]


async def test_with_no_token_only_a_local_name_is_served(temporal, tmp_path):
    settings = server_settings(temporal, tmp_path)
    async with serving(settings) as api:
        for host, status in {"localhost:1": 200, "[::1]:1": 200, "rebound.example": 403}.items():
            assert (await api.get("/", headers={"Host": host})).status_code == status

        same_port = settings.model_copy(update={"data_dir": tmp_path / "other"})
        with pytest.raises(RcaError, match="cannot listen on"):
            async with serving(same_port):
                pass


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "rca.example"])
async def test_any_other_address_needs_a_token(temporal, tmp_path, host):
    with pytest.raises(InputError, match="RCA_SERVER__TOKEN"):
        await serve(server_settings(temporal, tmp_path, host=host), None, None)
