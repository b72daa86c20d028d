"""The same data gives the same verdict from a folder, from real servers, and saved from those."""

from pathlib import Path

import pytest

from rca.secrets import MASK
from rca.sources.fake.demo import demo_document
from rca.sources.files.reading import read_input
from rca.sources.files.snapshot import SnapshotSource
from rca.sources.prometheus import metrics
from rca.state.raw import Scope
from testbed.command import Command
from testbed.direct import investigate, investigate_async
from testbed.live import conclusion, index_documents, investigate_live, serving

RECORDINGS = sorted((Path(__file__).parents[2] / "examples").glob("recording-*"))
PASSWORD = "Zx9-correct-horse"


@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: path.name)
async def test_a_recording_gives_the_same_verdict_raw_and_reduced(
    temporal, cluster, opensearch, tmp_path, monkeypatch, path
):
    expected = conclusion(await investigate_async(path))
    assert expected[0] == "identified"
    with serving(tmp_path, *read_input(path), path, cluster, opensearch) as served:
        raw, _ = await investigate_live(temporal, served.alert, served.sources)
        monkeypatch.setattr(metrics, "MOST_RAW_SAMPLES", 0)
        reduced, _ = await investigate_live(temporal, served.alert, served.sources)
    assert [conclusion(raw), conclusion(reduced)] == [expected, expected]


@pytest.fixture(scope="module")
def site(cluster, opensearch, tmp_path_factory):
    """A fake incident in all three servers, with a secret in a pod's spec and in its log."""
    document = demo_document("slow_drive")
    with serving(tmp_path_factory.mktemp("site"), document, None, cluster, opensearch) as served:
        env = [{"name": "DB_PASSWORD", "value": PASSWORD}]
        where = {"name": "batch", "namespace": document.target.namespace}
        spec = {"containers": [{"name": "main", "image": "batch", "env": env}]}
        pod = {"metadata": where, "spec": spec, "status": {"phase": "Succeeded"}}
        # Only the lines of what is on the path from the target are kept as evidence.
        writer = {"namespace_name": where["namespace"], "pod_name": "minio-aistor-pool-0-0"}
        line = {"@timestamp": document.incident.timestamp, "log": f"ERROR {PASSWORD} is wrong"}
        index_documents(
            opensearch, served.sources["opensearch"]["index"], [line | {"kubernetes": writer}]
        )
        cluster.create(pod | {"apiVersion": "v1", "kind": "Pod"})
        sources = served.sources
        flags = [
            *("--prometheus-url", sources["prometheus"]["url"]),
            *("--opensearch-url", opensearch, "--opensearch-index", sources["opensearch"]["index"]),
            *("--kubeconfig", sources["kubernetes"]["kubeconfig"]),
        ]
        yield served, flags, conclusion(investigate(document))
        cluster.kubectl("delete", "pod", "batch", "-n", where["namespace"], "--force")


async def test_all_three_sources_give_the_verdict_and_no_secret_enters_history(temporal, site):
    served, _, expected = site
    state, handle = await investigate_live(temporal, served.alert, served.sources)
    assert conclusion(state) == expected
    assert not state.coverage.gaps
    assert any(f"{MASK} is wrong" in item.raw for item in state.logs)
    history = await handle.fetch_history()
    assert not any(PASSWORD.encode() in event.SerializeToString() for event in history.events)


def test_a_saved_snapshot_gives_the_verdict_and_holds_no_secret(site, tmp_path):
    served, flags, expected = site
    place = ["-n", served.alert.target.namespace, "--at", served.alert.incident.timestamp]
    with Command(tmp_path) as rca:
        saved = rca("snapshot", "saved", *place, *flags)
        again = rca("snapshot", "saved", *place, *flags)
    assert saved.returncode == 0, saved.stderr
    assert (again.returncode, "not empty" in again.stderr) == (2, True)
    assert conclusion(investigate(tmp_path / "saved")) == expected
    text = "".join(file.read_text() for file in (tmp_path / "saved").rglob("*.*") if file.is_file())
    assert f"{MASK} is wrong" in text
    assert PASSWORD not in text


def test_a_real_cluster_info_dump_loads(cluster, site, tmp_path):
    namespace = site[0].alert.target.namespace
    cluster.kubectl("cluster-info", "dump", "-n", namespace, "--output-directory", tmp_path)
    raw = SnapshotSource(tmp_path).collect(Scope(incident=site[0].alert.incident))
    pods = cluster.kubectl("get", "pods", "-n", namespace, "-o", "name").split()
    assert len(raw.objects["pods"][namespace]) == len(pods) > 1
    assert investigate(tmp_path).workflow.status == "completed"


def test_doctor_passes_a_good_site_and_says_what_to_fix_on_a_bad_one(
    temporal, cluster, site, tmp_path
):
    flags = [*site[1], "--temporal-address", temporal.address]
    nobody = cluster.kubeconfig("nobody", "nobody")
    with Command(tmp_path) as rca:
        good = rca("doctor", *flags)
        bad = rca("doctor", *flags, "--kubeconfig", nobody, "--opensearch-index", "typo-*")
    assert good.returncode == 0, good.stdout + good.stderr
    assert "Fluent Bit" in good.stdout
    assert bad.returncode == 1
    failures = [line for line in bad.stdout.splitlines() if line.startswith("FAIL")]
    assert ["deploy/rbac.yaml" in failures[0], "no index matches" in failures[1]] == [True, True]
