"""The deployment files, read by the programs that they are for. `test_containers.py` runs them."""

import json
import os
import subprocess

import pytest
import yaml

from rca import __version__
from rca.cli import main
from rca.settings.load import load_settings
from testbed.command import ROOT
from testbed.kubernetes import RBAC
from testbed.programs import need

CHART = ROOT / "deploy" / "helm" / "rca-agent"


def run(package, program, *arguments):
    command = [need(package) / "bin" / program, *arguments]
    environment = os.environ | {"RCA_TOKEN": "open-sesame"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def helm(*arguments):
    return run("kubernetes-helm", "helm", *arguments)


def rendered(*flags):
    text = helm("template", "rca-agent", CHART, "--namespace=on-call", *flags)
    return text, {(o["kind"], o["metadata"]["name"]): o for o in yaml.safe_load_all(text)}


def assert_parses(arguments):
    with pytest.raises(SystemExit) as stopped:
        main(None, [*arguments, "--help"])
    assert stopped.value.code == 0


@pytest.fixture(scope="module")
def services():
    compose = run("docker-compose", "docker-compose", "config", "--format=json")
    return json.loads(compose)["services"]


def test_compose_pins_checks_and_keeps_to_loopback(services):
    assert len(services) == 10
    for service in services.values():
        assert service["image"].partition(":")[2].lstrip("v")[0].isdigit()
        assert "restart" not in service or service["healthcheck"]["test"]
        assert {port["host_ip"] for port in service.get("ports", ())} <= {"127.0.0.1"}
        for volume in service.get("volumes", ()):
            assert volume["type"] == "volume" or (ROOT / volume["source"]).exists()


@pytest.mark.parametrize("name", ["worker", "server"])
def test_compose_gives_settings_and_commands_that_exist(services, name, monkeypatch):
    service = services[name]
    for variable, value in service["environment"].items():
        monkeypatch.setenv(variable, value or "")
    settings = load_settings(ROOT / "deploy/compose/rca/config.toml")
    assert settings.temporal.address == "temporal:7233"
    assert settings.knowledge.opensearch.url == "http://opensearch:9200"
    assert bool(settings.server.token) == (name == "server")
    assert service["image"] == f"rca-agent:{__version__}"
    assert_parses(service["command"])


def test_the_chart_has_the_shipped_role_and_settings_that_load(tmp_path):
    helm("lint", "--strict", CHART)
    values = tmp_path / "values.yaml"
    values.write_text("worker: {replicas: 3}\nconfig: {llm: {model: m, context_tokens: 4096}}")
    _, objects = rendered("-f", values)

    (role,) = (o for o in yaml.safe_load_all(RBAC.read_text()) if o["kind"] == "ClusterRole")
    assert objects["ClusterRole", "rca-agent-on-call"]["rules"] == role["rules"]
    assert objects["Deployment", "rca-agent-worker"]["spec"]["replicas"] == 3
    for name in ("rca-agent-worker", "rca-agent-server"):
        (container,) = objects["Deployment", name]["spec"]["template"]["spec"]["containers"]
        assert container["image"] == f"rca-agent:{__version__}"
        assert_parses(container["args"])
    (tmp_path / "config.toml").write_text(objects["ConfigMap", "rca-agent"]["data"]["config.toml"])
    assert load_settings(tmp_path / "config.toml").llm.context_tokens == 4096


@pytest.mark.parametrize(
    ("flags", "kinds"),
    [
        ((), {"Service", "PersistentVolumeClaim", "Secret"}),
        (
            ("--set=trial=true,worker.existingSecret=keys",),
            {"Service", "PersistentVolumeClaim", "Secret"},
        ),
        (("--set=server.enabled=false,worker.existingSecret=keys",), set()),
        (
            (
                "--set=server.existingSecret=mine,server.storage.volume.nfs.server=nas",
                "--set=server.storage.volume.nfs.path=/rca",
                '--set-json=extraVolumes=[{"name":"ca","configMap":{"name":"ca"}}]',
                '--set-json=extraVolumeMounts=[{"name":"ca","mountPath":"/etc/ca"}]',
            ),
            {"Service"},
        ),
    ],
)
def test_a_real_api_server_takes_the_chart_at_the_restricted_level(cluster, flags, kinds):
    text, objects = rendered(*flags)
    assert {kind for kind, _ in objects} & {"Service", "PersistentVolumeClaim", "Secret"} == kinds
    # An NFS volume is the one thing here that the restricted level does not allow.
    level = "baseline" if "nfs" in text else "restricted"
    namespace = {"name": "on-call", "labels": {"pod-security.kubernetes.io/warn": level}}
    manifest = {"apiVersion": "v1", "kind": "Namespace", "metadata": namespace}
    cluster.kubectl("apply", "-f-", stdin=json.dumps(manifest))
    applied = cluster.kubectl(
        "apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f-", stdin=text
    )
    assert applied.count("(server dry run)") == len(objects)
