"""Where workflows run."""

from pathlib import Path
from typing import Self

from pydantic import Field, SecretStr, field_validator, model_validator

from rca.settings.base import Section


class TemporalSettings(Section):
    address: str = ""  # with none, commands share an embedded server
    namespace: str = "default"
    task_queue: str = Field("rca-agent", min_length=1)
    api_key: SecretStr = SecretStr("")
    tls: bool | None = None  # by default, on when there is a key or a certificate
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    server_name: str = ""  # the name on the server's certificate, if it is not the address
    ui_url: str = ""
    concurrency: int = Field(4, ge=1)  # investigations at once, for one command or for each worker
    drain_seconds: float = Field(25, ge=0)  # Kubernetes kills a pod 30 s after SIGTERM

    @field_validator("address")
    @classmethod
    def _host_and_port(cls, address: str) -> str:
        if "/" in address or "@" in address:
            raise ValueError("write HOST:PORT, with no scheme or user; `tls = true` turns TLS on")
        has_port = address.rpartition(":")[2].isdigit()
        return address if has_port or not address else f"{address}:7233"

    @model_validator(mode="after")
    def _whole_key_pair(self) -> Self:
        if bool(self.cert_file) != bool(self.key_file):
            raise ValueError("cert_file and key_file go together")
        return self
