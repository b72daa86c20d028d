"""The Kubernetes API, read as plain JSON: the client's models are slow, and refuse real events."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import orjson
import urllib3
import yaml
from kubernetes import client, config
from kubernetes.config.kube_config import KubeConfigLoader, KubeConfigMerger

from rca.connection import SourceError, headers, refused, unreachable
from rca.settings.sources import KubernetesSettings
from rca.sources.attempt import Attempt
from rca.state.raw import LogStream, Object

PAGE = 500
MOST_OBJECTS = 20_000  # of one list
_MADE_BY_CONTROLLERS = ("Pod", "ReplicaSet", "Event", "Endpoints", "EndpointSlice")


class KubernetesApi:
    def __init__(self, settings: KubernetesSettings, attempt: Attempt) -> None:
        self._settings, self._attempt = settings, attempt
        self._headers = headers(settings)
        self._configuration, self.context = _configuration(settings)
        self._pool = client.ApiClient(self._configuration).rest_client.pool_manager
        self.url: str = self._configuration.host

    def close(self) -> None:
        self._pool.clear()

    def items(self, path: str, selector: str = "", most: int = 0) -> list[Object]:
        """Every object at the path, page by page; or, given `most`, about that many."""
        items: list[Object] = []
        token = ""
        while True:
            page = self.json(path, limit=PAGE, fieldSelector=selector, **{"continue": token})
            kind = page.get("kind", "").removesuffix("List")
            for item in page.get("items") or ():
                _drop_routine_writes(kind, item)
                items.append({"apiVersion": page.get("apiVersion"), "kind": kind} | item)
            if not (token := page.get("metadata", {}).get("continue")) or 0 < most <= len(items):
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

    def config_maps(self, namespace: str) -> list[Object]:
        return self.items(path_of("/api/v1", "configmaps", namespace))

    def log(self, of: LogStream, patience: float, most: int, **query: Any) -> tuple[bytes, bool]:
        """The whole lines in the last `most` bytes of the reply, and whether there were more."""
        path = f"{path_of('/api/v1', 'pods', of.namespace)}/{quote(of.pod, safe='')}/log"
        query |= {"container": of.container, "previous": of.previous and "true"}
        data, cut = bytearray(), False
        for chunk in self._chunks(path, patience, query):
            data += chunk
            cut = cut or len(data) > most
            del data[:-most]
        return bytes(data.partition(b"\n")[2] if cut else data), cut

    def json(self, path: str, **query: Any) -> Object:
        try:
            reply = orjson.loads(self.get(path, **query))
        except orjson.JSONDecodeError:
            reply = None
        if not isinstance(reply, dict):
            raise SourceError(f"{self.url} did not answer as Kubernetes does; check the address")
        return reply

    def get(self, path: str, patience: float = float("inf"), **query: Any) -> bytes:
        return b"".join(self._chunks(path, patience, query))

    def watch(self, path: str, seconds: int, **query: Any) -> urllib3.BaseHTTPResponse:
        """An open reply with one event on each line, which the server ends after `seconds`."""
        patience = self._settings.timeout
        timeout = urllib3.Timeout(connect=patience, read=seconds + patience)
        query |= {"watch": 1, "allowWatchBookmarks": 1, "timeoutSeconds": seconds}
        return self._open(path, query, timeout)

    def _chunks(self, path: str, patience: float, query: dict[str, Any]) -> Iterator[bytes]:
        timeout = urllib3.Timeout(total=min(self._attempt.timeout(self._settings), patience))
        try:
            for chunk in self._open(path, query, timeout).stream(1 << 16):
                self._attempt.timeout(self._settings)  # raises once the attempt's time is up
                yield chunk
        except urllib3.exceptions.HTTPError as error:
            raise unreachable(self.url, error) from None

    def _open(
        self, path: str, query: dict[str, Any], timeout: urllib3.Timeout
    ) -> urllib3.BaseHTTPResponse:
        credentials: Any = self._configuration.auth_settings().values()
        sent = {entry["key"].title(): entry["value"] for entry in credentials} | self._headers
        try:
            reply: urllib3.BaseHTTPResponse = self._pool.request(
                "GET",
                f"{self.url}{path}?{urlencode({k: v for k, v in query.items() if v})}",
                headers=sent,
                timeout=timeout,
                retries=False,
                preload_content=False,
            )
            if reply.status != 200:
                raise self._refusal(reply.status, _message(reply.data) or reply.reason or "")
        except urllib3.exceptions.HTTPError as error:
            raise unreachable(self.url, error) from None
        return reply

    def _refusal(self, status: int, message: str) -> SourceError:
        if status != 403:
            return refused(self.url, status, message)
        if "system:anonymous" in message:
            return SourceError(f"{self.url} was sent no credentials; log in, or set a token")
        return refused(self.url, 403, "apply deploy/rbac.yaml, or bind its role")


def _drop_routine_writes(kind: str, item: Object) -> None:
    """The lists of fields that controllers wrote are half of an object, and tell of no change."""
    for write in item["metadata"].get("managedFields", ()):
        by_hand = write.get("manager", "").startswith("kubectl")
        if not by_hand and (kind in _MADE_BY_CONTROLLERS or write.get("subresource") == "status"):
            write.pop("fieldsV1", None)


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


def _configuration(settings: KubernetesSettings) -> tuple[client.Configuration, str]:
    """With the name of the kubeconfig's context, if one is used."""
    found = client.Configuration()
    found.host = settings.url  # never the client's default, which is localhost
    context = "" if settings.url else _load(settings, found)
    found.verify_ssl = found.verify_ssl and settings.verify_tls
    if settings.ca_file:
        found.ssl_ca_cert = str(settings.ca_file)
    if settings.cert_file:
        found.cert_file = str(settings.cert_file)
        found.key_file = str(settings.key_file or settings.cert_file)
    found.connection_pool_maxsize = 64  # `rca serve` holds one open for each kind that it watches
    found.host = found.host.rstrip("/")
    return found, context


def _load(settings: KubernetesSettings, found: client.Configuration) -> str:
    """As kubectl does: a kubeconfig if there is one, and else the pod's service account."""
    kubeconfig, context = settings.kubeconfig_path, ""
    try:
        if kubeconfig:
            if not any(Path(part).expanduser().is_file() for part in kubeconfig.split(os.pathsep)):
                raise SourceError(f"there is no kubeconfig at {kubeconfig}")
            context = _load_context(kubeconfig, settings.context, found)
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
    return context


def _load_context(kubeconfig: str, context: str, found: client.Configuration) -> str:
    merged = KubeConfigMerger(kubeconfig).config  # type: ignore[no-untyped-call]
    if merged is None:
        raise SourceError(f"{kubeconfig} is empty")
    loader: Any = KubeConfigLoader(merged, context or None, config_base_path=None)  # type: ignore[no-untyped-call]
    loader.load_and_set(found)
    current = loader.current_context
    users = merged.safe_get("users") and merged["users"]
    user = users and users.get_with_name(current["context"].get("user"), safe=True)
    # The client only logs a plugin's failure, and then sends its requests with no credentials.
    if user and "exec" in user["user"] and not (found.api_key or found.cert_file):
        raise SourceError(
            f"the credential plugin of context {current['name']} gave no credentials; "
            f"install or log in to `{user['user']['exec']['command']}`"
        )
    return str(current["name"])
