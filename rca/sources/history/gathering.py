"""The live data that `rca changes` needs, which is far less than an investigation reads."""

from contextlib import closing
from datetime import datetime

from rca.connection import SourceError
from rca.kube.kinds import Kind
from rca.settings.sources import SourcesSettings
from rca.sources.attempt import Attempt
from rca.sources.history.recall import add_history
from rca.sources.kubernetes.api import KubernetesApi, field_is, path_of
from rca.sources.kubernetes.objects import names, served
from rca.state import Target, Window
from rca.state.raw import Object, Objects, Raw, Series

SECONDS = 60
_POINTS = 240  # of each series
_ABOUT_A_NODE = ("namespaces", "nodes", "events")
_SILENT = ("pods", "endpoints", "endpointslices")  # the bulk of a cluster, and no sign of a change


def read_live(
    settings: SourcesSettings, target: Target, window: Window, metrics: tuple[str, ...]
) -> Raw:
    attempt = Attempt("kubernetes", SECONDS)
    with closing(KubernetesApi(settings.kubernetes, attempt)) as cluster:
        objects = _objects(cluster, attempt, target)
    for plural, name in (("namespaces", target.namespace), ("nodes", target.node)):
        if name and plural in objects and name not in names(objects, plural):
            attempt.gap(f"the cluster has no {plural[:-1]} {name} now")  # the record may have it
    namespaces = [target.namespace] if target.namespace or target.node else []
    span = window.start, window.end
    add_history(objects, settings.kubernetes.history, attempt, namespaces, span)
    raw = Raw("kubernetes", objects=objects)
    if settings.prometheus.url:
        try:
            raw.series = _series(settings, attempt, window, metrics)
        except SourceError as error:
            attempt.gap(str(error), "Prometheus")
    raw.coverage = attempt.coverage()
    return raw


def _objects(cluster: KubernetesApi, attempt: Attempt, target: Target) -> Objects:
    def items(plural: str) -> list[Object]:
        kind = kinds[plural]
        path = path_of(kind.api, plural, target.namespace if kind.namespaced else "")
        if plural != "events":
            return cluster.items_if_served(path) or []
        of_nodes = field_is("involvedObject.kind", "Node")
        if target.node:
            return cluster.items(path, of_nodes)
        found = cluster.items(path, "involvedObject.kind!=Pod,involvedObject.kind!=ReplicaSet")
        if target.namespace not in ("", "default"):
            found += cluster.items(path_of(kind.api, plural, "default"), of_nodes)
        return found

    kinds = {kind.plural: kind for kind in served(cluster) if _is_needed(kind, target)}
    objects: Objects = {}
    for plural, found in attempt.each(items, kinds):
        by_namespace = objects.setdefault(plural, {})
        for item in found:
            by_namespace.setdefault(item["metadata"].get("namespace", ""), []).append(item)
    if attempt.errors and not objects:
        raise attempt.errors[0]
    return objects


def _is_needed(kind: Kind, target: Target) -> bool:
    if target.node:
        return kind.plural in _ABOUT_A_NODE
    # A namespace's pods say which nodes matter to it.
    return kind.plural not in _SILENT or bool(target.namespace and kind.plural == "pods")


def _series(
    settings: SourcesSettings, attempt: Attempt, window: Window, metrics: tuple[str, ...]
) -> list[Series]:
    from rca.sources.prometheus.api import Prometheus

    step = max(15, int((window.end - window.start).total_seconds()) // _POINTS)
    # A change is a difference between two samples, so one is needed from before the window.
    start = datetime.fromtimestamp(window.start.timestamp() - 2 * step, window.start.tzinfo)
    wider = Window(start=start, end=window.end)
    with closing(Prometheus(settings.prometheus, attempt, wider)) as server:
        named = f'__name__=~"{"|".join(metrics)}"'
        rows = server.over_window(f"{{{server.within(named)}}}", step)
    return [
        Series(
            row["metric"]["__name__"],
            row["metric"],
            [float(time) for time, _ in row["values"]],
            [float(value) for _, value in row["values"]],
        )
        for row in rows
    ]
