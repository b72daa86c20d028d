"""Node 14: whether to go round again, and for what."""

from rca.state import Hypothesis, MatrixRow, Probe

MAX_ROUNDS = 3
MOST_PROBES = 24


def sufficient(hypotheses: list[Hypothesis], matrix: list[MatrixRow]) -> bool:
    """The best is supported, and no better-defined cause only lacks a measurement."""
    if not hypotheses or hypotheses[0].status != "SUPPORTED":
        return False
    rows = {row.hypothesis_id: row for row in matrix}
    best = rows[hypotheses[0].id]
    undecided = any(
        h.status == "PARTIALLY_SUPPORTED"
        and rows[h.id].probes
        and set(best.required) <= set(rows[h.id].explained)
        for h in hypotheses
    )
    return not best.critical_missing and not undecided


def wanted_probes(hypotheses: list[Hypothesis], matrix: list[MatrixRow]) -> list[Probe]:
    """What the hypotheses that are still standing lack, the best one's first."""
    rows = {row.hypothesis_id: row for row in matrix}
    probes = {
        (probe.signal, probe.entity.key): probe
        for hypothesis in hypotheses
        if hypothesis.status != "CONTRADICTED"
        for probe in rows[hypothesis.id].probes
    }
    return list(probes.values())[:MOST_PROBES]
