"""Which other namespaces a namespace's settings and errors name, and which ones name it.

This decides only what is fetched, so it errs towards too many. Detection resolves calls exactly.
"""

import re
from collections.abc import Collection, Iterable, Iterator

import orjson

from rca.state.raw import Object, Objects

_DOTTED = re.compile(r"(?<![a-z0-9-])[a-z0-9-]++(?:\.[a-z0-9-]++)++")

# Where an address may be written: variables and arguments, files, errors, and aliases.
_HOLDERS = {
    **dict.fromkeys(("pods", "services"), "spec"),
    **dict.fromkeys(("deployments", "statefulsets", "daemonsets", "jobs", "cronjobs"), "spec"),
    "configmaps": "data",
    "events": "message",
}


class Directory:
    """The Services of the whole cluster, by DNS name and by address."""

    def __init__(self, services: Iterable[Object], namespaces: Collection[str]) -> None:
        self._namespaces = namespaces
        self._homes: dict[str, str] = {}
        for service in services:
            name, namespace = service["metadata"]["name"], service["metadata"]["namespace"]
            self._homes[f"{name}.{namespace}"] = namespace
            # Every pod is given the API server's address, which says nothing of `default`.
            if name != "kubernetes":
                self._homes[service.get("spec", {}).get("clusterIP", "")] = namespace
        self._homes.pop("kubernetes.default", None)

    def named_in(self, text: str) -> list[str]:
        """The namespaces of the Services that the text names, in the order of their mention."""
        found = (self._home(name) for name in dict.fromkeys(_DOTTED.findall(text)))
        return [namespace for namespace in dict.fromkeys(found) if namespace]

    def _home(self, name: str) -> str:
        qualified, in_cluster, _ = f"{name}.".partition(".svc.")
        labels = qualified.rstrip(".").split(".")
        if in_cluster and labels[-1] in self._namespaces and labels != ["kubernetes", "default"]:
            return labels[-1]  # even if the Service is gone, which may be the fault
        return self._homes.get(name) or self._homes.get(".".join(labels[-2:]), "")


def texts(objects: Objects, namespace: str) -> Iterator[str]:
    """What each of the namespace's objects says that may hold an address."""
    for plural, field in _HOLDERS.items():
        for item in objects.get(plural, {}).get(namespace, ()):
            # An escaped line end would otherwise become the first letter of a name.
            yield orjson.dumps(item.get(field)).decode().replace("\\n", " ").replace("\\t", " ")
