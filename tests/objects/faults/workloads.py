from tests.objects.faults import fault, harmless
from tests.objects.shop import ago


def scale_to_zero(shop, app):
    shop.podless(app)
    shop.get("deployments", app)["spec"]["replicas"] = 0


@fault("deployment_scaled_to_zero", "cart")
def called_workload_at_zero(shop):
    scale_to_zero(shop, "cart")


@fault("deployment_scaled_to_zero", "db")
def database_at_zero(shop):
    scale_to_zero(shop, "db")
    shop.crash("orders")
    shop.log("orders", "Communications link failure")


@fault("deployment_scaled_to_zero", "web")
def just_scaled_to_zero(shop):
    scale_to_zero(shop, "web")
    shop.event("deployments", "web", "ScalingReplicaSet", "Scaled down to 0", kind="Normal")


@fault("deployment_scaled_to_zero", "web")
def long_at_zero_and_probed(shop):
    scale_to_zero(shop, "web")
    shop.unreachable("web")


@harmless()
def parked(shop):
    scale_to_zero(shop, "web")


@harmless()
def old_colour_at_zero(shop):
    shop.app("cart-green", 7070, labels={"app": "cart"})
    scale_to_zero(shop, "cart")


@harmless()
def good_rollout(shop):
    shop.roll_out("cart")
    shop.container("cart")["image"] = "registry.test/cart:2"


@fault("bad_rollout", "cart")
def crashes_since_a_rollout(shop):
    good_rollout(shop)
    shop.crash("cart")


@fault("out_of_memory", "cart")
def rollout_with_a_precise_cause(shop):
    good_rollout(shop)
    shop.crash("cart", 137, "OOMKilled")


@harmless()
def good_edit(shop):
    shop.add("configmaps", "settings")["metadata"]["managedFields"] = [{"time": ago(400)}]
    shop.container("cart")["envFrom"] = [{"configMapRef": {"name": "settings"}}]


@fault("bad_config_change", "cart")
def crashes_since_an_edit(shop):
    good_edit(shop)
    shop.crash("cart")


def run_job(shop, age, outcome):
    ended = {"type": outcome, "status": "True", "lastTransitionTime": ago(age - 10)}
    owner = "CronJob", "backup"
    shop.add("jobs", f"backup-{age}", age=age, owner=owner, status={"conditions": [ended]})


@fault("failed_job", "backup")
def last_run_failed(shop):
    run_job(shop, 900, "Complete")
    run_job(shop, 300, "Failed")


@harmless()
def earlier_run_failed(shop):
    run_job(shop, 900, "Failed")
    run_job(shop, 300, "Complete")


@harmless()
def autoscaler_at_its_maximum(shop):
    limited = {"type": "ScalingLimited", "status": "True", "reason": "TooManyReplicas"}
    spec = {"scaleTargetRef": {"name": "cart"}, "maxReplicas": 1}
    shop.add("horizontalpodautoscalers", "cart", spec=spec, status={"conditions": [limited]})


@fault("autoscaler_maxed_out", "cart")
def overloaded_at_the_maximum(shop):
    autoscaler_at_its_maximum(shop)
    shop.measure("app_cpu_usage", *[0.1] * 20, *[0.9] * 6, namespace="shop", service="cart")


@harmless()
def budget_allows_nothing(shop):
    spec = {"selector": {"matchLabels": {"app": "db"}}}
    shop.add("poddisruptionbudgets", "db", spec=spec, status={"disruptionsAllowed": 0})


@fault("disruption_budget_blocks_drain", "db")
def budget_holds_a_drain(shop):
    budget_allows_nothing(shop)
    shop.node("n2")["spec"]["unschedulable"] = True
