from tests.objects.faults import fault, harmless
from tests.objects.shop import ago

PULL = 'Failed to pull image "{0}": failed to resolve reference "{0}": '


def pull_fails(shop, answer, image="registry.test/cart:2"):
    shop.container("cart")["image"] = image
    shop.waiting("cart", "ImagePullBackOff")
    if answer:
        shop.warn("cart", "Failed", PULL.format(image) + answer)


@fault(
    "wrong_image_reference",
    "cart",
    containerd=["registry.test/cart:2: not found"],
    crio=["reading manifest 2 in registry.test/cart: manifest unknown"],
    official=[
        "pull access denied, repository does not exist or may require authorization",
        "rdis:7",
    ],
)
def image_absent(shop, *arguments):
    pull_fails(shop, *arguments)


@fault("wrong_image_reference", "cart")
def image_name_invalid(shop):
    shop.waiting("cart", "InvalidImageName")


@fault(
    "missing_pull_credentials",
    "cart",
    token=["failed to authorize: failed to fetch anonymous token: 401 Unauthorized", []],
    ambiguous=["pull access denied, repository does not exist", [{"name": "gone"}]],
    no_events=["", [{"name": "gone"}]],
)
def image_private(shop, answer, secrets):
    shop.spec("cart")["imagePullSecrets"] = secrets
    pull_fails(shop, answer)


@fault(
    "registry_dns_failure",
    "cart",
    unknown=["no such host"],
    servfail=["server misbehaving"],
    silent=["read udp 127.0.0.1:4000->127.0.0.53:53: i/o timeout"],
)
def registry_unresolved(shop, error):
    shop.spec("cart")["imagePullSecrets"] = [{"name": "gone"}]
    pull_fails(
        shop, f"failed to do request: dial tcp: lookup registry.test on 127.0.0.53:53: {error}"
    )


@fault(
    "registry_unavailable",
    "cart",
    down=["dial tcp 192.0.2.1:443: i/o timeout"],
    limit=["429 Too Many Requests"],
)
def registry_down(shop, answer):
    pull_fails(shop, answer)


@fault("image_pull_failure", "cart")
def pull_error_was_about_an_earlier_pod(shop):
    pull_fails(shop, "")
    shop.warn("cart", "Failed", PULL.format("registry.test/cart:2") + "not found", uid="earlier")


@fault("out_of_memory", "cart")
def oom_killed(shop):
    shop.crash("cart", 137, "OOMKilled")
    shop.warn("cart", "Unhealthy", "Liveness probe failed: connection refused")


@fault("out_of_memory", "cart", event=["container init was OOM-killed"], no_event=["EOF"])
def limit_too_small_for_the_runtime(shop, error):
    shop.container("cart")["resources"]["limits"]["memory"] = "5Mi"
    shop.waiting("cart", "ContainerCreating")
    shop.warn("cart", "FailedCreatePodSandBox", f"runc create failed: {error}")


@harmless(oom=["OOMKilled"], error=["Error"])
def restarted_long_ago(shop, reason):
    ended = {"reason": reason, "exitCode": 137, "startedAt": ago(9000), "finishedAt": ago(7000)}
    shop.pod("cart")["status"]["containerStatuses"][0] |= {
        "restartCount": 3,
        "lastState": {"terminated": ended},
        "state": {"running": {"startedAt": ago(7000)}},
    }


@fault("missing_secret", "orders", whole=["other"], key=["login"])
def secret_absent(shop, existing):
    shop.add("secrets", existing, data={"user": ""})
    source = {"secretKeyRef": {"name": "login", "key": "password"}}
    shop.container("orders")["env"].append({"name": "PASSWORD", "valueFrom": source})
    shop.waiting("orders", "CreateContainerConfigError")


@fault("missing_secret", "orders")
def secret_absent_and_secrets_not_listed(shop):
    del shop.objects["secrets"]
    shop.waiting("orders", "CreateContainerConfigError", 'secret "login" not found')


@fault("missing_configmap", "orders")
def configmap_volume_absent(shop):
    shop.mount("orders", configMap={"name": "settings"})
    shop.mount("orders", secret={"secretName": "extra", "optional": True})
    shop.waiting("orders", "ContainerCreating")
    shop.warn("orders", "FailedMount", 'MountVolume.SetUp failed: configmap "settings" not found')


