"""The incident that a demo investigates."""

from datetime import UTC, datetime

from rca.sources.fake import SCENARIOS, check_scenario
from rca.sources.fake.cluster import CLIENT, NAMESPACE, SERVICE, STATEFULSET
from rca.state import Dependency, Environment, Incident, Target
from rca.state.document import Document


def this_minute() -> datetime:
    """A fake incident's time is fixed in its document, so that every round sees the same data."""
    return datetime.now(UTC).replace(second=0, microsecond=0)


def demo_document(scenario: str, seed: int = 0, now: datetime | None = None) -> Document:
    check_scenario(scenario)
    return Document(
        incident=Incident(
            id=f"demo-{scenario.replace('_', '-')}" + (f"-{seed}" if seed else ""),
            timestamp=now or this_minute(),
            severity="P1",
            alert_name=SCENARIOS[scenario],
            scenario=scenario,
            status="firing",
            source="synthetic",
            description="S3 uploads are slow and some time out.",
        ),
        environment=Environment(
            cluster="prod-kr01-k8s",
            kubernetes_version="1.33.4",
            cni="Cilium",
            storage="AIStor",
            environment="production",
            service_dependencies=[Dependency(caller=CLIENT, callee=STATEFULSET)],
        ),
        target=Target(namespace=NAMESPACE, service=SERVICE, component="storage"),
    )
