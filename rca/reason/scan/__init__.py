"""Is anything wrong? The data is reduced once, and then each thing in trouble is asked about."""

from datetime import UTC, datetime

from rca.catalog import Catalog
from rca.detect.forecast import forecast
from rca.detect.naming import Names
from rca.detect.reduce import observe
from rca.errors import InputError
from rca.kube.graph import Graph
from rca.reason.scan.faults import Faults
from rca.reason.scan.onsets import crash_onsets
from rca.reason.scan.question import Inquiry
from rca.reason.scan.troubled import namespace_of, troubled
from rca.secrets import known_secrets, redacted
from rca.settings import Settings
from rca.sources.attempt import some
from rca.state.raw import Raw, Scope
from rca.state.scan import Scan


def scan(
    raw: Raw, scope: Scope, namespaces: list[str], catalog: Catalog, settings: Settings
) -> Scan:
    """With `namespaces`, only the faults that show there, wherever their causes lie."""
    seen = observe(raw, scope, catalog)
    graph, time = seen.graph, datetime.fromtimestamp(seen.now, UTC)
    known = _namespaces(raw, graph)
    if absent := [name for name in namespaces if name not in known]:
        raise InputError(f"there is no namespace {some(absent)} in what was read")
    risks = [
        risk
        for risk in forecast(raw, seen.items, Names(graph), catalog)
        if not namespaces or namespace_of(risk.entity) in ("", *namespaces)
    ]
    secrets = known_secrets(raw.objects)
    inquiry = Inquiry(seen, secrets, catalog, settings)
    faults = Faults(graph, catalog, crash_onsets(raw.objects, time))
    for asked in troubled(seen, catalog, namespaces):
        faults.add(asked, inquiry.about(asked))
    result = Scan(
        id=scope.incident.id or f"scan-{time:%Y%m%dT%H%M%SZ}",
        time=time,
        namespaces=namespaces or sorted(known),
        coverage=seen.coverage,
        risks=risks,
    )
    result = redacted(result, also=secrets)
    result.faults = faults.worst_first(time)
    return result


def _namespaces(raw: Raw, graph: Graph) -> set[str]:
    listed = {name for by_namespace in raw.objects.values() for name in by_namespace}
    return (listed | {entity.name for entity in graph.of_kind("namespace")}) - {""}
