"""API objects: of the namespaces in reach, of the system's namespaces, and of the cluster."""

from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

from rca.connection import SourceError
from rca.kube.kinds import KINDS, Kind
from rca.sources.attempt import Attempt
from rca.sources.history.recall import as_it_was
from rca.sources.kubernetes.api import KubernetesApi, field_is, path_of
from rca.sources.kubernetes.custom_kinds import fetch_custom_kinds
from rca.sources.request import ReadRequest
from rca.state.raw import Object, Objects, Raw

READABLE = tuple(kind for kind in KINDS if kind.plural != "secrets")
# These add detail. A role that lacks them leaves them unchecked, and the read is still whole.
_OPTIONAL = {
    *("controllerrevisions", "cronjobs", "endpoints", "endpointslices", "limitranges"),
    *("roles", "rolebindings", "clusterroles", "clusterrolebindings"),
}


class Listing(NamedTuple):
    kind: Kind
    namespace: str = ""

    def __str__(self) -> str:
        return self.kind.plural


def read_objects(request: ReadRequest, attempt: Attempt) -> Raw:
    extent = request.extent
    if request.probing and all((s.metrics or s.logs) and not s.objects for s in request.signals):
        return Raw(attempt.source)
    with closing(KubernetesApi(request.settings.kubernetes, attempt)) as cluster:
        kinds = served(cluster)
        objects = fetch(cluster, attempt, [Listing(kind) for kind in kinds if not kind.namespaced])
        asked = (*extent.namespaces, *request.settings.kubernetes.system_namespaces)
        namespaces = existing(asked, objects)
        objects |= fetch(cluster, attempt, listings(kinds, namespaces))
        objects |= fetch_custom_kinds(cluster, attempt, request.catalog, namespaces)
        if attempt.errors and not objects:
            raise attempt.errors[0]
        if "default" not in namespaces:  # where a node's events are kept
            of_nodes = field_is("involvedObject.kind", "Node")
            path = path_of("/api/v1", "events", "default")
            for _, events in attempt.each(lambda _: cluster.items(path, of_nodes), ["events"]):
                objects.setdefault("events", {})["default"] = events

    _name_the_absent(request, attempt, objects, namespaces)
    _keep_volumes_of(namespaces, objects)
    attempt.cut += extent.cut
    as_it_was(objects, request.settings.kubernetes.history, attempt, namespaces, request.moment)
    return Raw(attempt.source, objects=objects, origin="Kubernetes API")


def served(cluster: KubernetesApi) -> list[Kind]:
    """The kinds whose API the cluster has. This is also how a dead server is found out."""
    groups = cluster.json("/apis").get("groups", ())
    apis = {f"/apis/{version['groupVersion']}" for group in groups for version in group["versions"]}
    return [kind for kind in READABLE if kind.api in apis or kind.api == "/api/v1"]


def listings(kinds: Iterable[Kind], namespaces: list[str]) -> list[Listing]:
    return [Listing(kind, name) for kind in kinds if kind.namespaced for name in namespaces]


def fetch(cluster: KubernetesApi, attempt: Attempt, wanted: list[Listing]) -> Objects:
    def items(listing: Listing) -> list[Object] | None:
        plural, api, _ = listing.kind
        try:
            return cluster.items_if_served(path_of(api, plural, listing.namespace))
        except SourceError as error:
            if error.status != 403 or plural not in _OPTIONAL:
                raise
            denied.add(plural)
            return None

    objects: Objects = {}
    denied: set[str] = set()
    for listing, found in attempt.each(items, wanted):
        if found is not None:
            objects.setdefault(listing.kind.plural, {})[listing.namespace] = found
    if denied:
        listed = ", ".join(sorted(denied))
        attempt.not_checked.append(
            f"Kinds that the role does not grant (deploy/rbac.yaml): {listed}"
        )
    return objects


def names(objects: Objects, plural: str) -> set[str]:
    return {i["metadata"]["name"] for items in objects.get(plural, {}).values() for i in items}


def existing(namespaces: Iterable[str], objects: Objects) -> list[str]:
    """The API lists nothing, with no error, in a namespace that does not exist."""
    known = names(objects, "namespaces")
    return [name for name in dict.fromkeys(namespaces) if name in known or not known]


def _name_the_absent(
    request: ReadRequest, attempt: Attempt, objects: Objects, read: list[str]
) -> None:
    """A mistyped name must not pass for a healthy one."""
    target = request.scope.target
    if target.namespace and target.namespace not in read:
        attempt.gap(f"the cluster has no namespace {target.namespace}")
        return
    named = {"pods": target.pod, "nodes": target.node}
    if not target.namespace:  # beside a namespace, `service` is often the exporter's
        named["services"] = target.service
    for plural, name in named.items():
        if name and plural in objects and name not in names(objects, plural):
            attempt.not_checked.append(f"{name}: there is no such {plural[:-1]} in the cluster now")


def _keep_volumes_of(namespaces: list[str], objects: Objects) -> None:
    """Volumes are listed for the whole cluster; those that others have claimed say nothing here."""
    for volumes in objects.get("persistentvolumes", {}).values():
        volumes[:] = [
            volume
            for volume in volumes
            if volume.get("spec", {}).get("claimRef", {}).get("namespace") in (None, *namespaces)
        ]
