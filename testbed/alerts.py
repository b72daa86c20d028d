"""Alerts as Alertmanager sends them, and a storm of them."""

import hashlib
import random
from datetime import UTC, datetime, timedelta

START = datetime(2026, 3, 4, 10, 20, tzinfo=UTC)


def alert(name="KubePodCrashLooping", *, after=0, resolved=False, text="", **labels):
    """`after` is in seconds from `START`."""
    labels = {"alertname": name, "severity": "warning", **labels}
    start = START + timedelta(seconds=after)
    return {
        "status": "resolved" if resolved else "firing",
        "labels": labels,
        "annotations": {"description": text or f"{name} has been firing for 5 minutes."},
        "startsAt": start.isoformat(),
        "endsAt": (start + timedelta(minutes=1)).isoformat()
        if resolved
        else "0001-01-01T00:00:00Z",
        "generatorURL": "http://prometheus:9090/graph?g0.expr=up+%3D%3D+0&g0.tab=1",
        "fingerprint": hashlib.sha256(str(sorted(labels.items())).encode()).hexdigest()[:16],
    }


def webhook(*alerts):
    return {"version": "4", "status": "firing", "receiver": "rca", "alerts": list(alerts)}


def storm(size=1000):
    """Five separate incidents, shuffled. The label `incident` says which each alert is from."""
    chance = random.Random(7)

    def suffix():
        return "".join(chance.choices("bcdfghjklmnpqrstvwxz2456789", k=5))

    kinds = [
        lambda n: {"namespace": "shop", "pod": f"checkout-7d9f8b6c5d-{suffix()}"},
        lambda n: {"namespace": "shop", "pod": f"orders-db-{n}", "node": f"db-{n % 4}"},
        lambda n: {
            "name": "KubePodNotReady",
            "namespace": f"team-{n % 9}",
            "pod": f"app{n}-5f6b7c8d9b-{suffix()}",
            "node": "worker-3",
        },
        lambda n: {
            "name": "MinioDriveOffline",
            "namespace": "tenant-a",
            "server": f"store-pool-0-{n % 8}.store-hl:9000",
            "drive": f"/export{n // 8}",
        },
        lambda n: {
            "name": "NodeDiskIOSaturation",
            "job": "node-exporter",
            "instance": "10.0.0.7:9100",
            "device": f"sd{n}",
        },
    ]
    alerts = [
        alert(**kinds[n % 5](n // 5), after=n % 120, incident=str(n % 5)) for n in range(size)
    ]
    chance.shuffle(alerts)
    return alerts
