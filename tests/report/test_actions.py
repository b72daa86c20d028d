"""Node 19, on causes that are set out by hand."""

from datetime import UTC, datetime

import pytest

from rca.catalog import load_catalog
from rca.reason.actions import Findings, plan_actions
from rca.reason.case import Case
from rca.reason.checks import can_go_first
from rca.settings import Settings
from rca.state import (
    CLUSTER,
    Change,
    Coverage,
    Entity,
    Evidence,
    Hypothesis,
    Impact,
    Rca,
    SourceCoverage,
    Target,
    Topology,
)

CATALOG = load_catalog()
API = Entity(kind="workload", name="api", namespace="shop")
POD = Entity(kind="pod", name="api-5f7c9-x2k4p", namespace="shop", workload="api", node="n1")
LINE = Evidence(id="EV-001", type="log", subject=POD.key, standing="abnormal")
ENTITIES = {
    "workload": API,
    "cluster": CLUSTER,
    "drive": Entity(kind="drive", name="/mnt/d1", node="n1"),
    "node": Entity(kind="node", name="n1"),
    "namespace": Entity(kind="namespace", name="shop"),
}


def plan(cause, entity=API, change=None, settings=None, target=None, **rca):
    changed = Evidence(id="EV-002", type="event", change=change)
    hypothesis = Hypothesis(
        id="HYP-001",
        description="",
        layer="service",
        cause=cause,
        entity=entity,
        supporting_evidence=[LINE.id],
        led_by=[changed.id] if change else [],
    )
    verdict = Rca(
        **{"verdict": "identified", "confidence": "HIGH"} | rca, hypothesis_ids=["HYP-001"]
    )
    found = Findings(target or Target(), verdict, [hypothesis], [], Impact(), Coverage(), [])
    case = Case(CATALOG, [LINE, changed], Topology(entities=[entity, POD]))
    return plan_actions(case, found, settings or Settings())


def types(actions):
    return {action.type for action in actions}


def test_whatever_the_cause_the_first_action_reads_and_has_no_blank():
    causes = [(mode.id, mode.entity) for mode in CATALOG.modes.values()]
    causes += [(id_, kind) for id_ in (*CATALOG.error_kinds, "other") for kind in ENTITIES]
    for cause, kind in causes:
        entity = ENTITIES.get(kind) or Entity(kind=kind, name="x", namespace="shop")
        assert can_go_first(plan(cause, entity)[0]), (cause, kind)


def test_the_pod_comes_from_the_graph_and_an_unknown_container_is_left_out():
    command = "kubectl -n shop logs api-5f7c9-x2k4p --previous --tail=30"
    assert plan("out_of_memory")[0].command == command


def test_the_namespace_of_a_pod_that_was_given_by_name_comes_from_the_target():
    given = Entity(kind="workload", name="cart-84b6c5f77d-m3zt9")
    first = plan("out_of_memory", given, target=Target(namespace="web", service="cart"))[0]
    assert first.command.startswith("kubectl -n web logs cart-84b6c5f77d-m3zt9 ")
    first = plan("out_of_memory", given, target=Target(namespace="web", service="mail"))[0]
    assert "-n web" not in first.command


def test_no_remedy_is_advised_at_low_confidence_or_after_recovery():
    assert "mitigation" in types(plan("out_of_memory"))
    assert types(plan("out_of_memory", confidence="LOW")) == {"verification"}
    assert "mitigation" not in types(plan("out_of_memory", recovered_at=datetime.now(UTC)))


@pytest.mark.parametrize(
    "way_back", [{"undo": "helm -n shop rollback api 3"}, {"undo_advice": "Revert the commit."}]
)
def test_undoing_the_change_replaces_editing_the_live_object(way_back):
    change = Change(object="Deployment/api", summary="its limit was lowered", **way_back)
    first, *others = [a for a in plan("out_of_memory", change=change) if a.type == "mitigation"]
    assert (first.priority, first.command) == ("P1", change.undo)
    assert first.action.endswith(f"its limit was lowered. {change.undo_advice}".strip())
    assert {(action.priority, action.command) for action in others} == {("P2", "")}


def test_mc_goes_first_only_once_its_alias_is_known():
    assert not plan("minio_quorum_lost", CLUSTER)[0].command.startswith("mc ")
    first = plan("minio_quorum_lost", CLUSTER, settings=Settings(mc_alias="prod"))[0]
    assert first.command == "mc admin info prod"


def test_the_doctor_is_told_the_address_that_failed():
    settings = Settings(sources={"prometheus": {"url": "http://127.0.0.1:9"}})
    coverage = Coverage(sources=[SourceCoverage(name="prometheus", status="failed")])
    found = Findings(Target(namespace="shop"), Rca(), [], [], Impact(), coverage, [])
    first = plan_actions(Case(CATALOG, []), found, settings)[0]
    assert first.command == "rca doctor --prometheus-url http://127.0.0.1:9"
