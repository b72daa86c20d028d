"""One write to one object, however we came to know of it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from rca.kube.resources import Resource
from rca.sources.history.differences import Difference

# Stands for a former value of which the API keeps no trace. None means that there was none.
UNKNOWN = object()

# Seconds within which a write and the controller's answer to it count as one moment.
SAME_MOMENT = 5
# Seconds after an object is created in which what is written is still part of setting it up.
SETTING_UP = 60

_KIND_NAMES = """
ConfigMap Service ServiceAccount ResourceQuota LimitRange PersistentVolumeClaim PersistentVolume
StorageClass Node Namespace Pod Deployment StatefulSet DaemonSet Job CronJob HorizontalPodAutoscaler
PodDisruptionBudget Ingress NetworkPolicy CiliumNetworkPolicy CiliumClusterwideNetworkPolicy
HTTPRoute VirtualService Role RoleBinding ClusterRole ClusterRoleBinding
ValidatingWebhookConfiguration MutatingWebhookConfiguration
"""
KIND_NAMES = {name.lower(): name for name in _KIND_NAMES.split()}


@dataclass
class Edit:
    resource: Resource
    time: datetime | None
    action: Literal["created", "edited", "deleted"] = "edited"
    differences: list[Difference] = field(default_factory=list)  # empty if the fields are unknown
    manager: str = ""  # the field manager that wrote it
    revision: int = 0  # for a rollout, the number under which the former template is kept now
    rollback: bool = False
    superseded: bool = False  # a later edit has replaced what this one wrote

    @property
    def kind(self) -> str:
        """As the API spells it. The items of a list do not state their kind."""
        return KIND_NAMES.get(self.resource.kind) or self.resource.text("kind")


def together(one: datetime | None, other: datetime | None, seconds: float = SAME_MOMENT) -> bool:
    return bool(one and other and abs((one - other).total_seconds()) <= seconds)


def later(one: datetime | None, other: datetime | None, seconds: float = SAME_MOMENT) -> bool:
    """Both times are known, and the first is more than `seconds` after the second."""
    return bool(one and other and (one - other).total_seconds() > seconds)
