"""Changes that nothing more precise accounts for."""

from tests.objects.faults import fault, harmless
from tests.objects.shop import ago

OK = '10.1.0.1 - - "GET /items HTTP/1.1" 200 12'
FAILED = '10.1.0.1 - - "GET /items HTTP/1.1" 500 12'


def edited(item, age, field):
    fields = {"f:data" if field == "settings" else "f:spec": {f"f:{field}": {}}}
    write = {"manager": "kubectl-edit", "operation": "Update", "fieldsV1": fields}
    item["metadata"]["managedFields"] = [write | {"time": ago(age)}]


@harmless()
def service_edited(shop):
    shop.service("web")["sessionAffinity"] = "ClientIP"
    edited(shop.get("services", "web"), 110, "sessionAffinity")
    shop.log("web", OK, age=105, repeats=40)


@fault("bad_change", "web")
def fails_since_a_service_was_edited(shop):
    service_edited(shop)
    shop.log("web", FAILED, age=0, repeats=21)


@fault("undone_change", "web")
def failed_until_an_edit(shop):
    edited(shop.add("configmaps", "settings", data={"settings": "b"}), 105, "settings")
    shop.mount("web", configMap={"name": "settings"})
    shop.log("web", OK, age=205, repeats=40)
    shop.log("web", FAILED, age=100, repeats=21)
    shop.log("web", OK, age=0, repeats=20)


@harmless()
def other_workload_scaled_down(shop, app="cart"):
    shop.event(
        "deployments",
        app,
        "ScalingReplicaSet",
        f"Scaled down replica set {app}-a from 4 to 1",
        age=130,
        first=130,
        kind="Normal",
    )


@fault("minio_scaled_down", "minio")
def minio_loses_servers(shop):
    shop.app("minio", 9000)
    other_workload_scaled_down(shop, "minio")
    for metric in ("minio_cluster_nodes_offline_total", "minio_cluster_drive_offline_total"):
        shop.measure(metric, *[0] * 10, *[3] * 5, namespace="shop", job="minio")
