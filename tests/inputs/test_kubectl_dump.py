from rca.kube.fields import Fields

TABLES = (("get", "events"), ("get", "events", "-o", "wide"), ("events",))


def test_what_the_real_kubectl_dumps_is_read_alike_in_json_and_yaml(cluster, collect, tmp_path):
    container = {"name": "app", "image": "app:1.30", "ports": [{"containerPort": 80}]}
    container["env"] = [{"name": f"V{n}", "value": v} for n, v in enumerate(("no", "1.30", "~"))]
    pod = {
        "metadata": {"name": "api-0", "namespace": "dumped"},
        "spec": {"containers": [container]},
    }
    cluster.create(pod | {"apiVersion": "v1", "kind": "Pod"})
    try:
        for form in ("json", "yaml"):
            folder = f"--output-directory={tmp_path / form}"
            cluster.kubectl("cluster-info", "dump", "--namespaces=dumped", "-o", form, folder)
    finally:
        cluster.kubectl("delete", "pod", "api-0", "-n", "dumped")
    from_json, from_yaml = collect(tmp_path / "json"), collect(tmp_path / "yaml")

    assert from_json.objects == from_yaml.objects
    (read,) = from_json.objects["pods"]["dumped"]
    assert read["spec"]["containers"][0]["env"] == container["env"]
    assert set(from_json.objects["nodes"]) == {""}
    assert from_json.objects["replicationcontrollers"] == {"dumped": []}
    assert (from_json.logs, from_json.coverage.notes, from_json.coverage.gaps) == ([], [], [])


def test_what_the_real_kubectl_describes_is_what_it_gets(cluster, collect, tmp_path):
    container = {
        "name": "app",
        "image": "app:1",
        "args": ["--port", "80"],
        "env": [
            {"name": "URL", "value": "http://db:5432"},
            {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "a"}}},
        ],
        "resources": {"limits": {"memory": "1Gi"}},
        "livenessProbe": {"httpGet": {"port": 80, "path": "/up"}, "failureThreshold": 2},
    }
    ended = {"reason": "OOMKilled", "exitCode": 137, "finishedAt": "2026-09-28T10:20:00Z"}
    status = {"name": "app", "image": "app:1", "imageID": "", "ready": False, "restartCount": 7}
    status |= {
        "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": ended},
    }
    where = {"name": "api-0", "namespace": "described"}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": where | {"labels": {"a": "1", "b": "2"}}}
    pod["spec"] = {"containers": [container], "nodeSelector": {"disk": "ssd"}}
    pod["spec"]["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": "data-0"}}]
    pod["status"] = {"phase": "Running", "containerStatuses": [status]}
    event = {"apiVersion": "v1", "kind": "Event", "metadata": where, "count": 4, "type": "Warning"}
    event |= {"reason": "BackOff", "message": "Back-off: a  b", "source": {"component": "kubelet"}}
    event |= dict.fromkeys(("firstTimestamp", "lastTimestamp"), "2026-09-28T10:20:00Z")
    cluster.create(pod)
    uid = cluster.kubectl("get", "pod", "api-0", "-n", "described", "-o=jsonpath={.metadata.uid}")
    cluster.create(event | {"involvedObject": where | {"kind": "Pod", "uid": uid}})

    def read(*command):
        (tmp_path / "out").write_text(cluster.kubectl(*command))
        return collect(tmp_path / "out").objects

    try:
        described = read("describe", "pods", "-n", "described")
        got = read("get", "pod", "api-0", "-n", "described", "-o", "yaml")
        tables = [read(*command, "-n", "described") for command in TABLES]
    finally:
        cluster.kubectl("delete", "pod,event", "api-0", "-n", "described")

    def parts(objects):
        pod = Fields(objects["pods"]["described"][0])
        (spec,), (state,) = pod.each("spec.containers"), pod.each("status.containerStatuses")
        return [
            *map(pod.get, ("metadata.labels", "spec.nodeSelector", "status.phase")),
            pod.each("spec.volumes")[0].text("persistentVolumeClaim.claimName"),
            *map(spec.get, ("image", "args", "livenessProbe", "resources.limits")),
            [(v.get("value"), v.get("valueFrom.secretKeyRef.name")) for v in spec.each("env")],
            *map(
                state.get, ("restartCount", "state.waiting.reason", "lastState.terminated.exitCode")
            ),
            state.time("lastState.terminated.finishedAt"),
        ]

    assert parts(described) == parts(got)
    for objects in (described, *tables):
        ((read_event,),) = objects["events"].values()
        assert (read_event["reason"], read_event["message"]) == ("BackOff", "Back-off: a  b")
        assert read_event["involvedObject"]["kind"] == "Pod"
