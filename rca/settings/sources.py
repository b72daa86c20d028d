"""The live sources of evidence."""

import os
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator, model_validator

from rca.settings.base import Section

LogRole = Literal["time", "text", "namespace", "pod", "container", "node"]


class Connection(Section):
    """How to reach a server. Every source, and the knowledge index, takes this same block."""

    url: str = ""  # http:// or https://, with any path prefix
    token: SecretStr | None = None  # sent as a bearer token
    token_file: Path | None = None  # read at each use, so that a rotated token is picked up
    username: str = ""  # for basic authentication
    password: SecretStr | None = None  # for basic authentication
    headers: dict[str, SecretStr] = {}  # sent with every request, such as X-Scope-OrgID
    ca_file: Path | None = None  # a private CA, as PEM
    cert_file: Path | None = None  # a client certificate, as PEM
    key_file: Path | None = None  # its key, if that is in another file
    verify_tls: bool = True  # false accepts any certificate
    timeout: float = Field(15, gt=0)  # seconds for one request

    @field_validator("url")
    @classmethod
    def _is_an_address(cls, url: str) -> str:
        parts = urlsplit(url := url.strip())
        if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0):
            raise ValueError("give the address as http://HOST:PORT or https://HOST:PORT")
        if parts.username or parts.password or parts.query or parts.fragment:
            # Addresses appear in reports and in error messages.
            raise ValueError("give the bare address; credentials go in username, password or token")
        return url.rstrip("/")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if sum(map(bool, (self.token, self.token_file, self.username))) > 1:
            raise ValueError("set only one of token, token_file and username")
        if self.password and not self.username:
            raise ValueError("password needs a username")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs a cert_file")
        return self


class HistorySettings(Connection):
    """What `rca serve` remembers of the API. Without its disk, give its address as `url`."""

    enabled: bool = True  # false neither keeps a record nor reads one
    days: float = Field(7, gt=0, le=366)  # for which changes and Warning events are kept
    megabytes: float = Field(500, ge=1)  # on disk; past this, the oldest go early
    folder: Path | None = None  # default: `history` in the data folder


class KubernetesSettings(Connection):
    """Without a `url`, the kubeconfig is used, or else the pod's own service account."""

    enabled: bool = True  # false never contacts a Kubernetes API
    kubeconfig: Path | None = None  # default: KUBECONFIG, then ~/.kube/config
    context: str = ""  # default: the kubeconfig's current one
    system_namespaces: list[str] = ["kube-system", "directpv"]  # where DNS, CNI and CSI run
    history: HistorySettings = Field(default_factory=HistorySettings)

    @property
    def kubeconfig_path(self) -> str:
        """The file, or the list of files, that kubectl would read; "" if there is none."""
        home = Path("~/.kube/config").expanduser()
        return str(
            self.kubeconfig or os.environ.get("KUBECONFIG") or (home if home.exists() else "")
        )

    @property
    def in_cluster(self) -> bool:
        return "KUBERNETES_SERVICE_HOST" in os.environ

    @property
    def in_use(self) -> bool:
        return self.enabled and any((self.url, self.context, self.kubeconfig_path, self.in_cluster))


class SharedStore(Connection):
    """A server that may hold the data of several clusters."""

    labels: dict[str, str] = {}  # what marks this cluster's data; default: found from the data


class OpenSearchSettings(SharedStore):
    index: str = Field("*", min_length=1)  # the indices that hold the logs
    fields: dict[LogRole, str] = {}  # for a shipper whose shape is not recognised


class SpanIndexSettings(Connection):
    """The OpenSearch to which Jaeger or Data Prepper writes spans."""

    index: str = Field("*jaeger-span-*,otel-v1-apm-span-*", min_length=1)  # the span indices


class SourcesSettings(Section):
    prometheus: SharedStore = Field(default_factory=SharedStore)
    kubernetes: KubernetesSettings = Field(default_factory=KubernetesSettings)
    opensearch: OpenSearchSettings = Field(default_factory=OpenSearchSettings)
    jaeger: Connection = Field(default_factory=Connection)
    spans: SpanIndexSettings = Field(default_factory=SpanIndexSettings)
    minutes_before: float = Field(30, gt=0, le=7 * 24 * 60)  # the baseline before the incident
    minutes_after: float = Field(10, ge=0, le=7 * 24 * 60)  # how far past it to read

    @property
    def configured(self) -> list[str]:
        """The sources to read. With no other, Kubernetes is one even if it cannot be found."""
        api = self.kubernetes
        servers = ((name, s) for name, s in self if isinstance(s, Connection) and s is not api)
        names = [name for name, server in servers if server.url]
        return ["kubernetes", *names] if api.in_use or (api.enabled and not names) else names
