"""From the target's namespace to those that it calls, and to those that call them."""

from rca.catalog.patterns import matches
from rca.connection import SourceError
from rca.kube.cluster import items_of
from rca.sources.attempt import Attempt
from rca.sources.extent import distinct
from rca.sources.kubernetes.api import KubernetesApi, path_of
from rca.sources.kubernetes.objects import Listing, existing, fetch, listings, names, served
from rca.sources.kubernetes.references import Directory, texts
from rca.sources.request import ReadRequest
from rca.state.raw import LogStream, Object, Objects

MOST_NAMESPACES = 12
MOST_SEARCHED = 1000  # objects of one kind, of the whole cluster, in which clients are looked for
SMALL_CLUSTER = 40  # namespaces. In a larger one, all ConfigMaps together may be too much to read
SAMPLED_PODS, SAMPLED_LINES = 8, 100  # at each step, for the addresses in their errors

_WORKLOADS = ("deployments", "statefulsets", "daemonsets", "jobs", "cronjobs")
_OF_TOPOLOGY = (
    *("nodes", "namespaces", "storageclasses", "directpvdrives", "directpvvolumes", "pods"),
    *("services", "configmaps", "events", "persistentvolumeclaims", "replicasets", *_WORKLOADS),
    "ingresses",
)


class NamespaceWalk:
    """Lists namespaces, each because something already listed leads to it."""

    def __init__(self, cluster: KubernetesApi, request: ReadRequest, attempt: Attempt) -> None:
        self._cluster, self._attempt, self._target = cluster, attempt, request.scope.target
        self._system = request.settings.kubernetes.system_namespaces
        self._programs = request.catalog.programs
        self._kinds = [kind for kind in served(cluster) if kind.plural in _OF_TOPOLOGY]
        self.objects = fetch(
            cluster, attempt, [Listing(k) for k in self._kinds if not k.namespaced]
        )
        self.namespaces: list[str] = []  # the nearest first; those past the limit are not listed
        services = self._everywhere("services", most=0).get("services", {})
        self._directory = Directory(
            (service for found in services.values() for service in found),
            names(self.objects, "namespaces"),
        )

    def follow_calls(self, start: list[str]) -> None:
        """These namespaces, and all that their settings and errors name, however indirectly."""
        step = self._list(start)
        while step:
            said = [*self._sampled_logs(step), *(t for n in step for t in texts(self.objects, n))]
            named = self._directory.named_in(" ".join(said))
            step = self._list([name for name in named if name not in self._system])

    def add_clients(self) -> None:
        """The namespaces that call those so far: one client may exhaust what another needs."""
        others = names(self.objects, "namespaces") - {*self.namespaces, *self._system}
        if not (others and self.namespaces) or len(self.namespaces) >= MOST_NAMESPACES:
            return
        small = ("configmaps",) if len(others) <= SMALL_CLUSTER else ()
        everywhere = self._everywhere(*_WORKLOADS, *small, most=MOST_SEARCHED)
        called = {n: self._directory.named_in(" ".join(texts(everywhere, n))) for n in others}
        if self.objects.get("ingresses", {}).get(self.namespaces[0]):
            self._list(self._running("ingress", everywhere, others))
        self._list([n for near in self.namespaces for n in sorted(others) if near in called[n]])
        # MinIO's metrics are read by host. Without its pods, its faults would pass for the hosts'.
        self._add_pods(self._running("minio", everywhere, others)[:MOST_NAMESPACES])

    def add_system_pods(self) -> None:
        self._add_pods(existing(self._system, self.objects))

    def _running(self, program: str, objects: Objects, among: set[str]) -> list[str]:
        """The namespaces with a workload, or a container of one, that is named after a program."""
        found = {
            workload.text("metadata.namespace")
            for plural in _WORKLOADS
            for workload in items_of(objects, plural)
            for part in (workload["metadata"], *workload.each("spec.template.spec.containers"))
            if matches(self._programs[program].names, part.text("name"))
        }
        return sorted(found & among)

    def _add_pods(self, namespaces: list[str]) -> None:
        """Learn what runs where in these, without making them part of what is read."""
        kinds = [kind for kind in self._kinds if kind.plural in ("pods", "services", "replicasets")]
        self._add(listings(kinds, [name for name in namespaces if name not in self.namespaces]))

    def _list(self, namespaces: list[str]) -> list[str]:
        """List those that are new, as far as there is room, and return them."""
        new = [name for name in distinct(namespaces) if name not in self.namespaces]
        listed = new[: max(MOST_NAMESPACES - len(self.namespaces), 0)]
        self.namespaces += new
        self._add(listings(self._kinds, listed))
        return listed

    def _add(self, wanted: list[Listing]) -> None:
        for plural, by_namespace in fetch(self._cluster, self._attempt, wanted).items():
            self.objects.setdefault(plural, {}).update(by_namespace)

    def _everywhere(self, *plurals: str, most: int) -> Objects:
        def items(listing: Listing) -> list[Object]:
            try:
                return self._cluster.items(
                    path_of(listing.kind.api, listing.kind.plural), most=most
                )
            except SourceError as error:
                if error.status != 403:  # a role may be bound in some namespaces only
                    raise
                return []

        found: Objects = {}
        wanted = [Listing(kind) for kind in self._kinds if kind.plural in plurals]
        for listing, listed in self._attempt.each(items, wanted):
            for item in listed:
                by_namespace = found.setdefault(listing.kind.plural, {})
                by_namespace.setdefault(item["metadata"]["namespace"], []).append(item)
        return found

    def _sampled_logs(self, namespaces: list[str]) -> list[str]:
        """An address that is kept in a Secret shows only in a program's own words."""
        own = self._target.pod or self._target.service
        pods = [pod for name in namespaces for pod in self.objects.get("pods", {}).get(name, ())]
        pods.sort(key=lambda pod: (not pod["metadata"]["name"].startswith(own), is_ready(pod)))
        one_of_each: dict[tuple[str, str], Object] = {}
        for pod in pods:
            owner = pod["metadata"].get("generateName") or pod["metadata"]["name"]
            one_of_each.setdefault((pod["metadata"]["namespace"], owner), pod)
        logs = [
            LogStream(pod["metadata"]["namespace"], pod["metadata"]["name"], container["name"])
            for pod in list(one_of_each.values())[:SAMPLED_PODS]
            for container in pod.get("spec", {}).get("containers", ())[:2]
        ]
        # In an attempt of its own: a silent kubelet is for the log readers to report.
        sampling = Attempt("pod logs", min(1.5, self._attempt.seconds_left / 4))

        def tail(log: LogStream) -> str:
            if (seconds := sampling.seconds_left) <= 0:
                return ""
            data, _ = self._cluster.log(log, seconds, 100_000, tailLines=SAMPLED_LINES)
            return data.decode(errors="replace")

        return [text for _, text in sampling.each(tail, logs)]


def is_ready(item: Object) -> bool:
    status = item.get("status", {})
    unready = (c["type"] == "Ready" and c["status"] != "True" for c in status.get("conditions", ()))
    return status.get("phase") == "Succeeded" or not (
        status.get("phase") == "Pending" or any(unready)
    )