@fault("crash_loop", "cart", error=[1], killed_from_outside=[137])
def crashes(shop, code):
    shop.crash("cart", code)


@fault("crash_loop", "db")
def callee_and_caller_crash(shop):
    shop.crash("db")
    shop.crash("orders")
    shop.log("orders", "CJCommunicationsException: Communications link failure")


@fault("init_container_crash", "cart")
def init_container_fails(shop):
    shop.spec("cart")["initContainers"] = [{"name": "migrate"}]
    shop.waiting("cart", "PodInitializing")
    failed = {"name": "migrate", "restartCount": 3, "state": {"terminated": {"exitCode": 1}}}
    shop.pod("cart")["status"]["initContainerStatuses"] = [failed]


@fault("container_start_failure", "cart")
def command_not_in_image(shop):
    shop.crash("cart", 128, "StartError")


def add_sidecar(shop, crashing="side", **spec):
    sidecar = {"name": "side", "image": "busybox", **spec}
    shop.spec("web")["containers"].append(sidecar)
    well = {"ready": True, "state": {"running": {"startedAt": ago(290)}}}
    if crashing:
        shop.crash("web", name=crashing)
    other = "app" if crashing == "side" else "side"
    shop.pod("web")["status"]["containerStatuses"].append({"name": other, **well})
    return sidecar


@fault(
    "sidecar_port_conflict",
    "web",
    declared=[{"ports": [{"containerPort": 8080}]}],
    app_loses=[{"ports": [{"containerPort": 8080}], "crashing": "app"}],
    variable=[{"env": [{"name": "PORT", "value": "8080"}]}],
    netcat=[{"command": ["sh", "-c", "nc -lk -p 8080"]}],
    socat=[{"args": ["TCP-LISTEN:8080,fork", "TCP:cart:7070"]}],
    httpd=[{"command": ["httpd", "-f", "-p", "8080"]}],
    python=[{"command": ["python", "-m", "http.server", "8080"]}],
    flag=[{"args": ["--listen-address=0.0.0.0:8080"]}],
)
def sidecar_takes_the_port(shop, spec):
    add_sidecar(shop, **spec)


@fault("sidecar_port_conflict", "web")
def sidecar_configuration_takes_the_port(shop):
    shop.add("configmaps", "proxy", data={"default.conf": "server {\n  listen 8080;\n}"})
    shop.mount("web", add_sidecar(shop), configMap={"name": "proxy"})


@fault("sidecar_port_conflict", "web")
def only_the_log_shows_the_conflict(shop):
    add_sidecar(shop, "app")
    shop.log("web", "Web server failed to start. Port 8080 was already in use.")


@fault("sidecar_port_conflict", "web")
def app_takes_a_port_of_the_mesh_proxy(shop):
    shop.set_env("web", PORT="15020")
    shop.spec("web")["containers"].append({"name": "istio-proxy"})
    shop.crash("web")


@fault("sidecar_port_suspected", "web")
def failing_sidecar_names_the_port(shop):
    add_sidecar(shop, command=["serve", "8080"])


@fault("crash_loop", "web")
def failing_sidecar_only_calls_the_port(shop):
    add_sidecar(shop, args=["--listen=:9090", "--upstream=http://localhost:8080"])


@harmless()
def port_declared_twice_in_a_working_pod(shop):
    add_sidecar(shop, None, ports=[{"containerPort": 8080}])


@fault("volume_permission_denied", "db")
def data_belongs_to_another_user(shop):
    shop.mount("db", hostPath={"path": "/srv"})
    shop.crash("db")
    shop.log("db", "can't open the file ibdata1 for reading: Permission denied")


@fault("file_permission_denied", "db")
def permission_denied_with_no_volume(shop):
    shop.crash("db")
    shop.log("db", "open /etc/shadow: permission denied")


@fault("volume_mounted_read_only", "db")
def data_mounted_read_only(shop):
    shop.mount("db", read_only=True, emptyDir={})
    shop.crash("db")
    shop.log("db", "mkdir /data/x: Read-only file system")
