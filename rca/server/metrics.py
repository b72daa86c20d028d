"""What `/metrics` shows. Runs are counted from their results, so workers need no scraping."""

from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from rca.runs.alert_contract import Channel
from rca.state import State

_SECONDS = (0.01, 0.05, 0.25, 1, 2.5, 10, 30, 120, 600)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.alerts = self._counter("alerts", "Alerts received", "outcome")
        self.unavailable = self._counter("unavailable", "Requests answered 503")
        self.deliveries = self._counter("deliveries", "Attempts to deliver", "channel", "outcome")
        for channel in get_args(Channel):  # `increase()` misses a counter that first appears at 1
            self.deliveries.labels(channel, "failed")
        self.healthy = Gauge("rca_healthy", "As /healthz says", ["part"], registry=self.registry)
        self.data_bytes = 0
        size = Gauge("rca_data_bytes", "Size of the data folder", registry=self.registry)
        size.set_function(lambda: self.data_bytes)
        self._runs = self._counter("runs", "Runs that ended", "status")
        self._verdicts = self._counter("verdicts", "Verdicts reached", "verdict", "confidence")
        self._source_failures = self._counter(
            "source_failures", "Sources that did not answer a run in full", "source", "status"
        )
        self._tokens = self._counter("llm_tokens", "Tokens of the model", "model", "kind")
        self._node_seconds = Histogram(
            "rca_node_seconds",
            "Time that a run spent in each node",
            ["node"],
            buckets=_SECONDS,
            registry=self.registry,
        )

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"rca_{name}", meaning, labels, registry=self.registry)

    def count_run(self, state: State) -> None:
        self._runs.labels(state.workflow.status).inc()
        if state.workflow.status == "completed":
            self._verdicts.labels(state.rca.verdict, state.confidence.level).inc()
        for node, seconds in state.workflow.node_seconds.items():
            self._node_seconds.labels(node).observe(seconds)
        for source in state.coverage.sources:
            if source.status != "ok":
                self._source_failures.labels(source.name, source.status).inc()
        for use in state.llm.nodes:
            self._tokens.labels(use.model, "prompt").inc(use.prompt_tokens)
            self._tokens.labels(use.model, "reply").inc(use.reply_tokens)
