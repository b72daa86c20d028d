from datetime import UTC, datetime

import pytest

from rca.catalog import load_catalog
from rca.sources.fake import SCENARIOS, FakeSource
from rca.sources.fake.demo import demo_document
from rca.state import Entity, Options, Probe, Target
from rca.state.raw import Scope
from testbed.direct import investigate

NOW = datetime(2026, 9, 28, 10, 20, tzinfo=UTC)
SCOPE = Scope(incident=demo_document("slow_drive", now=NOW).incident)
OTHER_HOSTS = ("quartz", "ip-10-0-3-7.example.net", "b2", "rack9-u14")
SEEDS = [pytest.param(n, marks=[pytest.mark.slow] * (n >= 4)) for n in range(20)]


def assert_names_the_fault(state, source):
    cluster, best = source.cluster(SCOPE), state.hypotheses[0]
    assert (state.rca.verdict, best.cause) == ("identified", source.scenario)
    if drive := cluster.slow:
        assert best.entity.node == drive.host.name
        assert best.entity.name in (drive.path, drive.device)
        assert state.workflow.iteration == 1
    else:
        assert best.entity.name == cluster.cut_off.name
        assert state.workflow.iteration == 2
    assert "not-a-real-password" not in (text := state.model_dump_json())
    assert text.count("X-Amz-Signature=") == text.count("X-Amz-Signature=[redacted]")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_demo_names_its_fault(scenario, seed):
    state = investigate(demo_document(scenario, seed, NOW), options=Options(seed=seed))
    assert_names_the_fault(state, FakeSource(scenario, seed))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_answer_comes_from_the_data_and_not_from_names(monkeypatch, scenario, seed):
    source = FakeSource(scenario, seed, hosts=OTHER_HOSTS)
    monkeypatch.setattr("activities.collectors.open_source", lambda *_: source)
    document = demo_document(scenario, seed, NOW)
    hints = {"id": "INC-1", "scenario": "", "alert_name": "", "description": ""}
    document.incident = document.incident.model_copy(update=hints)
    assert_names_the_fault(investigate(document), source)


def test_the_seed_fixes_the_data_and_moves_the_victim():
    assert FakeSource("slow_drive", 3).collect(SCOPE) == FakeSource("slow_drive", 3).collect(SCOPE)
    victims = [FakeSource("slow_drive", seed).cluster(SCOPE).slow for seed in range(20)]
    assert len({drive.host.name for drive in victims}) == 4
    assert len({drive.path for drive in victims}) == 4


@pytest.mark.parametrize(("node", "drive"), [("kr01-aistor-dn03", "/data/nvme02"), ("n7", "/d1")])
def test_a_stated_target_is_the_victim(node, drive):
    scope = SCOPE.model_copy(update={"target": Target(node=node, drive=drive)})
    slow = FakeSource("slow_drive").cluster(scope).slow
    assert (slow.host.name, slow.path) == (node, drive)


def test_a_partition_gives_each_probe_only_what_its_signal_reads():
    source = FakeSource("network_partition", catalog=load_catalog())
    victim = source.cluster(SCOPE).cut_off

    def has_counters_and_own_log(*signals, node=victim.name):
        probes = [Probe(signal=s, entity=Entity(kind="node", name=node)) for s in signals]
        raw = source.collect(SCOPE.model_copy(update={"probes": probes}))
        counters = any(one.name.startswith("node_netstat") for one in raw.series)
        return counters, any(line.stream.pod == victim.pod for line in raw.logs)

    assert has_counters_and_own_log() == (False, False)
    assert has_counters_and_own_log("link_flapping") == (False, False)
    assert has_counters_and_own_log("tcp_retransmits") == (True, False)
    assert has_counters_and_own_log("peers_lost") == (False, True)
    assert has_counters_and_own_log("peers_lost", node="another") == (False, False)
