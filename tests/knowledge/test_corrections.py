"""What a person teaches it is shown first, is found again, and never spoils a right answer."""

import io
import json
import tarfile

import pytest
from rich.console import Console

from rca.knowledge.ingest.confirmation import confirmation_path
from rca.knowledge.ingest.indexing import index
from rca.report import html, markdown, postmortem, terminal
from rca.runs.confirmation import record_cause
from rca.runs.store import Store
from rca.sources.fake.demo import demo_document
from rca.state.confirmation import Confirmation
from rca.state.rag import SHIPPED
from testbed.command import ROOT, Command
from tests.diagnosis.test_walk import through_orders
from tests.knowledge.site import LICENCE, Site, incident
from tests.objects.shop import NOW, ago
from tests.report import states

LOST = "ERROR FLX-4412 seat lease revoked by the vendor daemon"
FULL = "ERROR write /data/wal: no space left on device"
TIMEOUT = "ERROR dial tcp 10.0.0.9:5432: i/o timeout"
TRUTH, FIX = "It was not the rollout. The standby took the seat", "Stop the standby."
CRASH = {"type": "event", "name": "BackOff", "raw": "Back-off restarting failed container app"}


def screen(state):
    terminal.show(state, console := Console(file=io.StringIO(), width=120))
    return " ".join(console.file.getvalue().split())


FORMATS = [screen, markdown.render, postmortem.render, html.render]


def confirm(site, state, cause="", fix=""):
    site.settings.data_dir.mkdir(exist_ok=True)
    index(site.settings, [record_cause(site.settings, state, cause, fix)[1]])


def cited(state):
    passages = (*state.rag.initial_results, *state.rag.targeted_results)
    return {p.title for p in passages if p.id in state.rca.documents and p.source != SHIPPED}


def crash(line, pod="billing-0", **more):
    return incident(line, pod=pod, events=[CRASH | {"entity": pod}], **more)


@pytest.mark.parametrize("render", FORMATS)
def test_a_correction_comes_first_and_withdraws_the_advice_and_the_blame(render):
    state = states.after_a_change()
    state.confirmed = Confirmation(cause=TRUTH, fix=FIX)
    shown = render(state)
    assert shown.index(TRUTH) < shown.lower().index("had said")
    assert FIX in shown
    assert "led to the fault" not in shown
    assert not [action for action in state.actions if action.action in shown]


@pytest.mark.parametrize("render", FORMATS)
def test_agreeing_with_a_result_keeps_its_advice(render):
    state = states.identified()
    state.confirmed = Confirmation(cause=states.CAUSE)
    shown = render(state)
    assert "confirmed" in shown.lower()
    assert "had said" not in shown.lower()
    assert any(action.action in shown for action in state.actions)


def test_every_stored_revision_follows_the_record_as_it_is_edited(site):
    state, store = states.identified(), Store(site.settings.data_dir)
    store.save(state)
    confirm(site, state, TRUTH, FIX)
    assert store.load(state.incident.id).confirmed == Confirmation(cause=TRUTH, fix=FIX)

    path = confirmation_path(site.settings.data_dir, state.incident.id)
    edited = path.read_text().replace(TRUTH, "케이블 불량") + "\n## Notes\n\nAsk Kim.\n"
    path.write_bytes(edited.replace("\n", "\r\n").encode("cp949"))
    assert store.outlines()[0].confirmed == Confirmation(cause="케이블 불량", fix=FIX)
    path.unlink()
    assert store.load(state.incident.id).confirmed is None


def test_a_repeat_is_known_by_its_error_and_its_workload(site):
    confirm(site, site.investigate(crash(LOST, "billing-7d9f8b6c5d-x2x4z")), TRUTH, FIX)

    again = site.investigate(crash(LOST, "billing-5bf9bd9b49-296l9", id="2"))
    assert TRUTH in again.rca.root_cause
    assert "seat lease revoked" in again.rca.root_cause
    assert again.confidence.level == "MEDIUM"
    assert FIX in [action.action for action in again.actions]

    another_error = crash("ERROR ledger checksum differs", "billing-5bf9bd9b49-296l9", id="3")
    for other in (another_error, crash(LOST, "payroll-0", id="4")):
        state = site.investigate(other)
        assert "standby" not in markdown.render(state)


@pytest.mark.parametrize("line", [FULL, TIMEOUT], ids=["says why", "has many causes"])
def test_a_correction_that_cannot_decide_is_recalled_and_is_no_support_for_the_rules(site, line):
    before = site.investigate(incident(line))
    confirm(site, before, TRUTH, FIX)
    again = site.investigate(incident(line, id="2"))
    assert (again.rca.root_cause, cited(again)) == (before.rca.root_cause, set())
    assert f"Seen before Incident INC-1. Confirmed cause: {TRUTH}" in screen(again)
    for render in FORMATS:
        assert FIX in render(again)


def saved(shop, folder, id_):
    """The shop as a snapshot, with a question about `web`."""
    about = {"namespace": "shop", "service": "web"}
    files = {
        "incident.json": json.dumps({"incident": {"id": id_, "timestamp": ago(0)}, "target": about})
    }
    for plural, places in shop.objects.items():
        for namespace, items in places.items():
            files[f"./{namespace}/{plural}.json"] = json.dumps({"items": items})
    for line in sorted(shop.logs, key=lambda line: line.time):
        name = f"{line.stream.namespace}/{line.stream.pod}/logs.txt"
        files[name] = f"{files.get(name, '')}{ago(NOW.timestamp() - line.time)} {line.text}\n"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_a_repeat_does_not_blame_the_rollout_that_a_person_cleared(site, tmp_path):
    shop = through_orders(LOST)
    shop.roll_out("orders")
    shop.set_env("orders", SEAT_POOL="b")
    before = site.investigate(saved(shop, tmp_path / "first", "INC-1"))
    assert "SEAT_POOL" in before.rca.root_cause
    confirm(site, before, TRUTH, FIX)

    again = site.investigate(saved(shop, tmp_path / "second", "INC-2"))
    assert TRUTH in again.rca.root_cause
    assert "led_to" not in [change.role for change in again.changes]
    assert not [action for action in again.actions if "SEAT_POOL" in action.action]


