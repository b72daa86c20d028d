"""A workload's settings, and the network addresses in them."""

import re
from collections.abc import Iterator
from ipaddress import ip_address
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rca.kube.cluster import Cluster
from rca.kube.resources import Container, Resource, Service, Workload

LOOPBACK = ("localhost", "127.0.0.1")

_ADDRESS = re.compile(
    r"(?P<scheme>[a-z][\w+.:-]{0,30}:///?)?(?:[^/@\s]{1,200}@)?"
    r"(?P<host>[a-z0-9][\w.-]{0,252})(?::(?P<port>\d{1,5}))?(?P<rest>[/?;].*)?",
    re.IGNORECASE,
)
HOLDS_ADDRESS = re.compile(r"(?i)(addr(ess)?|host(name)?|ur[il]|endpoint|server|upstream)(e?s)?$")
# Where it listens, what it calls itself and what it must not proxy are not things that it calls.
# Nor is a broker's virtual host, or a storage class of MinIO's such as EC:4.
_NOT_A_CALL = re.compile(
    r"(?i)listen|bind|advertise|no_proxy|allowed|origin|image|^host(name)?$|v(irtual_?)?host$"
    r"|storage_class"
)
_MENTION = re.compile(
    r"(?:://(?:[^/@\s]{1,200}@)?|(?i:host|server|addr|address|broker)[\"']?\s?[:= ]\s?[\"']?|-h )"
    r"([a-z][\w.-]{0,252})|(?<![\w./-])([a-z][\w.-]{0,252}):\d{2,5}\b"
)
_LONGEST_FILE = 50_000  # characters that are searched
_DEFAULT_PORTS = {"http://": "80", "https://": "443"}


class Address(NamedTuple):
    host: str
    port: str = ""

    def __str__(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host

    @property
    def numeric(self) -> bool:
        try:
            ip_address(self.host)
        except ValueError:
            return False
        return True


_CONFIGURED = WeakKeyDictionary[Workload, list[tuple[str, Address]]]()  # several checks ask


def parse_address(text: str) -> Address | None:
    """The host and port of `host`, `host:port` or a URL. Credentials are left behind."""
    match = _ADDRESS.fullmatch(text.strip())
    if not match or (match["rest"] and not match["scheme"] and not match["port"]):
        return None
    port = match["port"] or _DEFAULT_PORTS.get(match["scheme"], "")
    return Address(match["host"].lower().rstrip("."), port)


def settings(cluster: Cluster, namespace: str, container: Container) -> dict[str, str]:
    """A container's environment, as far as its spec and ConfigMaps give it."""

    def config(name: str) -> dict[str, str]:
        found = cluster.all("configmaps").get((namespace, name))
        return found.table("data") if found else {}

    found: dict[str, str] = {}
    for source in container.spec.each("envFrom"):
        values = config(source.text("configMapRef.name"))
        found |= {source.text("prefix") + key: value for key, value in values.items()}
    for variable in container.spec.each("env"):
        name = variable.text("name")
        if reference := variable["valueFrom.configMapKeyRef"]:
            found[name] = config(reference.text("name")).get(reference.text("key"), "")
        else:
            found[name] = variable.text("value")
    return found


def addresses(values: dict[str, str]) -> Iterator[tuple[str, Address]]:
    """Each address among some settings, with the variable that holds it."""
    for variable, value in sorted(values.items()):
        if _NOT_A_CALL.search(variable) or len(value) > 2000:
            continue
        named = HOLDS_ADDRESS.search(variable)
        for part in re.split(r"[,\s]+", value):
            address = parse_address(part)
            if not address or not (named or address.port):
                continue
            if not (address.numeric or re.search("[a-z]", address.host)):
                continue
            if named and not address.port:
                stem = variable[: named.start()]
                port = values.get(f"{stem}PORT") or values.get(f"{stem}port", "")
                address = Address(address.host, port if port.isdecimal() else "")
            if address.host not in ("0.0.0.0", "true", "false"):
                yield variable, address


def configured(cluster: Cluster, workload: Workload) -> list[tuple[str, Address]]:
    """The addresses in the environments of a workload's containers."""
    if workload not in _CONFIGURED:
        found = (addresses(settings(cluster, workload.namespace, c)) for c in workload.containers)
        _CONFIGURED[workload] = sorted({pair for pairs in found for pair in pairs})
    return _CONFIGURED[workload]


def mentioned_hosts(cluster: Cluster, workload: Workload) -> Iterator[str]:
    """What may be hosts, in its command lines and in the files that it mounts from ConfigMaps."""
    for container in workload.containers:
        configs = mounted_configs(cluster, workload, container)
        files = (text for config in configs for text in config.table("data").values())
        for text in (
            " ".join(container.spec.texts("command") + container.spec.texts("args")),
            *files,
        ):
            for found in _MENTION.finditer(text[:_LONGEST_FILE]):
                yield (found[1] or found[2]).lower()


def locate(cluster: Cluster, namespace: str, host: str) -> tuple[str, str] | None:
    """The namespace and Service that a host name would stand for; none if it is an outside name."""
    name, in_cluster, _ = f"{host}.".partition(".svc.")
    labels = name.rstrip(".").split(".")
    if len(labels) == 1:
        return namespace, labels[0]
    if len(labels) == 2 and not in_cluster and (namespace, labels[1]) in cluster.services:
        return namespace, labels[1]  # a StatefulSet's pod under its headless Service
    if len(labels) <= 3 and (in_cluster or cluster.collected("services", labels[-1])):
        return labels[-1], labels[-2]
    return None


def resolve(cluster: Cluster, namespace: str, host: str) -> Service | None:
    place = locate(cluster, namespace, host)
    return cluster.services.get(place) if place else cluster.service_at.get(host)


def mounted_configs(cluster: Cluster, workload: Workload, container: Container) -> list[Resource]:
    """The ConfigMaps whose files a container can read."""
    mounted = {mount.text("name") for mount in container.spec.each("volumeMounts")}
    names = {
        source.text("configMap.name")
        for volume in workload.template.each("spec.volumes")
        if volume.text("name") in mounted
        for source in (volume, *volume.each("projected.sources"))
    }
    found = (cluster.all("configmaps").get((workload.namespace, name)) for name in sorted(names))
    return list(filter(None, found))
