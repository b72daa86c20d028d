from tests.objects.faults import fault, harmless
from tests.objects.shop import ago, conditions

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
LABELS = "0/3 nodes are available: 2 node(s) didn't match Pod's node affinity/selector."


def require(shop, key, operator, *values):
    term = {"matchExpressions": [{"key": key, "operator": operator, "values": list(values)}]}
    shop.spec("cart")["affinity"] = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}}


@fault("node_selector_mismatch", "cart", events=[LABELS], no_events=[""])
def labels_split_over_two_nodes(shop, message):
    shop.node("n1")["metadata"]["labels"] = {"disk": "ssd"}
    shop.node("n2")["metadata"]["labels"] = {"zone": "a"}
    shop.spec("cart")["nodeSelector"] = {"disk": "ssd", "zone": "a"}
    shop.pending("cart", message)


@fault("node_selector_mismatch", "cart")
def selector_with_nodes_not_listed(shop):
    labels_split_over_two_nodes(shop, LABELS)
    del shop.objects["nodes"]


@fault(
    "node_affinity_mismatch", "cart", wish=["In", "gpu"], only_control_plane_left=["NotIn", "old"]
)
def affinity(shop, operator, value):
    for name in ("n1", "n2"):
        shop.node(name)["metadata"]["labels"] = {"pool": "old"}
    require(shop, "pool", operator, value)
    shop.pending("cart", LABELS)


@fault("cordoned_nodes", "cart", every_worker=[{}, "n1", "n2"], the_selected=[{"gpu": "yes"}, "n1"])
def cordon(shop, selector, *names):
    for name in names:
        shop.node(name)["spec"]["unschedulable"] = True
        shop.node(name)["metadata"]["labels"] = selector
    shop.spec("cart")["nodeSelector"] = selector
    shop.pending("cart", LABELS)


@fault(
    "untolerated_taint",
    "cart",
    none=[[]],
    other_value=[[{"key": "team", "value": "b"}]],
    other_effect=[[{"key": "team", "operator": "Exists", "effect": "NoExecute"}]],
)
def taint(shop, tolerations):
    shop.node("n1")["spec"]["taints"] = [{"key": "team", "value": "a", "effect": "NoSchedule"}]
    shop.spec("cart")["nodeSelector"] = {"kubernetes.io/hostname": "n1"}
    shop.spec("cart")["tolerations"] = tolerations
    shop.pending("cart", LABELS)


@fault("anti_affinity_conflict", "cart")
def must_avoid_pods_on_every_node(shop):
    others = {"matchExpressions": [{"key": "app", "operator": "In", "values": ["web", "db"]}]}
    term = {"labelSelector": others, "topologyKey": "kubernetes.io/hostname"}
    shop.spec("cart")["affinity"] = {"podAntiAffinity": {REQUIRED: [term]}}
    shop.pending("cart")


@fault(
    "insufficient_cpu", "cart", computed=["3800m", ""], unlisted_pods=["1", "2 Insufficient cpu"]
)
def cpu_request(shop, request, message):
    shop.container("cart")["resources"]["requests"]["cpu"] = request
    shop.pending("cart", message)


@fault("insufficient_memory", "cart")
def memory_limit_stands_for_the_request(shop):
    shop.container("cart")["resources"]["limits"]["memory"] = "9Gi"
    shop.pending("cart")


@fault("unschedulable_pod", "cart")
def volume_is_on_another_node(shop):
    shop.pending("cart", "0/3 nodes are available: 2 node(s) had volume node affinity conflict.")


@fault("unknown_scheduler", "cart")
def scheduler_name_unknown(shop):
    shop.spec("cart")["schedulerName"] = "batch"
    shop.pending("cart", looked_at=False)


@fault("scheduler_down", "cp", unit=[True], no_metrics=[False])
def nobody_looks_at_the_pod(shop, measured):
    shop.pending("cart", looked_at=False)
    if measured:
        shop.unit("cp", "kube-scheduler.service", 0)


@harmless()
def cordoned_node_with_nothing_waiting(shop):
    shop.node("n1")["spec"]["unschedulable"] = True
    shop.warn("cart", "FailedScheduling", "0/3 nodes are available: 2 Insufficient cpu.")


