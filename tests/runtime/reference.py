"""The node reference in the docs. `python -m tests.runtime.reference` writes it again."""

import re
from itertools import pairwise

from testbed.command import ROOT
from workflows.course import CONCLUDE, NODES, OBSERVE, WEIGH
from workflows.nodes.collectors import PROBE, ROUTER

PAGE = ROOT / "docs" / "architecture.md"
TABLE = re.compile(r"^\| # \| Node .*\n(?:\|.*\n)*", re.MULTILINE)


def fields(model):
    names = ", ".join(name.replace("rag_", "rag.") for name in model.model_fields)
    return names.replace("events, logs, metrics", "*evidence*")


def table():
    following = {node.number: after.number for node, after in pairwise(NODES)} | {
        OBSERVE[
            -1
        ].number: f"{NODES[NODES.index(OBSERVE[-1]) + 1].number}; later {WEIGH[0].number}",
        ROUTER.number: f"{PROBE.number} or {CONCLUDE[0].number}",
        PROBE.number: f"{OBSERVE[0].number} or {CONCLUDE[0].number}",
    }
    rows = [("#", "Node", "Kind", "Reads", "Writes", "Attempt", "Retries", "Next"), ("---",) * 8]
    for node in NODES:
        limits = (f"{node.timeout:g} s", node.retries) if node.timeout else ("", "")
        slices = fields(node.reads), fields(node.writes)
        after = following.get(node.number, "end")
        rows.append((node.number, node.name, node.kind, *slices, *limits, after))
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


if __name__ == "__main__":
    PAGE.write_text(TABLE.sub(table(), PAGE.read_text()))
