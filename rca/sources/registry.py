"""Every live source. A new one is a `LiveSource` and a line here."""

from rca.sources.jaeger import JaegerSource, SpanIndexSource
from rca.sources.kubernetes import KubernetesSource, PodLogsSource
from rca.sources.opensearch import OpenSearchSource
from rca.sources.prometheus import PrometheusSource
from rca.sources.source import LiveSource

# Add at the end: runs that are open during an upgrade replay their reads in this order.
SOURCES: tuple[LiveSource, ...] = (
    KubernetesSource(),
    PrometheusSource(),
    OpenSearchSource(),
    PodLogsSource(),
    JaegerSource(),
    SpanIndexSource(),
)
