"""What a scan reads: every namespace, or those named, with no walk from a target."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain

from rca.catalog import Catalog
from rca.connection import SourceError
from rca.errors import InputError, RcaError
from rca.kube.cluster import Cluster
from rca.kube.kinds import Kind
from rca.kube.resources import Pod
from rca.secrets import redact
from rca.settings.sources import SourcesSettings
from rca.sources import reading
from rca.sources.attempt import Attempt, some
from rca.sources.extent import Extent
from rca.sources.kubernetes.api import KubernetesApi, path_of
from rca.sources.kubernetes.custom_kinds import fetch_custom_kinds
from rca.sources.kubernetes.objects import Listing, fetch, listings, names, served
from rca.sources.kubernetes.pod_logs import logs_of
from rca.sources.registry import SOURCES
from rca.sources.request import ReadRequest
from rca.state import Coverage, Incident, SourceCoverage
from rca.state.raw import Object, Objects, Raw, Scope

SECONDS = 300  # for each source
MOST_QUIET_PODS = 200  # whose logs are read from the kubelets, besides those in trouble


def read_cluster(settings: SourcesSettings, catalog: Catalog, namespaces: list[str]) -> Raw:
    """All the sources as one. With no `namespaces`, all of them."""
    scope = Scope(incident=Incident(timestamp=datetime.now(UTC)))
    request = ReadRequest(settings, catalog, scope, Extent(namespaces=namespaces), on_demand=True)
    others = [s.name for s in SOURCES if s.name != "kubernetes" and not s.stands_in_for]
    parts = [_objects(request)] if "kubernetes" in settings.configured else []
    objects = parts[0].objects if parts else {}
    # A query with no names in it covers everything, however many there are.
    hosts = sorted(names(objects, "nodes")) if namespaces else []
    request = replace(request, extent=Extent(namespaces=namespaces, hosts=hosts))
    with ThreadPoolExecutor() as pool:
        parts += pool.map(lambda name: _other(request, name), others)
    if objects and not any(part.logs for part in parts):
        parts.append(_pod_logs(request, objects))
    whole = Raw("cluster", objects, origin="Kubernetes API")
    for part in parts:
        whole.series += part.series
        whole.spans += part.spans
        whole.coverage = whole.coverage.merged(part.coverage)
    whole.logs = chain.from_iterable(part.logs for part in parts)
    if all(source.status == "failed" for source in whole.coverage.sources):
        said = [f"{source.name}: {source.detail}" for source in whole.coverage.sources]
        raise RcaError("; ".join(said) or "no source is configured; give a PATH or --kubeconfig")
    return whole


def _other(request: ReadRequest, source: str) -> Raw:
    try:
        return reading.read(request, Attempt(source, SECONDS))
    except SourceError as error:
        return _failed(source, error)


def _failed(source: str, error: SourceError) -> Raw:
    failed = SourceCoverage(name=source, status="failed", detail=redact(str(error)))
    return Raw(source, coverage=Coverage(sources=[failed]))


def _objects(request: ReadRequest) -> Raw:
    attempt, asked = Attempt("kubernetes", SECONDS), request.extent.namespaces
    try:
        with closing(KubernetesApi(request.settings.kubernetes, attempt)) as cluster:
            kinds = served(cluster)
            objects = fetch(cluster, attempt, [Listing(k) for k in kinds if not k.namespaced])
            existing = sorted(names(objects, "namespaces"))
            if existing and (absent := [name for name in asked if name not in existing]):
                raise InputError(f"the cluster has no namespace {some(absent)}")
            kinds = [kind for kind in kinds if kind.namespaced]
            if asked:
                system = set(request.settings.kubernetes.system_namespaces) & set(existing)
                objects |= fetch(cluster, attempt, listings(kinds, sorted({*asked, *system})))
            else:
                objects |= _everywhere(cluster, attempt, kinds, existing)
            objects |= fetch_custom_kinds(cluster, attempt, request.catalog, asked)
            if attempt.errors and not objects:
                raise attempt.errors[0]
    except SourceError as error:
        return _failed(attempt.source, error)
    return Raw(attempt.source, objects, coverage=attempt.coverage())


def _everywhere(
    cluster: KubernetesApi, attempt: Attempt, kinds: list[Kind], namespaces: list[str]
) -> Objects:
    """One list for each kind. A kind that is too large for one is listed namespace by namespace."""

    def items(kind: Kind) -> list[Object] | None:
        try:
            return cluster.items(path_of(kind.api, kind.plural))
        except SourceError:
            return None

    objects: Objects = {}
    for kind, found in attempt.each(items, kinds):
        if found is None:
            objects |= fetch(cluster, attempt, listings([kind], namespaces or [""]))
            continue
        by_namespace = objects[kind.plural] = {name: [] for name in namespaces}
        for item in found:
            by_namespace.setdefault(item["metadata"]["namespace"], []).append(item)
    return objects


def _pod_logs(request: ReadRequest, objects: Objects) -> Raw:
    """Replicas log alike, so one pod speaks for its workload: one in trouble, if there is any."""
    troubled, quiet = list[Pod](), list[Pod]()
    for workload in Cluster(objects).workloads.values():
        if pods := sorted(workload.pods, key=lambda pod: (pod.ready, pod.name)):
            (quiet if pods[0].ready else troubled).append(pods[0])
    # Errors hurt most where something is served, and are least likely in the system's own pods.
    system = request.settings.kubernetes.system_namespaces
    quiet.sort(key=lambda pod: (not pod.workload.services, pod.namespace in system))
    attempt = Attempt("pod logs", SECONDS)
    chosen = [pod.data for pod in (*troubled, *quiet[:MOST_QUIET_PODS])]
    with closing(KubernetesApi(request.settings.kubernetes, attempt)) as cluster:
        lines = logs_of(cluster, request, attempt, chosen)
    if unread := quiet[MOST_QUIET_PODS:]:
        places = some(pod.namespace for pod in unread)
        attempt.cut.append(
            f"Logs of {len(unread):,} workloads whose pods are ready, in {places}; "
            "scan those with -n, or configure OpenSearch"
        )
    return Raw(attempt.source, logs=lines, coverage=attempt.coverage())
