"""Further kinds of object that a site's signals are about, such as custom resources."""

from functools import cache

from rca.catalog import Catalog
from rca.connection import SourceError
from rca.kube.kinds import Kind
from rca.sources.attempt import Attempt
from rca.sources.kubernetes.api import KubernetesApi, path_of
from rca.state.raw import Object, Objects


def fetch_custom_kinds(
    cluster: KubernetesApi, attempt: Attempt, catalog: Catalog, namespaces: list[str]
) -> Objects:
    """Of these namespaces; with none, of all. A kind that the cluster lacks is left out."""
    rules = (rule for signal in catalog.signals.values() for rule in signal.objects)
    wanted = {f"{r.kind} ({r.api_version})": r for r in rules if not r.always_read}

    @cache
    def discover(api: str) -> dict[str, Kind]:
        resources = (r for r in cluster.json(api).get("resources", ()) if "/" not in r["name"])
        return {r["kind"]: Kind(r["name"], api, r["namespaced"]) for r in resources}

    def items(label: str) -> list[Object] | None:
        rule = wanted[label]
        api = f"/apis/{rule.api_version}" if "/" in rule.api_version else f"/api/{rule.api_version}"
        try:
            if not (kind := discover(api).get(rule.kind)):
                return None
            places = namespaces if kind.namespaced and namespaces else [""]
            return [item for at in places for item in cluster.items(path_of(api, kind.plural, at))]
        except SourceError as error:
            if error.status not in (403, 404):
                raise
            if error.status == 403:
                attempt.not_checked.append(f"{label}: the role does not grant list on this kind")
            return None

    objects: Objects = {}
    for label, found in attempt.each(items, sorted(wanted)):
        if found is not None:
            by_namespace = objects.setdefault(wanted[label].plural, {} if found else {"": []})
            for item in found:
                by_namespace.setdefault(item["metadata"].get("namespace", ""), []).append(item)
    return objects
