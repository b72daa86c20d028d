"""Each collector's layout, in miniature."""

import gzip
import json
import shutil
import tarfile
from datetime import UTC, datetime

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from rca.parsing import text_of
from rca.state.listing import Selection

NOW = "2026-09-28T10:20:00Z"
SECONDS = datetime.fromisoformat(NOW).astimezone(UTC).timestamp()
NODE = {
    "metadata": {"name": "n1", "labels": {"kubernetes.io/hostname": "n1"}},
    "status": {"nodeInfo": {}, "conditions": [{"type": "Ready", "lastHeartbeatTime": NOW}]},
}
POD = {
    "metadata": {"name": "api-7d9-x2x", "namespace": "shop", "managedFields": [{"manager": "a"}]},
    "spec": {"nodeName": "n1", "containers": [{"name": "api-server"}, {"name": "api"}]},
}


def listed(kind, *items):
    return {"kind": f"{kind}List", "apiVersion": "v1", "items": list(items)}


def one(kind, name, api="v1", **metadata):
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name, **metadata}}


def said(raw):
    return [(*line.stream[:5], line.text) for line in raw.logs]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "write", [lambda d: json.dumps(d, indent=4), lambda d: "---\n" + yaml.dump(d)]
)
def test_cluster_info_dump_as_one_stream(folder, collect, encoding, write):
    stream = "\n".join(
        [
            *(write(listed("Node", NODE)), write(listed("Pod", POD))),
            "==== START logs for container api of pod shop/api-7d9-x2x ====",
            '{"msg": "no document"}\n---\nE0924 10:20:00.000000 1 a.go:1] slow',
            "==== END logs for container api of pod shop/api-7d9-x2x ====",
            write(listed("Service", one("Service", "api", namespace="shop"))),
            "Cluster info dumped to standard output\n",
        ]
    )
    raw = collect(folder({"out": stream.replace("\n", "\r\n").encode(encoding)}) / "out")
    assert set(raw.objects) == {"nodes", "pods", "services"}
    assert [line.time for line in raw.logs] == [None, None, SECONDS - 4 * 86400]
    assert {line.stream[:4] for line in raw.logs} == {("shop", "api-7d9-x2x", "api", "n1")}
    assert not raw.coverage.gaps


def test_must_gather(folder, collect):
    shop, pod = "image/namespaces/shop", "image/namespaces/shop/pods/api-7d9-x2x"
    files = {
        "image/cluster-scoped-resources/core/nodes/n1.yaml": NODE | {"kind": "Node"},
        "image/cluster-scoped-resources/config.openshift.io/nodes.yaml": {
            "items": [one("Node", "cluster", "config.openshift.io/v1")]
        },
        f"{shop}/core/pods.yaml": listed("Pod", POD),
        f"{shop}/batch/jobs.yaml": listed("Job"),
        f"{shop}/core/services/metrics.yaml": one("Service", "metrics", namespace="shop"),
        "image/namespaces/db/core/services/metrics.yaml": one("Service", "metrics", namespace="db"),
        f"{pod}/api-7d9-x2x.yaml": POD | {"kind": "Pod"},
    }
    logs = {
        f"{pod}/api/api/logs/current.log": f"{NOW} now",
        f"{pod}/api/api/logs/previous.log": f"{NOW} before",
        f"{pod}/api/api/logs/previous.insecure.log": f"{NOW} before",
        "image/host_service_logs/masters/crio_service.log": "-- Logs begin at Mon 2026-09-28 --\n"
        "Sep 28 10:20:00.000000 n1 crio[7]: stopped",
        "must-gather.logs": "error: could not gather",
    }
    raw = collect(folder({path: yaml.dump(data) for path, data in files.items()} | logs))
    assert raw.objects["pods"] == {"shop": [POD]}
    assert raw.objects["jobs"] == {"shop": []}
    assert [len(raw.objects[kind][""]) for kind in ("nodes", "nodes.config.openshift.io")] == [1, 1]
    assert isinstance(raw.objects["services"]["shop"], Selection)
    assert said(raw) == [
        ("", "", "crio", "n1", False, "stopped"),
        ("shop", "api-7d9-x2x", "api", "n1", False, "now"),
        ("shop", "api-7d9-x2x", "api", "n1", True, "before"),
    ]
    assert {line.time for line in raw.logs} == {SECONDS}
    assert not raw.coverage.gaps


