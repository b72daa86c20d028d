"""The webhook server and where results are delivered."""

from typing import Annotated

from pydantic import AfterValidator, Field, HttpUrl, SecretStr, ValidationError

from rca.settings.base import Section


def _address(text: str) -> str:
    if text:
        try:
            HttpUrl(text)
        except ValidationError:
            raise ValueError("not an http or https address") from None
    return text


def _trimmed(secret: SecretStr) -> SecretStr:
    """A secret that was made from a file ends in a newline, which no header can carry."""
    return SecretStr(secret.get_secret_value().strip())


def _secret_address(secret: SecretStr) -> SecretStr:
    _address(secret.get_secret_value())
    return secret


Address = Annotated[str, AfterValidator(_address)]
Secret = Annotated[SecretStr, AfterValidator(_trimmed)]
SecretAddress = Annotated[Secret, AfterValidator(_secret_address)]


class ServerSettings(Section):
    host: str = "127.0.0.1"  # any address but loopback needs a token
    port: int = Field(8080, ge=1, le=65535)  # to listen on
    token: Secret = SecretStr("")  # for every route but /healthz
    public_url: Address = ""  # how people reach this server, for the link in each message
    gather: float = Field(10, ge=0)  # seconds from an incident's first alert to its first run
    window: float = Field(600, gt=0, le=86400)  # seconds for which related alerts can join it
    recheck_minutes: float = Field(10, ge=0, le=1440)  # to watch resolved alerts for; 0 never does
    ignore_alerts: list[str] = ["Watchdog", "InfoInhibitor"]  # by `alertname`
    ignore_severities: list[str] = ["info"]  # by the `severity` label
    retention_days: float = Field(0, ge=0)  # then an investigation is deleted; 0 keeps them all
    slack_url: SecretAddress = SecretStr("")  # a Slack incoming webhook
    webhook_url: SecretAddress = SecretStr("")  # receives each result as JSON
    webhook_token: Secret = SecretStr("")  # sent to it as a bearer token

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return self.public_url.rstrip("/") or f"http://{host}:{self.port}"