def lose_node(shop, status, message):
    shop.node("n2")["status"]["conditions"] = [
        {"type": "Ready", "status": status, "message": message}
    ]
    shop.node("n2")["spec"]["taints"] = [
        {"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}
    ]
    shop.unready("db")
    shop.spec("cart")["nodeSelector"] = {"kubernetes.io/hostname": "n2"}
    shop.pending("cart", "1 node(s) had untolerated taint {node.kubernetes.io/not-ready: }")
    shop.unreachable("cart")


@fault("node_unresponsive", "n2")
def node_silent(shop):
    lose_node(shop, "Unknown", "Kubelet stopped posting node status.")


@fault("kubelet_down", "n2")
def kubelet_stopped(shop):
    node_silent(shop)
    shop.unit("n2", "kubelet.service", 0)
    shop.unit("n2", "containerd.service", 1)


@fault("container_runtime_down", "n2")
def runtime_stopped_and_the_kubelet_with_it(shop):
    node_silent(shop)
    shop.unit("n2", "kubelet.service", 0)
    shop.unit("n2", "containerd.service", 0)


@fault("container_runtime_down", "n2")
def kubelet_reports_the_runtime(shop):
    lose_node(shop, "False", "container runtime is down")


@fault("kube_proxy_down", "n1")
def kube_proxy_unit_stopped(shop):
    shop.unit("n1", "kube-proxy.service", 0)
    shop.unreachable("cart")


@fault("kube_proxy_down", "n1")
def kube_proxy_pod_crashes(shop):
    shop.app("proxy", 10256, namespace="kube-system", labels={"k8s-app": "kube-proxy"})
    shop.crash("proxy")
    shop.pod("proxy")["status"]["conditions"] = conditions(200, Ready="False")


@fault("node_low_on_memory", "n2")
def memory_pressure(shop):
    shop.node("n2")["status"]["conditions"] += conditions(200, MemoryPressure="True")


@fault("node_low_on_pids", "n2")
def pid_pressure(shop):
    shop.node("n2")["status"]["conditions"] += conditions(200, PIDPressure="True")


def evict(shop, message, age=120):
    status = {"phase": "Failed", "reason": "Evicted", "message": message}
    owner = "ReplicaSet", "cart-a"
    shop.add("pods", "cart-a-0", age=age, owner=owner, spec=shop.spec("cart"), status=status)


@fault("pod_cannot_be_removed", "cart")
def the_runtime_cannot_kill_it(shop):
    shop.pod("cart")["metadata"]["deletionTimestamp"] = ago(900)
    shop.warn("cart", "FailedKillPod", "error killing pod: context deadline exceeded")


@fault("node_low_on_disk", "n2")
def evicted_for_the_nodes_disk(shop):
    evict(shop, "The node was low on resource: ephemeral-storage.")


@fault("ephemeral_storage_exceeded", "cart")
def evicted_for_its_own_limit(shop):
    evict(shop, "Pod ephemeral local storage usage exceeds the total limit of containers 1Gi.")


@harmless()
def evicted_last_week(shop):
    evict(shop, "The node was low on resource: memory.", age=7 * 86400)


@fault("pod_sandbox_failure", "cart")
def no_sandbox(shop):
    shop.waiting("cart", "ContainerCreating")
    shop.warn("cart", "FailedCreatePodSandBox", 'plugin type="bridge" failed (add)')


@fault("node_unready", "n2")
def kubelet_says_not_ready(shop):
    ready = conditions(200, Ready="False")[0] | {"message": "PLEG is not healthy"}
    shop.node("n2")["status"]["conditions"] = [ready]


@fault("node_reboot", "n2")
def node_rebooted(shop, age=60):
    shop.event("nodes", "n2", "Rebooted", "Node n2 has been rebooted", age=age, first=age)
    ended = {"reason": "Unknown", "exitCode": 255, "finishedAt": ago(age)}
    running = {"running": {"startedAt": ago(age - 20)}}
    status = shop.pod("cart")["status"]["containerStatuses"][0]
    status |= {"restartCount": 1, "lastState": {"terminated": ended}, "state": running}


@harmless()
def node_rebooted_long_ago(shop):
    node_rebooted(shop, 3000)


@harmless()
def pods_take_addresses_from_the_hosts_network(shop):
    shop.node("cp")["spec"]["podCIDR"] = "192.0.2.0/24"
    shop.node("n2")["status"]["addresses"] = [{"type": "InternalIP", "address": "192.0.2.9"}]


@fault("pod_range_overlap", "n2")
def node_address_in_a_pod_range(shop):
    pods_take_addresses_from_the_hosts_network(shop)
    shop.node("n2")["status"]["conditions"] = conditions(200, Ready="Unknown")


@fault("preempted", "cart")
def place_taken_by_a_higher_priority(shop):
    shop.app("replan", 8000, node="n2")
    gone = shop.add("pods", "cart-a-0")
    shop.event("pods", "cart-a-0", "Preempted", "Preempted by pod pods/replan-a-1 on node n2")
    shop.objects["pods"]["shop"].remove(gone)
    shop.container("cart")["resources"]["requests"]["cpu"] = "3800m"
    shop.pending("cart", "0/3 nodes are available: 2 Insufficient cpu.")


@fault("scheduler_unresponsive", "cart")
def hosted_scheduler_stopped(shop):
    shop.remove("nodes", "cp")
    shop.pending("cart", looked_at=False)
