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
