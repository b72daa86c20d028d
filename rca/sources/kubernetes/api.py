"""The Kubernetes API, read as plain JSON: the client's models are slow, and refuse real events."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import orjson
import urllib3
import yaml
from kubernetes import client, config

from rca.connection import SourceError, headers, refused, unreachable
from rca.settings.sources import KubernetesSettings
from rca.sources.attempt import PARALLEL_REQUESTS, Attempt
from rca.state.raw import Object

PAGE = 500
MOST_OBJECTS = 20_000  # of one list


class KubernetesApi:
    def __init__(self, settings: KubernetesSettings, attempt: Attempt) -> None:
        self._settings, self._attempt = settings, attempt
        self._headers = headers(settings)
        self._configuration = _configuration(settings)
        self._pool = client.ApiClient(self._configuration).rest_client.pool_manager
        self.url: str = self._configuration.host

    def close(self) -> None:
        self._pool.clear()

    def items(self, path: str, selector: str = "") -> list[Object]:
        """Every object at the path, page by page."""
        items: list[Object] = []
        token = ""
        while True:
            page = self.json(path, limit=PAGE, fieldSelector=selector, **{"continue": token})
            kind = page.get("kind", "").removesuffix("List")
            for item in page.get("items") or ():
                for write in item["metadata"].get("managedFields", ()):
                    write.pop("fieldsV1", None)  # half of an object's size
                items.append({"apiVersion": page.get("apiVersion"), "kind": kind} | item)
            if not (token := page.get("metadata", {}).get("continue")):
                return items
            if len(items) >= MOST_OBJECTS:
                # Part of a list would make the rest look as if it did not exist.
                raise SourceError(f"there are more than {MOST_OBJECTS:,}")

    def items_if_served(self, path: str) -> list[Object] | None:
        """An API group may be there without every one of its kinds."""
        try:
            return self.items(path)
        except SourceError as error:
            if error.status == 404:
                return None
            raise

    def pods(self, namespace: str) -> list[Object]:
        return self.items(path_of("/api/v1", "pods", namespace))

    def json(self, path: str, **query: Any) -> Object:
        try:
            reply = orjson.loads(self.get(path, **query))
        except orjson.JSONDecodeError:
            reply = None
        if not isinstance(reply, dict):
            raise SourceError(f"{self.url} did not answer as Kubernetes does; check the address")
        return reply

    def get(self, path: str, patience: float = float("inf"), **query: Any) -> bytes:
        credentials: Any = self._configuration.auth_settings().values()
        sent = {entry["key"].title(): entry["value"] for entry in credentials} | self._headers
        try:
            reply = self._pool.request(
                "GET",
                f"{self.url}{path}?{urlencode({k: v for k, v in query.items() if v})}",
                headers=sent,
                timeout=urllib3.Timeout(total=min(self._attempt.timeout(self._settings), patience)),
                retries=False,
            )
        except urllib3.exceptions.HTTPError as error:
            raise unreachable(self.url, error) from None
        if reply.status == 403:
            raise refused(self.url, 403, "apply deploy/rbac.yaml, or bind its role")
        if reply.status != 200:
            raise refused(self.url, reply.status, _message(reply.data) or reply.reason or "")
        data: bytes = reply.data
        return data


def path_of(root: str, plural: str, namespace: str = "") -> str:
    place = f"/namespaces/{quote(namespace, safe='')}" if namespace else ""
    return f"{root}{place}/{plural}"


def field_is(field: str, value: str) -> str:
    """A field selector, in which the value cannot start another term."""
    return f"{field}=" + value.translate({ord(mark): f"\\{mark}" for mark in "\\,="})


def _message(body: bytes) -> str:
    try:
        return str(orjson.loads(body)["message"])
    except (orjson.JSONDecodeError, LookupError, TypeError):
        return ""


def _configuration(settings: KubernetesSettings) -> client.Configuration:
    found = client.Configuration()
    found.host = settings.url  # never the client's default, which is localhost
    if not settings.url:
        _load(settings, found)
    found.verify_ssl = found.verify_ssl and settings.verify_tls
    if settings.ca_file:
        found.ssl_ca_cert = str(settings.ca_file)
    if settings.cert_file:
        found.cert_file = str(settings.cert_file)
        found.key_file = str(settings.key_file or settings.cert_file)
    found.connection_pool_maxsize = PARALLEL_REQUESTS
    found.host = found.host.rstrip("/")
    return found


def _load(settings: KubernetesSettings, found: client.Configuration) -> None:
    """As kubectl does: a kubeconfig if there is one, and else the pod's service account."""
    kubeconfig = settings.kubeconfig_path
    try:
        if kubeconfig:
            if not any(Path(part).expanduser().is_file() for part in kubeconfig.split(os.pathsep)):
                raise SourceError(f"there is no kubeconfig at {kubeconfig}")
            config.load_kube_config(  # type: ignore[no-untyped-call]
                kubeconfig, settings.context or None, found, persist_config=False
            )
        elif settings.in_cluster:
            config.load_incluster_config(found)  # type: ignore[no-untyped-call]
        else:
            raise SourceError("no kubeconfig was found; pass --kubeconfig or set KUBECONFIG")
    except (config.ConfigException, OSError) as error:
        raise SourceError(f"cannot use {kubeconfig or 'the service account'}: {error}") from None
    except (yaml.YAMLError, ValueError, LookupError, TypeError, AttributeError):
        # The parser's own message would quote the file, which holds credentials.
        raise SourceError(f"{kubeconfig} is not a valid kubeconfig") from None
    if not found.host:
        raise SourceError(f"{kubeconfig} names no server")
