"""A small state with every field that a report shows, for tests to vary."""

from datetime import UTC, datetime, timedelta

from rca.state import Change, ImpactItem, State
from rca.state.llm import Quote

START = datetime(2026, 3, 4, 10, 15, tzinfo=UTC)
CAUSE = "Drive /mnt/d2 on store-3 is slow: a write takes 140 ms, against 1 ms on its peers."
COMMAND = "smartctl -a /dev/nvme1n1"


def at(seconds):
    return START + timedelta(seconds=seconds)


def _series(before, after):
    times = [at(10 * n).timestamp() for n in range(30)]
    return {
        "peer_count": 7,
        "trace": [(time, before if n < 20 else after) for n, time in enumerate(times)],
        "peer_trace": [(time, before) for time in times],
    }


def _item(number, type_, standing, summary, **more):
    fields = {"id": f"EV-00{number}", "type": type_, "standing": standing, "summary": summary}
    return {"timestamp": at(200), "source": "snapshot", "entity": "store-3", **fields, **more}


def _passage(number, title):
    text = {"title": title, "section": "Diagnosis", "content": f"About {title}."}
    return {"id": f"RAG-00{number}", "document_id": f"doc-{number}", "source": "a.md", **text}


def identified():
    return State.model_validate({
        "incident": {"id": "INC-7", "alert_name": "SlowUploads", "timestamp": at(280),
                     "description": "Uploads are slow.", "labels": {"team": "storage"}},
        "environment": {"cluster": "prod"},
        "metrics": [
            _item(1, "metric", "abnormal", "Writes take 140 ms.", unit="ms",
                  series=_series(1, 140)),
            _item(2, "metric", "normal", "Retransmits are at 0.1%.", unit="%",
                  series=_series(.1, .1)),
            _item(5, "metric", "context", "Memory is steady.", series=_series(5, 5)),
        ],
        "logs": [_item(3, "log", "abnormal", "A request timed out.", raw="PUT: timeout", count=9,
                       last_seen=at(290), origin="minio/logs.txt")],
        "events": [_item(4, "event", "stale", "A probe failed at start-up.")],
        "coverage": {"sources": [{"name": "snapshot", "detail": "3 files"}],
                     "window": {"start": at(0), "end": at(290)}, "read": {"series": 1200},
                     "cut": ["40 log templates"], "not_checked": ["Cilium"]},
        "symptoms": [{"id": "SYM-001", "category": "storage", "description": "Writes are slow.",
                      "severity": "HIGH", "evidence_ids": ["EV-001"]}],
        "timeline": [{"timestamp": at(200), "earliest": at(140), "event": "Writes slow down.",
                      "evidence_ids": ["EV-001"], "symptom_id": "SYM-001"}],
        "rag": {"initial_results": [_passage(1, "Slow drives"), _passage(2, "Rotating keys")],
                "evidence": [{"id": "RAG-002", "document_id": "doc-2", "relevance": "LOW",
                              "classification": "IRRELEVANT"}]},
        "hypotheses": [
            {"id": "HYP-001", "description": CAUSE, "layer": "hardware", "cause": "drive_slow",
             "entity": {"kind": "drive", "name": "/mnt/d2", "node": "store-3"},
             "status": "SUPPORTED", "support_score": 0.9, "supporting_evidence": ["EV-001"],
             "missing_evidence": ["SMART data"], "documents": ["RAG-001", "RAG-002"],
             "explains": ["SYM-001"], "reason": "Every required signal is seen."},
            {"id": "HYP-002", "description": "Node store-1 loses packets.", "layer": "network",
             "cause": "packet_loss", "entity": {"kind": "node", "name": "store-1"},
             "status": "CONTRADICTED", "contradicting_evidence": ["EV-002"],
             "reason": "Retransmits are normal (EV-002)."},
        ],
        "evidence_matrix": [
            {"hypothesis_id": "HYP-001", "supporting": ["EV-001"], "required": ["EV-001"],
             "explained": ["EV-003"]},
            {"hypothesis_id": "HYP-002", "contradicting": ["EV-002"]},
        ],
        "causal_chain": [
            {"id": "CAUSE-001", "step": 1, "layer": "hardware", "cause": "The drive stalls.",
             "hypothesis_id": "HYP-001", "evidence_ids": ["EV-001"]},
            {"id": "CAUSE-002", "step": 2, "layer": "service", "cause": "Uploads wait for it.",
             "hypothesis_id": "HYP-001", "evidence_ids": ["EV-003"]},
        ],
        "impact": {
            "nodes": 1, "drives": 1, "service": "degraded", "user_impact": "Uploads are slow.",
            "affected": [{"description": "One drive", "evidence_ids": ["EV-001"]}],
            "healthy": [{"description": "The network", "evidence_ids": ["EV-002"]}],
            "not_checked": ["Clients"],
            "erasure_sets": [{"name": "set 0", "drives": 8, "online": 7, "read_quorum": 4,
                              "write_quorum": 5, "drives_to_spare": 2, "nodes_to_spare": 1}],
        },
        "confidence": {"level": "HIGH", "reason": ["No rival stands."], "missing": ["SMART data"]},
        "rca": {"verdict": "identified", "root_cause": CAUSE, "hypothesis_ids": ["HYP-001"],
                "summary": f"{CAUSE} Every upload waits for it [EV-003].",
                "summary_author": "model",
                "evidence": ["EV-001", "EV-003"], "documents": ["RAG-001"]},
        "actions": [
            {"id": "ACTION-001", "priority": "P1", "type": "verification", "command": COMMAND,
             "action": "Read the drive's error log.", "cites": ["HYP-001", "RAG-001"]},
            {"id": "ACTION-002", "priority": "P2", "type": "prevention", "action": "Add an alert."},
        ],
        "workflow": {"status": "completed", "iteration": 2, "started_at": at(300),
                     "completed_at": at(301), "workflow_id": "rca-INC-7", "run_id": "r1",
                     "node_seconds": {"01 Incident Input": 0.01}},
    })  # fmt: skip


