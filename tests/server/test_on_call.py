"""A rule fires in Prometheus, Alertmanager calls `rca serve`, and Slack hears the analysis."""

import json
import shutil
import signal
from contextlib import ExitStack

import httpx
import yaml

from testbed.command import ROOT, Command
from testbed.programs import missing
from testbed.prometheus import prometheus
from testbed.servers import answers, free_port, running
from testbed.serving import Api, inbox, until

SHIPPED = ROOT / "deploy" / "compose"


def alertmanager(folder, port, server_port):
    """With the shipped configuration, less its waits and its container's names."""
    program = shutil.which("prometheus-alertmanager") or shutil.which("alertmanager")
    if not program:
        missing("Alertmanager is not on PATH: apt-get install prometheus-alertmanager")
    config = shipped("alertmanager.yml", folder, server_port)
    config["route"] |= {"group_wait": "0s", "group_interval": "1s"}
    (folder / "alertmanager.yml").write_text(json.dumps(config))
    command = [
        *(program, f"--config.file={folder / 'alertmanager.yml'}", f"--storage.path={folder}"),
        *(f"--web.listen-address=127.0.0.1:{port}", "--cluster.listen-address="),
    ]
    return running(command, folder / "am.log", lambda: answers(f"http://127.0.0.1:{port}/-/ready"))


def shipped(name, folder, server_port):
    text = (SHIPPED / name).read_text().replace("server:8080", f"127.0.0.1:{server_port}")
    return yaml.safe_load(text.replace("/run/secrets", str(folder)))


async def test_from_a_rule_to_slack_on_the_embedded_server(tmp_path, dead_address):
    port, alerts_port = free_port(), free_port()
    (tmp_path / "rca_token").write_text("open-sesame\n")
    (tmp_path / "rules.yml").write_text((SHIPPED / "rules.yml").read_text().replace("1m", "0s"))
    config = shipped("prometheus.yml", tmp_path, port)
    config["global"] = {"scrape_interval": "500ms", "evaluation_interval": "500ms"}
    config["rule_files"] = [str(tmp_path / "rules.yml")]
    config["alerting"]["alertmanagers"][0]["static_configs"][0]["targets"] = [
        f"127.0.0.1:{alerts_port}"
    ]
    dead = {"targets": [dead_address], "labels": {"namespace": "shop", "pod": "db-0"}}
    config["scrape_configs"].append({"job_name": "db", "static_configs": [dead]})

    with ExitStack() as stack:
        slack = stack.enter_context(inbox())
        stack.enter_context(alertmanager(tmp_path, alerts_port, port))
        flags = ["--rules.alert.resend-delay=1s"]
        metrics = stack.enter_context(prometheus(tmp_path / "prometheus", config, flags=flags))
        variables = {
            "RCA_SERVER__TOKEN": "open-sesame\n",
            "RCA_SERVER__SLACK_URL": f"{slack.url}/slackpath",
            "RCA_SERVER__GATHER": "0.1",
            "RCA_SOURCES__KUBERNETES__ENABLED": "false",
            "RCA_KNOWLEDGE__EMBEDDING__MODEL": "none",
        }
        rca = stack.enter_context(Command(tmp_path, **variables))
        server = rca.start("serve", "--port", port, "--prometheus-url", metrics)

        async with Api(f"http://127.0.0.1:{port}", "open-sesame") as api:
            await until(api.is_up)

            async def about_the_database():
                for entry in await api.read():
                    found = await api.read(f"/investigations/{entry['id']}")
                    if found["state"] and found["state"]["target"]["pod"] == "db-0":
                        return found
                return None

            found = await until(about_the_database)
        await until(lambda: found["report_url"] in json.dumps(slack.bodies("/slackpath")))
        scraped = {"query": "rca_alerts_total"}
        await until(
            lambda: httpx.get(f"{metrics}/api/v1/query", params=scraped).json()["data"]["result"]
        )
        server.send_signal(signal.SIGTERM)
        _, logs = server.communicate(timeout=60)

    assert (found["alert"], found["status"]) == ("TargetDown", "done")
    sources = {each["name"]: each["status"] for each in found["state"]["coverage"]["sources"]}
    assert sources["prometheus"] == "ok"
    assert "failed" not in sources.values()
    assert (server.returncode, rca.leftovers()) == (0, [])
    said = [json.loads(line)["message"] for line in logs.splitlines()]
    assert {"serving", "alerts received", "run ended", "delivered", "draining"} <= set(said)
    assert "slackpath" not in logs
