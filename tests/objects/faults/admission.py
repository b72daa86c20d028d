from tests.objects.faults import fault, harmless
from tests.objects.faults.storage import claim_absent, volume

EXCEEDED = (
    'pods "cart-a-2" is forbidden: exceeded quota: q, requested: {0}=1, used: {0}=1, limited: {0}=1'
)
NO_ACCOUNT = 'pods "cart-a-" is forbidden: serviceaccount "{}" not found'


def quota(shop, resource, used, hard):
    shop.add("resourcequotas", "q", status={"hard": {resource: hard}, "used": {resource: used}})


@fault("missing_service_account", "cart", events=[NO_ACCOUNT.format("gone")], no_events=[""])
def account_absent(shop, refusal):
    shop.spec("cart")["serviceAccountName"] = "gone"
    shop.podless("cart", refusal)


@fault("cpu_quota_exceeded", "shop", events=[EXCEEDED.format("requests.cpu")], no_events=[""])
def cpu_quota(shop, refusal):
    quota(shop, "requests.cpu", "1500m", "1900m")
    shop.podless("cart", refusal)
    shop.event("replicasets", "cart-a", "FailedCreate", NO_ACCOUNT.format("default"), age=200)


@fault("memory_quota_exceeded", "shop")
def memory_quota(shop):
    quota(shop, "limits.memory", "1536Mi", "2000Mi")
    shop.podless("cart")


@fault("pod_quota_exceeded", "shop")
def pod_quota(shop):
    quota(shop, "pods", "3", "3")
    shop.podless("cart", EXCEEDED.format("pods"))


@fault("workload_unavailable", "cart")
def pod_fits_the_quota_exactly(shop):
    quota(shop, "requests.cpu", "1500m", "2")
    shop.podless("cart")


@harmless(pods=["pods"], services=["services"], claims=["persistentvolumeclaims"])
def quota_full_and_nothing_wanting(shop, resource):
    quota(shop, resource, "4", "4")
    shop.event("replicasets", "cart-a", "FailedCreate", EXCEEDED.format("pods"))


@fault("missing_service", "cart")
def service_absent(shop):
    quota(shop, "services", "3", "9")
    shop.remove("services", "cart")
    shop.log("web", "dial tcp: lookup cart on 10.96.0.10:53: no such host")


@fault("service_quota_exceeded", "shop")
def service_absent_under_a_full_quota(shop):
    quota(shop, "services", "3", "3")
    shop.remove("services", "cart")


@fault("service_quota_suspected", "shop")
def uncalled_service_absent_under_a_full_quota(shop):
    quota(shop, "services", "3", "3")
    shop.remove("services", "web")
    shop.unreachable("web")


@fault(
    "storage_quota_exceeded",
    "shop",
    too_small=["requests.storage", "0", "500Mi"],
    used_up=["requests.storage", "2Gi", "2Gi"],
    count=["persistentvolumeclaims", "0", "0"],
    of_a_class=["fast.storageclass.storage.k8s.io/requests.storage", "1Gi", "1Gi"],
)
def claim_refused(shop, *limit):
    quota(shop, *limit)
    volume(shop)
    claim_absent(shop)


@fault("storage_quota_exceeded", "shop")
def claim_template_refused(shop):
    quota(shop, "requests.storage", "0", "5Gi")
    claim = {"metadata": {"name": "data"}, "spec": {"resources": {"requests": {"storage": "6Gi"}}}}
    spec = {"template": {"spec": {"containers": []}}, "volumeClaimTemplates": [claim]}
    shop.add("statefulsets", "queue", spec=spec, status={"replicas": 0})


@fault("storage_quota_exceeded", "shop")
def ephemeral_storage_refused(shop):
    quota(shop, "requests.ephemeral-storage", "1", "1")
    shop.podless("cart", EXCEEDED.format("requests.ephemeral-storage"))


@fault("storage_quota_suspected", "shop")
def claim_absent_under_a_quota_with_room(shop):
    quota(shop, "requests.storage", "0", "2Gi")
    claim_absent(shop)


@fault("admission_webhook_unreachable", "cart")
def webhook_call_fails(shop):
    shop.podless("cart", 'Internal error occurred: failed calling webhook "check.test": EOF')


def register_webhook(shop, policy):
    shop.app("policy", 8443)
    target = {"service": {"namespace": "shop", "name": "policy"}}
    webhook = {"name": "check.test", "failurePolicy": policy, "clientConfig": target}
    shop.add("validatingwebhookconfigurations", "check", webhooks=[webhook])


@fault("admission_webhook_down", "policy")
def webhook_has_no_pod(shop):
    register_webhook(shop, "Fail")
    shop.podless("policy")
    webhook_call_fails(shop)


@fault("workload_unavailable", "policy")
def optional_webhook_has_no_pod(shop):
    register_webhook(shop, "Ignore")
    shop.podless("policy")


@fault(
    "admission_policy_refusal",
    "cart",
    webhook=['admission webhook "check.test" denied the request: no'],
    pod_security=['pods "x" is forbidden: violates PodSecurity "restricted:latest": privileged'],
    limit_range=['pods "x" is forbidden: maximum cpu usage per Container is 1, but limit is 2'],
)
def policy_refuses(shop, refusal):
    shop.podless("cart", refusal)


@fault("storage_quota_exceeded", "shop")
def quota_wants_a_figure_for_scratch_space(shop):
    quota(shop, "requests.ephemeral-storage", "0", "1Gi")
    shop.podless("cart", "failed quota: q: must specify requests.ephemeral-storage for: app")


@fault("storage_quota_exceeded", "shop")
def quota_refuses_an_ephemeral_volume(shop):
    quota(shop, "requests.storage", "0", "1Gi")
    shop.pending("cart", "0/3 nodes are available: waiting for ephemeral volume controller")
    shop.warn("cart", "FailedBinding", EXCEEDED.format("requests.storage"))


@harmless()
def ephemeral_volume_was_refused_at_first(shop):
    quota(shop, "requests.storage", "1Gi", "9Gi")
    shop.warn("cart", "FailedBinding", EXCEEDED.format("requests.storage"))