def two_faults():
    state = identified()
    second = state.hypotheses[1]
    second.status, second.contradicting_evidence = "SUPPORTED", []
    state.rca.hypothesis_ids.append(second.id)
    state.causal_chain[1].hypothesis_id = second.id
    return state


def inconclusive():
    state = identified()
    state.rca.verdict, state.rca.hypothesis_ids = "inconclusive", []
    state.rca.root_cause, state.rca.summary = "The most suspect entity is store-3.", ""
    state.hypotheses[0].status, state.confidence.level, state.causal_chain = "WEAK", "LOW", []
    return state


def after_a_change():
    """A rollout led to the fault, the model explained it, and a rollback ended it."""
    state = identified()
    limit = {"object": "Deployment/api", "namespace": "shop", "field": "limits.memory"}
    state.changes = [
        Change(time=at(10), object="ConfigMap/banner", summary="the banner was edited"),
        Change(time=at(150), **limit, before="2Gi", after="128Mi", who="Helm", role="led_to",
               summary="the limit of api was lowered", evidence_id="EV-004"),
        Change(time=at(285), **limit, before="128Mi", after="2Gi", who="Helm", role="ended",
               summary="the limit of api was raised"),
    ]  # fmt: skip
    cause = state.hypotheses[0]
    cause.path = ["service/shop/web", "workload/shop/web", "workload/shop/api", cause.entity.key]
    cause.led_by, cause.quotes = ["EV-004"], [Quote(evidence_id="EV-003", text="PUT: timeout")]
    state.topology.entities = [cause.entity]
    state.rca.recovered_at = at(500)
    state.rca.also_seen = [ImpactItem(description="A notebook crashes", evidence_ids=["EV-005"])]
    return state


def healthy():
    full = identified()
    return State(
        incident=full.incident,
        metrics=full.metrics[1:],
        coverage=full.coverage,
        workflow=full.workflow,
        rca={"verdict": "no_fault_found", "root_cause": "Nothing is wrong in the data."},
    )


def unfinished():
    failure = {"node": "03 Evidence Extractor", "error": "metrics.json: not JSON"}
    return State(incident={"id": "INC-7"}, workflow={"status": "failed", "failure": failure})


def stopped_in_mid_round():
    state = inconclusive()
    state.metrics, state.workflow = [], unfinished().workflow
    return state


ALL = [
    identified,
    after_a_change,
    two_faults,
    inconclusive,
    healthy,
    unfinished,
    stopped_in_mid_round,
    State,
]
