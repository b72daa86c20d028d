"""--about, --at, --together and --text."""

from datetime import UTC, datetime, timedelta

import pytest

from rca.cli.paths import Paths
from rca.errors import InputError
from rca.sources.files.formats.words import to_document
from rca.sources.files.normalize import normalize
from rca.sources.files.question import target_of
from rca.sources.files.reading import open_source
from rca.state import Target
from rca.state.raw import Scope
from testbed.direct import investigate

NOW = datetime(2026, 9, 28, 10, 20, tzinfo=UTC)
BEAT = {"type": "Ready", "lastHeartbeatTime": NOW.isoformat()}
NODES = {
    "kind": "NodeList",
    "items": [{"metadata": {"name": "n1"}, "status": {"conditions": [BEAT]}}],
}
INCIDENT = {"incident": {"description": "pod a/b-0 is down", "labels": {"node": "n9"}}}


def asked(*paths, about=None, at=None, text=None):
    with Paths("Asia/Seoul", about, at, text) as given:
        (held,) = given.inputs(list(map(str, paths)))
    return held


def target(document):
    return normalize(document.incident, document.environment, document.target)[2]


@pytest.mark.parametrize(
    ("about", "expected"),
    [
        ("shop", Target(namespace="shop")),
        ("shop/api", Target(namespace="shop", service="api")),
        ("shop/deploy/api", Target(namespace="shop", service="api")),
        ("shop/pod/api-0", Target(namespace="shop", pod="api-0")),
        ("node/n1.example", Target(node="n1.example")),
    ],
)
def test_about_replaces_all_of_the_target(folder, about, expected):
    dump = folder({"nodes.json": NODES, "incident.json": INCIDENT})
    assert target(asked(dump, about=about).document) == expected


@pytest.mark.parametrize("about", ["", "/api", "a/b/c/d", "shop api"])
def test_a_malformed_place_is_refused(about):
    with pytest.raises(InputError, match="write NAMESPACE"):
        target_of(about)


@pytest.mark.parametrize(
    "at", ["19:05", "15m ago", "2026-09-28 19:05", "2026-09-28T10:05:00Z", "1790589900"]
)
def test_at_counts_from_the_capture(folder, at):
    held = asked(folder({"nodes.json": NODES}), at=at)
    assert held.document.incident.timestamp == NOW - timedelta(minutes=15)


def test_each_question_has_a_result_of_its_own(folder):
    dump = folder({"nodes.json": NODES})
    assert len({asked(dump, about=about).document.incident.id for about in ("a", "b", None)}) == 3


def test_several_paths_are_one_incident(folder):
    files = {"n.json": NODES, "i.yaml": "incident: {id: INC-1}", "k": "[  1.000000] eth0: down"}
    loose = folder(files)
    for held in (asked(loose), asked(*(loose / name for name in files))):
        raw = open_source(held.path, held.document).collect(Scope(incident=held.document.incident))
        assert held.document.incident.id == "INC-1"
        assert [(line.stream.node, line.text) for line in raw.logs] == [("n1", "eth0: down")]


def test_words_put_a_question_to_a_capture(folder):
    held = asked(
        folder({"nodes.json": NODES}), text="10분 전부터 storage 네임스페이스 업로드가 실패해요"
    )
    assert target(held.document) == Target(namespace="storage")
    assert held.document.incident.timestamp == NOW - timedelta(minutes=10)


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("1시간 30분 전부터 느려요", 90),
        ("한 시간째 안 됩니다", 60),
        ("오후 7시 5분부터 실패", 15),
        ("failing since 19:10", 10),
        ("it began 2 hours ago", 120),
        ("errors for the last 5 min", 5),
        ("안전하게 전환했어요", None),
    ],
)
def test_when_it_began(text, minutes):
    began = to_document(text, "text", NOW, "Asia/Seoul").incident.timestamp
    assert began == (minutes and NOW - timedelta(minutes=minutes))


def test_quoted_lines_are_evidence_and_prose_is_not():
    chat = """Dana Kim  7:02 PM
we are seeing errors, everything failed
the checkout logs show: dial tcp 10.0.0.7:5432: connect: connection refused
```
$ kubectl logs checkout-0
2026-09-28T10:15:00Z ERROR login failed, password=hunter2hunter2
```
Lee  7:04 PM
Sep 28 19:16:00 n1 kernel: nvme0: I/O timeout
"""
    document = to_document(chat, "chat", NOW, "Asia/Seoul")
    assert [(item.entity, item.raw[:14], item.timestamp) for item in document.logs] == [
        ("checkout", "dial tcp 10.0.", None),
        ("checkout", "2026-09-28T10:", NOW - timedelta(minutes=5)),
        ("n1", "nvme0: I/O tim", NOW - timedelta(minutes=4)),
    ]
    assert "hunter2" not in document.model_dump_json()


def test_of_several_logs_the_one_named_after_the_target_is_its_own(folder):
    logs = folder({"api.log": "INFO up\n", "db.log": "INFO up\n"})
    held = asked(logs, about="shop/api")
    scope = Scope(incident=held.document.incident, target=held.document.target)
    lines = open_source(held.path, held.document).collect(scope).logs
    assert [line.stream.pod for line in lines] == ["api", "db"]


@pytest.mark.parametrize(
    ("about", "verdict"),
    [
        ("shop/api", "no_fault_found"),
        ("shop", "no_fault_found"),
        ("db/pg", "identified"),
        ("shop/apy", "inconclusive"),
        ("jobs/restarted", "inconclusive"),
    ],
)
def test_with_logs_alone_a_workload_is_known_by_its_pods_names(folder, about, verdict):
    def log(text):
        return "".join(f"2026-09-28T10:19:{n}0Z {text}\n" for n in range(6))

    files = {
        "shop/api-5f4f6f5ddd-hsgqz/logs.txt": log("INFO order placed"),
        "db/pg-0/logs.txt": log("ERROR could not extend file: No space left on device"),
        "jobs/restarted-0/logs.previous.txt": log("INFO working"),
    }
    assert investigate(asked(folder(files), about=about)).rca.verdict == verdict


def test_with_logs_alone_a_relayed_error_is_still_the_servers(folder):
    def log(text):
        return "".join(f"2026-09-28T10:19:{n}0Z ERROR {text}\n" for n in range(6))

    full = 'could not extend file "base/1/2": No space left on device'
    files = {"api.log": log(f"create order: pq: {full}"), "postgres.log": log(full)}
    state = investigate(asked(folder(files), about="shop/api"))
    causes = [h.entity.name for h in state.hypotheses if h.id in state.rca.hypothesis_ids]
    assert causes == ["postgres"]