@pytest.mark.parametrize("packed", [False, True])
def test_troubleshoot_bundle_with_bare_arrays_masks_and_links(folder, collect, tmp_path, packed):
    log = "cluster-resources/pods/logs/shop/api-7d9-x2x/api-previous.log"
    bundle = folder(
        {
            "cluster-resources/pods/shop.json": json.dumps([POD]),
            "cluster-resources/pvcs/shop.json": "[]",
            "cluster-resources/deployments/pods.json": json.dumps(
                [{"metadata": {"name": "api", "namespace": "pods"}}]
            ),
            "cluster-resources/custom-resources/nodes.longhorn.io/storage.yaml": (
                "- apiVersion: longhorn.io/v1\n  kind: Node\n"
                "  metadata: {name: n1, namespace: storage}\n"
                "  status:\n    ***HIDDEN***: a\n    ***HIDDEN***: ***HIDDEN***\n"
            ),
            log: "boom",
            "app/api-7d9-x2x/api-logs-errors.log": "failed to get log stream",
        }
    )
    (bundle / "app/api-7d9-x2x/api-previous.log").symlink_to(f"../../{log}")
    raw = collect(tmp_path / shutil.make_archive(bundle, "gztar", bundle) if packed else bundle)
    assert {kind: list(places) for kind, places in raw.objects.items()} == {
        "pods": ["shop"],
        "persistentvolumeclaims": ["shop"],
        "deployments": ["pods"],
        "nodes.longhorn.io": ["storage"],
    }
    assert said(raw) == [("shop", "api-7d9-x2x", "api", "n1", True, "boom")]
    assert not raw.coverage.gaps


def test_cilium_sysdump_whose_objects_state_no_kind(folder, collect):
    bugtool = folder({"cmd/dmesg---time-format=iso.md": f"{NOW[:-1]},000000+00:00 eth0: down"}, "b")
    dump = folder(
        {
            "k8s-pods-20260928-102000.yaml": yaml.dump({"items": [POD], "metadata": {}}),
            "cilium-configmap-20260928-102000.yaml": yaml.dump(
                {"data": {"a": "b"}, "metadata": {"name": "cilium-config", "namespace": "shop"}}
            ),
            "logs-api-7d9-x2x-api-server-20260928-102000-prev.log": f"{NOW} bye",
            "metrics-api-7d9-x2x-api-20260928-102000.txt": '# TYPE m gauge\nm{a="b"} 0.5\n',
            "hubble-flows-api-7d9-x2x-20260928-102000.json": "",
            "cilium-sysdump.log": "error: failed to collect",
        }
    )
    with tarfile.open(dump / "cilium-bugtool-api-7d9-x2x-20260928-102000.tar.gz", "w:gz") as inner:
        inner.add(bugtool, "bugtool")
    raw = collect(dump.parent / shutil.make_archive(dump, "zip", dump.parent, dump.name))
    assert raw.objects["pods"] == {"shop": [POD]}
    assert isinstance(raw.objects["configmaps"]["shop"], Selection)
    assert said(raw) == [
        ("", "", "kernel", "n1", False, "eth0: down"),
        ("shop", "api-7d9-x2x", "api-server", "n1", True, "bye"),
    ]
    assert [(s.labels["node"], s.labels["a"], s.values) for s in raw.series] == [("n1", "b", [0.5])]
    assert not raw.coverage.gaps


