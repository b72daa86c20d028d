"""Keeping to this cluster's series, in a Thanos, Mimir or VictoriaMetrics that holds several."""

from collections import Counter
from datetime import datetime

from rca.sources.clusters import LABELS, Census, own_cluster
from rca.sources.prometheus.api import Prometheus
from rca.sources.prometheus.promql import matcher, one_of


def keep_to_own_cluster(
    server: Prometheus, moment: datetime, stated: str, hosts: list[str]
) -> None:
    """Narrow every later query. The scrape targets tell which clusters there are."""
    if server.matchers:  # the settings say which
        return

    def count(*selectors: str) -> Census:
        targets = " or ".join(f"last_over_time(up{{{s}}}[15m])" for s in selectors)
        found = {label: Counter[str]() for label in LABELS}
        for row in server.at(moment, f"count by ({', '.join(LABELS)}) ({targets})"):
            for label in LABELS:
                found[label][row["metric"].get(label, "")] += int(float(row["value"][1]))
        return found

    def on_own_hosts() -> Census:
        # Names first: two clusters may well use the same private addresses.
        for selector in (one_of("node", hosts), one_of("instance", hosts, "(:[0-9]+)?")):
            if hosts and any((found := count(selector)).values()):
                return found
        return {}

    if own := own_cluster(count(""), on_own_hosts, stated, "set sources.prometheus.labels"):
        one = len(own.values) == 1
        server.matchers = [matcher(own.label, "=", *own.values) if one else one_of(*own)]
