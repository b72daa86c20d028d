"""Which workloads are databases, and who uses them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rca.kube.cluster import Cluster
from rca.kube.names import words
from rca.kube.resources import Resource, Workload


class Engine(NamedTuple):
    name: str
    port: str
    words: tuple[str, ...]  # how images and settings refer to it
    cache: bool = False


ENGINES = (
    Engine("MySQL", "3306", ("mysql", "mariadb", "percona")),
    Engine("PostgreSQL", "5432", ("postgres", "postgresql", "postgis", "spilo", "pghost")),
    Engine("MongoDB", "27017", ("mongo", "mongodb")),
    Engine("SQL Server", "1433", ("mssql", "sqlserver")),
    Engine("CockroachDB", "26257", ("cockroach",)),
    Engine("Redis", "6379", ("redis", "valkey"), cache=True),
)

_LOCATES = re.compile(r"(?i)(host|addr(ess)?|ur[il]|dsn)$")


def engine(workload: Workload) -> Engine | None:
    """By its port, or else by its image. A proxy has the port but holds no data."""
    for known in ENGINES:
        for container in workload.containers:
            image = container.spec.text("image").rpartition("/")[2].partition(":")[0]
            serves = image in known.words and workload.services and not container.init
            if serves or (container.port(known.port) and "proxy" not in image):
                return known
    return None


def hidden_clients(cluster: Cluster) -> Iterator[tuple[Workload, Workload]]:
    """Each workload that takes a database's address from a Secret, and that database.

    The value is never read, but its key or the Secret's name says which engine it is for.
    """
    servers: defaultdict[tuple[str, Engine], list[Workload]] = defaultdict(list)
    for workload in cluster.workloads.values():
        if known := engine(workload):
            servers[workload.namespace, known].append(workload)
    for client in cluster.workloads.values():
        for secret, key in _secret_keys(cluster, client):
            said = {*words(key), *words(secret.name)}
            named = [known for known in ENGINES if said.intersection(known.words)]
            if not named and said & {"db", "database", "datasource"}:
                named = [known for known in ENGINES if not known.cache]
            found = [s for known in named for s in servers.get((client.namespace, known), ())]
            if found and client not in found:
                yield client, _likeliest(found, client, secret)


def _secret_keys(cluster: Cluster, workload: Workload) -> Iterator[tuple[Resource, str]]:
    def secret(name: str) -> Resource:
        unlisted = Resource("secret", workload.namespace, {"metadata": {"name": name}})
        return cluster.all("secrets").get((workload.namespace, name), unlisted)

    for container in workload.containers:
        for source in container.spec.each("envFrom"):
            whole = secret(source.text("secretRef.name"))
            keys = whole.table("data")
            if whole.name and (not keys or any(map(_LOCATES.search, keys))):
                yield whole, " ".join(filter(_LOCATES.search, keys))
        for variable in container.spec.each("env"):
            name = variable.text("valueFrom.secretKeyRef.name")
            if name and _LOCATES.search(variable.text("name")):
                yield secret(name), variable.text("name")


def _likeliest(servers: list[Workload], client: Workload, secret: Resource) -> Workload:
    """Of several, the one named after the client, else the one installed with the Secret."""

    def distance(server: Workload) -> tuple[bool, float]:
        made, installed = secret.created, server.resource.created
        apart = abs((made - installed).total_seconds()) if made and installed else 0
        return not server.name.startswith(client.name.partition("-")[0]), apart

    return min(servers, key=distance)