def test_kind_export_logs(folder, collect):
    current = f"{NOW} stderr P in two \n{NOW} stderr F parts\n".replace("two \n", "two\n")
    journal = "Sep 28 10:20:00 worker kubelet[7]: E0928 10:20:00.0 failed\n"
    raw = collect(
        folder(
            {
                "worker/pods/shop_api-0_1f-2e/api/0.log": f"{NOW} stdout F first run\n",
                "worker/pods/shop_api-0_1f-2e/api/1.log": current,
                f"worker/containers/api-0_shop_api-{'a' * 64}.log": current,
                "worker/journal.log": journal,
                "worker/kubelet.log": journal,
                "worker/inspect.json": '[{"Id": "a", "State": {"Error": ""}}]',
                "docker-info.txt": "Client:\n Debug Mode: false\nWARNING: No swap limit support",
            }
        )
    )
    assert said(raw) == [
        ("", "", "kubelet", "worker", False, "E0928 10:20:00.0 failed"),
        ("shop", "api-0", "api", "worker", True, "first run"),
        ("shop", "api-0", "api", "worker", False, "in twoparts"),
    ]
    assert {line.time for line in raw.logs} == {SECONDS}


@pytest.mark.parametrize(
    ("text", "stream", "dated"),
    [
        (f"[pod/api-0/api] {NOW} boom", ("", "api-0", "api", ""), True),
        (
            json.dumps({"log": "boom\n", "stream": "a", "time": NOW}, separators=",:"),
            ("", "x", "", ""),
            True,
        ),
        (f"{NOW[:-1]}+0000 n1 kernel: boom", ("", "", "kernel", "n1"), True),
        ("[Mon Sep 28 10:20:00 2026] boom", ("", "", "kernel", ""), True),
        ("[  123.456789] boom", ("", "", "kernel", ""), False),
        (
            json.dumps(
                {
                    "__REALTIME_TIMESTAMP": f"{SECONDS * 1e6:.0f}",
                    "_HOSTNAME": "n1",
                    "MESSAGE": "boom",
                }
            ),
            ("", "", "", "n1"),
            True,
        ),
    ],
)
@pytest.mark.parametrize("packing", [bytes, gzip.compress])
def test_a_lone_log_whatever_it_is_called(folder, collect, text, stream, dated, packing):
    (line,) = collect(folder({"x": packing(text.encode())}) / "x").logs
    assert (line.stream[:4], line.time, line.text) == (stream, SECONDS if dated else None, "boom")


def test_a_stack_trace_takes_the_time_of_its_first_line_and_last_words_take_none(folder, collect):
    log = "2026-09-28 10:20:00 ERROR failed\n\tat a.B(B.java:1)\npanic: later, at some time\n"
    raw = collect(folder({"shop/a/logs.txt": log}))
    assert [line.time for line in raw.logs] == [SECONDS, SECONDS, None]


def test_cp949_far_into_a_log(folder, collect):
    log = "INFO ok\n" * 200_000 + "ERROR 똠양꿍 주문 실패\n"
    assert collect(folder({"a.log": log.encode("cp949")})).logs[-1].text == "ERROR 똠양꿍 주문 실패"


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\ufeff")))
def test_utf8_is_never_taken_for_anything_else(text):
    assert text_of(text.encode()) == text


@pytest.mark.parametrize(
    ("name", "content", "gap"),
    [
        ("shop/services.json", '{"items": [{', "shop/services.json: line 1"),
        ("shop/events.json", "error: You must be logged in", "shop/events.json"),
        ("chart/a.yaml", "apiVersion: v1\nmetadata:\n  name: {{ .Name }}\n", "chart/a.yaml"),
        ("more.yaml", "kind: Pod\nmetadata: {name: a}\n---\nkind: [\n", "more.yaml: line 5"),
        ("app.log.zst", b"\x28\xb5\x2f\xfd\0\0", "app.log.zst is a log that is not text"),
        ("old.log.gz", gzip.compress(b"INFO a\n" * 9999)[:-20], "old.log.gz: damaged"),
    ],
)
def test_one_bad_file_is_named_and_the_rest_is_read(folder, collect, name, content, gap):
    raw = collect(folder({"shop/pods.json": listed("Pod", POD), name: content}))
    assert raw.objects["pods"]["shop"] == [POD]
    assert gap in raw.coverage.gaps[0].detail


