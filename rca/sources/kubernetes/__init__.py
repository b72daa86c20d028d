"""The Kubernetes API: objects and pod logs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rca.sources.source import Check, Flag, LiveSource

if TYPE_CHECKING:
    from rca.catalog import Catalog
    from rca.settings.sources import SourcesSettings
    from rca.sources.attempt import Attempt
    from rca.sources.request import ReadRequest
    from rca.state.raw import Raw


class KubernetesSource(LiveSource):
    name, title = "kubernetes", "Kubernetes"
    flags = (
        Flag("--kubeconfig", "kubeconfig", "FILE", "read this cluster (default: as kubectl does)"),
        Flag("--context", "context", "NAME", "of the kubeconfig"),
    )
    without_it = "Kubernetes objects: no kubeconfig was found, or the source is turned off"

    def read(self, request: ReadRequest, attempt: Attempt) -> Raw:
        from rca.sources.kubernetes.objects import read_objects

        return read_objects(request, attempt)

    def checks(self, settings: SourcesSettings, catalog: Catalog) -> dict[str, Check]:
        from rca.sources.kubernetes import health

        if not settings.kubernetes.in_use:
            return {}
        return {self.title: lambda: health.server(settings), "RBAC": lambda: health.rbac(settings)}


class PodLogsSource(LiveSource):
    name, title = "pod logs", "Pod logs"
    stands_in_for = "opensearch"

    def configured(self, settings: SourcesSettings) -> bool:
        return KubernetesSource.name in settings.configured

    def read(self, request: ReadRequest, attempt: Attempt) -> Raw:
        from rca.sources.kubernetes.pod_logs import read_pod_logs

        return read_pod_logs(request, attempt)
