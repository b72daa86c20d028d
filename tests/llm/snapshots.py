"""A small snapshot whose cause lies in an object that no rule reads."""

import json

SECRET = "Zq7planted7Kx9w"


def billing(folder, until=30):
    """`until` is the minute at which its data ends."""

    def meta(name, **more):
        return {
            "name": name,
            "namespace": "shop",
            "creationTimestamp": "2026-05-01T00:00:00Z",
            **more,
        }

    labels = {"app": "billing"}
    env = [{"name": "REGION", "value": "south"}, {"name": "DB_PASSWORD", "value": SECRET}]
    spec = {"containers": [{"name": "app", "image": "billing:2", "env": env}]}
    template = {"metadata": {"labels": labels}, "spec": spec}
    owner = [{"kind": "StatefulSet", "name": "billing", "controller": True}]
    running = {"name": "app", "ready": True, "state": {"running": {}}}
    objects = {
        "StatefulSet": {
            "metadata": meta("billing"),
            "spec": {"replicas": 1, "selector": {"matchLabels": labels}, "template": template},
            "status": {"replicas": 1, "readyReplicas": 1},
        },
        "Pod": {
            "metadata": meta("billing-0", labels=labels, ownerReferences=owner),
            "spec": spec,
            "status": {
                "phase": "Running",
                "conditions": [{"type": "Ready", "status": "True"}],
                "containerStatuses": [running],
            },
        },
        "ConfigMap": {
            "metadata": meta("billing"),
            "data": {"rate_table": "rates-2019", "currency": "EUR", "api_token": SECRET},
        },
    }
    lines = [f"10:{minute:02}:00Z INFO served invoice {minute}" for minute in range(20)]
    lines.append(f"10:20:10Z INFO reloaded settings with {SECRET}")
    lines += [
        f"10:{minute}:00Z ERROR invoice refused: no rate today" for minute in range(21, until)
    ]
    depth = [[1777888800 + 60 * n, str(n % 3)] for n in range(until)]
    series = {"metric": {"__name__": "tray_depth", "namespace": "shop", "pod": "billing-0"}}
    incident = {"id": "INC-7", "timestamp": f"2026-05-04T10:{until - 1}:30Z"}
    files = {
        "incident.json": {
            "incident": incident,
            "target": {"namespace": "shop", "pod": "billing-0"},
        },
        "metrics.json": {"data": {"resultType": "matrix", "result": [series | {"values": depth}]}},
    }
    for kind, item in objects.items():
        files[f"shop/{kind.lower()}s.json"] = {"kind": f"{kind}List", "items": [item]}
    (folder / "shop/billing-0").mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    (folder / "shop/billing-0/logs.txt").write_text("".join(f"2026-05-04T{x}\n" for x in lines))
    return folder