def test_an_old_kubectls_stream_with_remarks_around_it(folder, collect):
    sets = {"metadata": {"selfLink": "/apis/apps/v1/namespaces/shop/replicasets"}}
    sets["items"] = [{"metadata": {"name": "api-7d9", "namespace": "shop"}}]
    lists = ({"kind": "NodeList", "items": [NODE]}, sets, {"items": [POD]})
    nodes, *others = (json.dumps(one, indent=2) for one in lists)
    stream = (
        f"Kubernetes master is running\n{nodes}\nWarning: deprecated\n{''.join(others)}"
        "==== START logs for shop/api-7d9-x2x ====\nboom\n==== END logs for shop/api-7d9-x2x ====\n"
    )
    raw = collect(folder({"out": stream}) / "out")
    assert set(raw.objects) == {"nodes", "replicasets", "pods"}
    assert said(raw) == [("shop", "api-7d9-x2x", "", "n1", False, "boom")]
    assert not raw.coverage.gaps


def test_a_collectors_clutter_does_not_make_the_result_partial(folder, collect):
    pods = json.dumps([POD | {"port": 0}], indent=2).replace('"port": 0', '"port": ***HIDDEN***')
    dump = folder(
        {
            "cluster-resources/pods/shop.json": pods,
            "cluster-resources/pods-errors.json": "",
            "bugtool/cmd/policy-get.md": '[{"metadata": {}}]\nRevision: 3',
        }
    )
    (dump / "bugtool/cmd/device").symlink_to("/sys/devices")
    raw = collect(dump)
    assert (len(raw.objects["pods"]["shop"]), raw.coverage.gaps) == (1, [])


def test_a_long_list_on_one_line_is_not_taken_for_a_stream(folder, collect):
    nodes = [NODE | {"metadata": {"name": f"n{n}", "note": "x" * 9000}} for n in range(300)]
    raw = collect(folder({"nodes.json": listed("Node", *nodes)}))
    assert len(raw.objects["nodes"][""]) == 300


@pytest.mark.parametrize(
    "line", [" 9월 28 10:20:00 n1 kernel: boom", "[월  9월 28 10:20:00 2026] boom"]
)
def test_a_journal_in_a_korean_locale(folder, collect, line):
    raw = collect(folder({"nodes.json": listed("Node", NODE), "x": f"{line}\n"}))
    assert [(one.stream.node, one.time, one.text) for one in raw.logs] == [("n1", SECONDS, "boom")]


@pytest.mark.parametrize(
    "line",
    [
        r'"Error syncing pod, skipping" err="failed to \"StartContainer\" for \"a\" with '
        r'ErrImagePull: \"not found\"" pod="shop/api-0" podUID="1f"',
        'Error syncing pod 1f ("api-0_shop(1f)"), skipping: failed to "StartContainer" for "a" '
        'with ErrImagePull: "not found"',
    ],
)
def test_with_no_objects_a_pod_takes_the_kubelets_reason(folder, collect, line):
    lines = (line, line.replace("ErrImagePull", "CrashLoopBackOff"))
    journal = "".join(f"Sep 28 10:20:00 n1 kubelet[7]: {text}\n" for text in lines)
    raw = collect(folder({"n1/journal.log": journal}))
    assert [one.stream[:2] for one in raw.logs] == [("shop", "api-0"), ("", "")]


def test_a_page_of_events_and_kubectls_own_complaint_are_not_log_lines(folder, collect):
    files = {
        "k8s-events.html": f"<html>\n<td>{NOW}</td>\n<td>{NOW}</td>\n",
        "shop/api-0/logs.txt": "Create log request error: container is waiting to start\n",
    }
    assert collect(folder(files)).logs == []


def test_a_bundle_whose_secrets_became_tokens(folder, collect):
    text = "kind: Pod\nmetadata: {name: a, namespace: shop}\nspec:\n  a: ***TOKEN_PASSWORD_1F***\n"
    assert len(collect(folder({"a.yaml": text})).objects["pods"]["shop"]) == 1
