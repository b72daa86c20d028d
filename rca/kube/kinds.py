"""The kinds of object that the checks read."""

from functools import lru_cache
from typing import NamedTuple


class Kind(NamedTuple):
    plural: str
    api: str  # the path of its API group and version
    namespaced: bool


def _kinds(api: str, *, namespaced: str = "", cluster: str = "") -> list[Kind]:
    return [
        *(Kind(plural, api, True) for plural in namespaced.split()),
        *(Kind(plural, api, False) for plural in cluster.split()),
    ]


# Of Secrets, only the names and the keys are read.
KINDS = (
    *_kinds(
        "/api/v1",
        namespaced="pods events services configmaps secrets serviceaccounts resourcequotas"
        " persistentvolumeclaims endpoints limitranges",
        cluster="nodes namespaces persistentvolumes",
    ),
    *_kinds(
        "/apis/apps/v1",
        namespaced="deployments replicasets statefulsets daemonsets controllerrevisions",
    ),
    *_kinds("/apis/batch/v1", namespaced="jobs cronjobs"),
    *_kinds("/apis/discovery.k8s.io/v1", namespaced="endpointslices"),
    *_kinds(
        "/apis/rbac.authorization.k8s.io/v1",
        namespaced="roles rolebindings",
        cluster="clusterroles clusterrolebindings",
    ),
    *_kinds("/apis/autoscaling/v2", namespaced="horizontalpodautoscalers"),
    *_kinds("/apis/policy/v1", namespaced="poddisruptionbudgets"),
    *_kinds("/apis/networking.k8s.io/v1", namespaced="ingresses networkpolicies"),
    *_kinds(
        "/apis/cilium.io/v2",
        namespaced="ciliumnetworkpolicies",
        cluster="ciliumclusterwidenetworkpolicies",
    ),
    *_kinds("/apis/gateway.networking.k8s.io/v1", namespaced="httproutes"),
    *_kinds("/apis/networking.istio.io/v1", namespaced="virtualservices"),
    *_kinds("/apis/storage.k8s.io/v1", cluster="storageclasses"),
    *_kinds(
        "/apis/admissionregistration.k8s.io/v1",
        cluster="validatingwebhookconfigurations mutatingwebhookconfigurations",
    ),
    *_kinds("/apis/directpv.min.io/v1beta1", cluster="directpvdrives directpvvolumes"),
)

GROUPS = {kind.plural: kind.api.removeprefix("/apis/").partition("/")[0] for kind in KINDS}
_OLDER_GROUPS = ("", "extensions", "events.k8s.io")  # other homes of the same kinds


def group_of(api_version: str) -> str:
    return api_version.rpartition("/")[0]


@lru_cache(1024)
def plural_of(kind: str, api_version: str = "") -> str:
    """The key under which objects of a kind are held.

    A custom kind with a built-in kind's name, such as Longhorn's Node, gains its group.
    """
    plural = kind.lower()
    if plural in ("", "endpoints"):
        return plural
    if plural.endswith("y") and not plural.endswith("ay"):
        plural = plural[:-1] + "ies"
    else:
        plural += "es" if plural.endswith("s") else "s"
    group = group_of(api_version)
    if plural in GROUPS and group not in (GROUPS[plural], *_OLDER_GROUPS):
        return f"{plural}.{group}"
    return plural
