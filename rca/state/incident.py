"""What was reported, where, and about what. Stated facts only."""

from pydantic import AwareDatetime, Field

from rca.state.base import Model


class Incident(Model):
    id: str = ""
    timestamp: AwareDatetime | None = None
    severity: str = ""
    alert_name: str = ""
    scenario: str = ""
    status: str = ""
    source: str = ""
    description: str = ""
    labels: dict[str, str] = {}


class Dependency(Model):
    caller: str = Field(alias="from")
    callee: str = Field(alias="to")


class Environment(Model):
    cluster: str = ""
    kubernetes_version: str = ""
    cni: str = ""
    storage: str = ""
    region: str = ""
    site: str = ""
    environment: str = ""
    service_dependencies: list[Dependency] = []


class Target(Model):
    namespace: str = ""
    pod: str = ""
    node: str = ""
    service: str = ""
    component: str = ""
    drive: str = ""
    ip: str = ""
    resource: str = ""
