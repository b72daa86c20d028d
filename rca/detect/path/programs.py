"""Which workloads run a server or an agent that the catalog knows."""

import re

from rca.catalog import Catalog
from rca.catalog.errors import Program
from rca.catalog.patterns import matches
from rca.kube.graph import Graph
from rca.state import Entity

_COMPANION = re.compile(r"exporter|operator|client|console|backup|migrat|\bui\b")


def name_programs(graph: Graph, catalog: Catalog, ports_known: bool = True) -> None:
    for workload in graph.of_kind("workload"):
        if not workload.program and not _COMPANION.search(workload.name):
            listens = bool(workload.ports or graph.sources(workload.key, "selects"))
            # The control plane's etcd uses its host's network, so it needs no port or Service.
            served = listens or not ports_known or workload.namespace == "kube-system"
            found = (p for p in catalog.programs.values() if _runs(workload, p, served))
            if program := next(found, None):
                graph.add(workload.model_copy(update={"program": program.id}))


def _runs(workload: Entity, program: Program, served: bool) -> bool:
    # A Job may use a database's image only for the client in it.
    if program.errors and not served:
        return False
    listens = not set(program.ports).isdisjoint(workload.ports)
    return listens or any(matches(program.names, name) for name in (workload.image, workload.name))
