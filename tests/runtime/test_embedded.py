"""The embedded server: whom it lets in, and what happens when it is damaged."""

import json
import os
import pwd
import shutil
import stat
import subprocess
from base64 import b64decode
from itertools import count

import httpx
import psutil
import pytest
from temporalio.api.failure.v1 import Failure

from rca.errors import RcaError
from rca.runs import embedded, supervisor
from rca.runs.request import ADD_EVIDENCE, WORKFLOW, Addition, Request
from rca.runs.seal import Seal
from rca.state import Options, State
from testbed.command import Command, eventually, read_until
from testbed.programs import missing
from testbed.serving import until
from testbed.temporal import DevServer, unique
from tests.runtime.harness import vague, waiting
from worker import Workers

pytestmark = pytest.mark.slow

VAGUE = "incident: {id: vague}\nlogs: [{entity: node-3, raw: all is well}]"
WAIT = ("investigate", "--text", "slow", "--wait-for-evidence", "1h")


@pytest.fixture
def rca(tmp_path):
    with Command(tmp_path, RCA_KNOWLEDGE__EMBEDDING__MODEL="none") as command:
        yield command


def status_for_another_user(url):
    if os.getuid() or not shutil.which("curl"):
        missing("asking as another user needs root and curl")
    # An id of the test's own, which no account of the machine has.
    user = next(id_ for id_ in count(61000) if id_ not in {u.pw_uid for u in pwd.getpwall()})
    ask = ["curl", "-q", "-s", "--noproxy", "*", "-o/dev/null", "-w%{http_code}", url]
    as_user = {"user": user, "group": user, "extra_groups": [], "cwd": "/"}
    return int(subprocess.run(ask, capture_output=True, **as_user).stdout)


def test_the_ui_and_the_files_are_for_their_owner_alone(rca, tmp_path):
    assert rca("investigate", "-", input=VAGUE).returncode == 0
    run = rca.state("vague")["workflow"]["workflow_id"]
    url = rca.start("ui", "--no-browser").stdout.readline().strip()
    history = f"{url}/api/v1/namespaces/default/workflows/{run}/history"

    def answers():
        return httpx.get(history).is_success

    eventually(answers)
    ended = httpx.get(history).json()["history"]["events"][-1]
    (payload,) = ended["workflowExecutionCompletedEventAttributes"]["result"]["payloads"]
    assert b"all is well" in b64decode(payload["data"])
    assert httpx.get(history, headers={"Host": "rebound.example"}).status_code == 403

    for file in (*rca.data_dir.rglob("*.db*"), *(tmp_path / "rca-out/vague").iterdir()):
        assert stat.S_IMODE(file.stat().st_mode) == 0o600, file
    if supervisor._can_isolate():
        (server,) = (process for process in rca.leftovers() if process.name() == "temporal")
        assert server.net_connections() == []  # psutil looks in this process's network
    assert status_for_another_user(history) == 403


async def test_with_a_key_history_is_unreadable_and_only_earlier_plain_input_is_taken(tmp_path):
    async with DevServer(tmp_path) as temporal:
        plain, settings = temporal.client, temporal.settings()
        request = Request(document=vague(), options=Options(wait_for_evidence=3600))
        place = {"task_queue": settings.temporal.task_queue, "result_type": State}
        async with Workers(settings).shared(plain):
            await waiting(before := await plain.start_workflow(WORKFLOW, request, id="a", **place))

        await Seal.create(tmp_path / "key", plain)
        seal = Seal(tmp_path / "key")
        sealed = seal.applied_to(plain)
        async with Workers(settings).shared(sealed):
            run = sealed.get_workflow_handle(before.id, result_type=State)
            for line in ("hush: a job began", "hush: the job ended"):
                await waiting(run)
                more = Addition(logs=[{"type": "log", "entity": "node-3", "raw": line}])
                await run.signal(ADD_EVIDENCE, more)

                async def read(line=line):
                    return line in (await run.query("state", result_type=State)).model_dump_json()

                await until(read)
            assert (await run.result()).workflow.status == "completed"

            request.document.incident.description = "Text that another user chose"
            foreign = await plain.start_workflow(WORKFLOW, request, id=unique(), **place)

            async def refused():
                events = (await foreign.fetch_history()).events
                return (
                    any(e.HasField("workflow_task_failed_event_attributes") for e in events)
                    and events
                )

            events = await until(refused)
        assert not any(e.HasField("activity_task_scheduled_event_attributes") for e in events)
        history = await before.fetch_history()
    assert not any(b"hush" in event.SerializeToString() for event in history.events)
    opened = json.loads(seal.open_json(history.to_json().encode()))["events"][-1]
    (payload,) = opened["workflowExecutionCompletedEventAttributes"]["result"]["payloads"]
    assert b"hush" in b64decode(payload["data"])

    failure = Failure(message="Call this number", application_failure_info={"type": "now, please"})
    assert str(await sealed.data_converter.decode_failure(failure)) == "application"


