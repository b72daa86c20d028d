from datetime import timedelta

from rca.kube.cluster import latest_time
from tests.objects.shop import NOW, Shop, abnormal, ago, causes, conditions, graph_of


def test_calls_come_from_environments():
    graph = graph_of(Shop().objects)
    assert graph.targets("workload/shop/web", "calls") == [
        "workload/shop/cart",
        "workload/shop/orders",
    ]
    assert graph.callers("workload/shop/db") == {"workload/shop/web", "workload/shop/orders"}
    assert graph.hosts("workload/shop/cart") == {"node//n2"}


def test_addresses_and_dns_names_are_aliases():
    shop = Shop()
    shop.node("n1")["status"]["addresses"] = [{"type": "InternalIP", "address": "192.0.2.1"}]
    shop.spec("db")["subdomain"] = "db"
    shop.spec("web")["hostNetwork"] = True
    shop.pod("web")["status"]["podIP"] = "192.0.2.1"
    graph = graph_of(shop.objects)
    names = (
        "192.0.2.1",
        "10.1.0.2",
        "10.96.0.2",
        "cart.shop.svc",
        "db-a-1.db.shop.svc.cluster.local",
    )
    assert [graph.find(name).key for name in names] == [
        *("node//n1", "pod/shop/cart-a-1", "service/shop/cart", "service/shop/cart"),
        "pod/shop/db-a-1",
    ]


def test_a_pod_finds_its_workload_when_only_pods_were_listed():
    shop = Shop()
    shop.pod("cart")["metadata"]["labels"] = {"pod-template-hash": "a"}
    shop.add("pods", "etcd-cp", owner=("Node", "cp"))
    shop.objects = {"pods": shop.objects["pods"]}
    graph = graph_of(shop.objects)
    assert [graph.find(name).workload for name in ("cart-a-1", "etcd-cp")] == ["cart", "etcd"]


def directpv(shop, status):
    labels = {"directpv.min.io/node": "n2", "directpv.min.io/drive-name": "nvme1n1"}
    shop.add("directpvdrives", "id-1", labels=labels, status=status)
    shop.add("directpvvolumes", "pvc-1", labels=labels)
    shop.add("persistentvolumeclaims", "data", spec={"volumeName": "pvc-1"})
    shop.mount("db", persistentVolumeClaim={"claimName": "data"})
    return shop


def test_a_mount_path_leads_to_its_directpv_drive():
    shop = directpv(Shop(), {"status": "Ready"})
    graph = graph_of(shop.objects)
    assert graph.find("db-a-1:/data") == graph.find("n2:nvme1n1")
    assert graph.targets("pod/shop/db-a-1", "mounts") == ["volume/shop/data", "drive/n2/nvme1n1"]
    assert abnormal(shop) == []


def test_lost_and_faulty_drives():
    assert causes(directpv(Shop(), {"status": "Lost"})) == [("directpv_lost_drive", "nvme1n1")]
    faulty = directpv(Shop(), {"status": "Error", "conditions": conditions(IOError="True")})
    assert causes(faulty) == [("directpv_faulty_drive", "nvme1n1")]


def test_a_cilium_agent_that_is_down_is_put_on_its_node():
    shop = Shop()
    shop.app("cilium", 9879, namespace="kube-system", labels={"k8s-app": "cilium"})
    assert abnormal(shop) == []
    shop.crash("cilium")
    shop.pod("cilium")["status"]["conditions"] = conditions(200, Ready="False")
    assert causes(shop)[0] == ("cilium_agent_unavailable", "n1")


def test_an_unknown_warning_is_passed_on_only_while_it_is_current():
    shop = Shop()
    shop.warn("cart", "OddThing", "it keeps happening")
    shop.warn("web", "OddThing", "it happened at the start", age=800, first=800)
    shop.warn("db", "OddThing", "it happened to an earlier pod", uid="earlier")
    assert [(f.signal, f.entity.name, f.raw) for f in abnormal(shop)] == [
        ("", "cart-a-1", "it keeps happening")
    ]


def test_events_of_the_newer_api_are_read_too():
    shop = Shop()
    shop.waiting("db", "ContainerCreating")
    about = {"kind": "Pod", "namespace": "shop", "name": "db-a-1"}
    fields = {"regarding": about, "reason": "FailedMount", "note": "timed out", "type": "Warning"}
    shop.add("events", "e", eventTime=ago(200), series={"lastObservedTime": ago(5)}, **fields)
    assert causes(shop) == [("volume_mount_failure", "db")]
    assert latest_time(shop.objects) == NOW - timedelta(seconds=5)
