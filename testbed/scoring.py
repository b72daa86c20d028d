"""Whether a result is right, by each data set's own rule."""

import json
import re
from pathlib import Path

CAUSES = json.loads(
    (Path(__file__).parents[1] / "benchmarks/causes.json").read_text(encoding="utf-8")
)


def fault_type(label):
    return label["layer"] if "must_match" in label else label["cause"]


def is_right(state, label):
    if "must_match" in label:
        return _matches_report(state, label)
    if label["cause"] == "healthy":
        return state.rca.verdict == "no_fault_found"
    if state.rca.verdict == "no_fault_found" or not state.hypotheses:
        return False
    best = state.hypotheses[0]
    causes = CAUSES["cloud-opsbench" if "system" in label else "minio-lab"]
    return causes.get(best.cause) == label["cause"] and _is_entity(best.entity, label["entity"])


def _is_entity(entity, wanted):
    match wanted["kind"]:
        case "app":
            return wanted["name"] in (entity.name, entity.workload)
        case "namespace":
            return wanted["name"] in (entity.name, entity.namespace)
        case "drive":
            return entity.node == wanted["node"] and entity.name in (
                wanted["drive"],
                wanted["device"],
            )
        case _:
            hosts = {value for field, value in wanted.items() if field != "kind"}
            return bool(hosts & {entity.name, entity.node})


def _matches_report(state, label):
    if label["must_match"] is None:  # the evidence does not show the cause
        return state.rca.verdict == "inconclusive"
    if state.rca.verdict != "identified":
        return False
    sentence, entity = state.rca.root_cause, state.hypotheses[0].entity.label
    return bool(re.search(label["must_match"], sentence, re.IGNORECASE)) and any(
        re.search(label["entity_match"], text, re.IGNORECASE) for text in (sentence, entity)
    )