@pytest.mark.parametrize("line", [FULL, LOST])
def test_agreement_is_cited_for_the_same_finding_with_its_fix(site, line):
    before = site.investigate(incident(line))
    confirm(site, before, fix=FIX)
    again = site.investigate(incident(line, id="2"))
    assert (again.rca.root_cause, cited(again)) == (before.rca.root_cause, {"Incident INC-1"})
    assert FIX in [action.action for action in again.actions]


def test_a_record_with_no_entities_is_known_by_the_line_that_it_quotes(site):
    record = (
        "---\ntitle: Incident OLD\ndocument_type: incident\ncause: ''\n"
        "signals: [container_crashing, text-10396d01c5]\n---\n\n## Symptoms\n\n"
        f"- A container keeps exiting\n- finance/billing-3: `{LOST}`\n\n## Root cause\n\n{TRUTH}\n"
    )
    site.index({"old.md": record})
    assert TRUTH in site.investigate(crash(LOST)).rca.root_cause
    assert TRUTH not in site.investigate(crash("ERROR ledger checksum differs")).rca.root_cause


def test_a_runbook_that_quotes_only_an_errors_code_is_found(site):
    site.index(
        {"a.md": LICENCE.replace("FLX-4412 seat lease revoked by the vendor daemon", "E4412")}
    )
    state = site.investigate(incident('level=error msg="checkout denied" code=E4412'))
    assert "only licence seat" in state.rca.root_cause


@pytest.mark.parametrize(
    ("name", "opening", "is_cited"),
    [
        ("a.md", "알람: BillingBacklogHigh", True),
        ("a.md", "## Alerts\n\n- `BillingBacklogHigh`", True),
        ("BillingBacklogHigh.md", "Billing is late.", True),
        ("a.md", "See also the alert [BillingBacklogHigh](other.md).", False),
        ("a.md", "Alert: BillingBacklogHighForDays", False),
    ],
)
def test_the_runbook_of_the_alert_is_cited_and_proves_nothing(site, name, opening, is_cited):
    site.index(
        {name: f"# 청구 지연\n\n{opening}\n\n## 원인\n\n월말이다.\n\n## 조치\n\n큐를 비운다.\n"}
    )
    document = incident(FULL)
    document.incident.alert_name = "BillingBacklogHigh"
    state = site.investigate(document)
    assert cited(state) == ({"청구 지연"} if is_cited else set())
    assert ("Runbook 청구 지연" in screen(state)) == is_cited
    assert {h.author for h in state.hypotheses} == {"catalog"}
    assert "큐를 비운다." not in [action.action for action in state.actions]


def answer(state):
    return state.rca.verdict, state.rca.root_cause, state.confidence.level


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["slow_drive", "network_partition"])
def test_a_wrong_lesson_leaves_a_measured_cause_standing(site, scenario):
    before = site.investigate(demo_document(scenario))
    confirm(site, before, "Gremlins did it")
    assert answer(site.investigate(demo_document(scenario))) == answer(before)


@pytest.mark.slow
def test_teaching_changes_no_answer_in_the_trials(shared, real_runbooks, site, tmp_path_factory):
    trials = tmp_path_factory.mktemp("trials") / "trials"
    with tarfile.open(shared / "data/trials.tar.xz") as archive:
        wanted = [member for member in archive if "500-workloads" not in member.name]
        archive.extractall(trials.parent, wanted, filter="data")
    lessons = [trials / "extra" / name for name in ("one-runbook", "runbooks", "confirmed")]
    index(site.settings, [*lessons, real_runbooks])
    untaught = Site(tmp_path_factory.mktemp("untaught"))
    taught = {case.name: site.investigate(case) for case in sorted(trials.glob("t??"))}
    for name, state in taught.items():
        assert answer(state) == answer(untaught.investigate(trials / name)), name
    assert "액세스 키가 만료되어 삭제됨" in screen(taught["t10"])
    assert "PostgreSQL 볼륨이 가득 참" in cited(taught["t09"])


@pytest.mark.slow
def test_a_correction_outlasts_more_evidence_and_another_run(tmp_path):
    example, id_ = ROOT / "examples/incident.yaml", "INC-20260928-002"
    (tmp_path / "dmesg.txt").write_bytes("디스크 점검: I/O error, dev sdb".encode("cp949"))
    with Command(tmp_path, RCA_KNOWLEDGE__EMBEDDING__MODEL="none") as rca:
        first = json.loads(rca("investigate", example, "--json").stdout)
        assert rca("confirm", id_, "--cause", TRUTH).returncode == 0
        revised = rca("add-evidence", id_, tmp_path / "dmesg.txt", "--entity", "node-3")
        for done in (revised, rca("show"), rca("list"), rca("investigate", example)):
            assert TRUTH in done.stdout, done.stderr

        runs = [json.loads(line) for line in rca("list", "--json").stdout.splitlines()]
        assert [run["confirmed"]["cause"] for run in runs] == [TRUTH] * 3
        revision = json.loads(rca("show", runs[1]["workflow"]["run_id"], "--json").stdout)
    assert any("디스크 점검" in item["raw"] for item in revision["logs"])
    assert {i["id"] for i in first["metrics"]} <= {i["id"] for i in revision["metrics"]}