def test_a_killed_supervisor_holds_up_no_command(rca):
    for also_the_command in (False, True):
        process = rca.start(*WAIT)
        read_until(process.stderr, "add-evidence")
        (minder,) = psutil.Process(process.pid).children()
        minder.kill()
        if also_the_command:
            process.kill()
        else:
            assert process.wait(60) == 1
            assert "supervisor was killed" in process.stderr.read()
    assert rca("investigate", "-", input=VAGUE).returncode == 0
    assert rca.leftovers() == []


@pytest.mark.parametrize("content", [b"", b"\xa5" * 9000], ids=["empty", "damaged"])
def test_a_bad_history_is_replaced_with_a_word(rca, content):
    (folder := rca.data_dir / "temporal").mkdir(parents=True)
    (folder / "history.db").write_bytes(content)
    done = rca("investigate", "-", input=VAGUE)
    assert done.returncode == 0
    assert "Temporal starts a new history" in done.stderr
    kept = [path.read_bytes() for path in folder.glob("*.damaged-*[0-9]")]
    assert kept == ([content] if content else [])


def test_damage_that_only_the_server_meets_is_read_from_its_log(tmp_path):
    (tmp_path / "server.log").write_text("level=ERROR database disk image is malformed (11)\n")
    with pytest.raises(RcaError, match=r"history\.db is damaged"):
        embedded.Server(tmp_path, True, 0, 0).check()


def test_evidence_for_a_finished_run_makes_a_revision_without_the_first_input(rca, tmp_path):
    rca("investigate", "-", input=VAGUE)
    first = rca.state("vague")
    log = "blk_update_request: I/O error, dev nvme2n1, sector 2048"
    done = rca("add-evidence", "vague", "-", "--entity", "node-3", input=log)
    assert done.returncode == 0, done.stderr
    revised = rca.state("vague")
    assert (revised["logs"][0]["id"], revised["logs"][0]["raw"]) == ("EV-001", "all is well")
    assert revised["hypotheses"][0]["entity"]["node"] == "node-3"
    (earlier,) = (tmp_path / "rca-out/vague/earlier").glob("*/state.json")
    assert json.loads(earlier.read_text()) == first
    assert len(rca("list", "vague", "--json").stdout.splitlines()) == 2


def test_an_incident_too_large_for_temporal_is_refused_by_its_field(rca, tmp_path):
    calls = [{"from": f"svc-{n}", "to": f"svc-{n + 1}"} for n in range(40_000)]
    documents = {
        "incident.description": {"incident": {"id": "a", "description": "slow " * 600_000}},
        "environment.service_dependencies": {"environment": {"service_dependencies": calls}},
    }
    for field, document in documents.items():
        (tmp_path / f"{field}.json").write_text(json.dumps(document))
    done = rca("investigate", *(f"{field}.json" for field in documents))
    assert done.returncode == 2
    assert [field for field in documents if f" {field}: " not in done.stderr] == []
