"""Workloads that are on their way up or down."""

from copy import deepcopy

from tests.objects.faults import fault, harmless
from tests.objects.shop import ago


@fault("deployment_scaled_to_zero", "cart")
def zero_under_a_plain_autoscaler(shop, least=1, labels=None):
    shop.podless("cart")
    shop.get("deployments", "cart")["spec"]["replicas"] = 0
    spec = {"scaleTargetRef": {"name": "cart"}, "minReplicas": least}
    shop.add("horizontalpodautoscalers", "cart", labels=labels, spec=spec)


@harmless(minimum=[0], keda=[1, {"scaledobject.keda.sh/name": "cart"}])
def asleep(shop, *autoscaler):
    zero_under_a_plain_autoscaler(shop, *autoscaler)


@harmless()
def new_pod_fetches_its_image(shop, age=150):
    old = deepcopy(shop.pod("cart"))
    old["metadata"]["name"] = "cart-old-1"
    shop.roll_out("cart", age)
    shop.container("cart")["image"] = "registry.test/cart:2"
    shop.waiting("cart", "ContainerCreating")
    shop.pod("cart")["metadata"]["creationTimestamp"] = ago(age)
    shop.objects["pods"]["shop"].append(old)


@fault("bad_rollout", "cart")
def new_pod_never_starts(shop):
    new_pod_fetches_its_image(shop, 900)


@fault("sidecar_port_suspected", "cart")
def rollout_adds_a_listener(shop, port="7070"):
    shop.roll_out("cart")
    shop.restart("cart")
    env = [{"name": "TAP", "value": port}]
    shop.spec("cart")["containers"].append({"name": "tap", "args": ["--port=$(TAP)"], "env": env})


@harmless()
def rollout_adds_a_listener_on_its_own_port(shop):
    rollout_adds_a_listener(shop, "7071")
