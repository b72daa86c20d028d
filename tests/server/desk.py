"""The server's bookkeeping with no Temporal and no HTTP, on a clock that a test can move."""

import json
import time
from contextlib import contextmanager

from rca.runs.alert_contract import Result
from rca.server import channels
from rca.server.database import open_database
from rca.server.ledger import Ledger
from rca.server.listing import Listing
from rca.server.metrics import Metrics
from rca.server.outbox import Outbox
from rca.server.results import Results
from rca.settings import Settings
from rca.sources.files.alerts import parse_alerts
from rca.state import State
from rca.state.document import Document
from testbed.alerts import webhook


def result(run="1", text="It broke.", status="completed", cause="", **more):
    hypothesis = {
        "id": "HYP-001",
        "cause": cause,
        "description": text,
        "layer": "storage",
        "entity": {"kind": "pod", "name": "db-0"},
    }
    found = {"verdict": "identified", "hypothesis_ids": ["HYP-001"]} if cause else {}
    return State.model_validate(
        {
            "incident": {"id": "one", "alert_name": text},
            "hypotheses": [hypothesis],
            "rca": {"root_cause": text, **found},
            "impact": {"user_impact": text},
            "actions": [{"priority": "P1", "type": "mitigation", "action": text, "command": text}],
            "workflow": {"run_id": run, "status": status},
            **more,
        }
    )


class Desk:
    def __init__(self, db, settings):
        self.db, self.settings, self.metrics = db, settings, Metrics()
        self.ledger = Ledger(db, settings.server.window)
        self.outbox = Outbox(db, channels.configured(settings.server), settings.server.window)
        self.results = Results(settings, db, self.ledger, self.outbox, self.metrics)
        self.listing = Listing(db, settings)

    def post(self, id_, target=(), **incident):
        document = Document(incident={"id": id_, **incident}, target=dict(target))
        ref = self.ledger.route_posted(document, live=False)
        self.ledger.taken(ref)
        return ref

    def fire(self, *alerts):
        (ref,) = self.ledger.route(parse_alerts(json.dumps(webhook(*alerts)).encode())).pending
        self.ledger.taken(ref, self.ledger.offered(ref))
        return ref

    async def finish(self, ref, run="1", **found):
        state = result(f"{ref.id}/{run}", **found)
        state.incident.id, state.workflow.workflow_id = ref.id, f"{ref.workflow_id}-run{run}"
        keys = self.db.execute("SELECT key FROM alerts WHERE investigation = ?", (ref.id,))
        await self.results.keep(
            Result(**ref._asdict(), state=state, alert_keys=[k for (k,) in keys])
        )

    def courier(self, channel):
        return channels.Courier(channel, self.settings, self.outbox, self.metrics)


@contextmanager
def desk(data_dir, **server):
    with open_database(data_dir) as db:
        yield Desk(db, Settings(data_dir=data_dir, server=server))


class Clock:
    def __init__(self, monkeypatch):
        self._ahead, real = 0, time.time
        monkeypatch.setattr(time, "time", lambda: real() + self._ahead)

    def skip(self, seconds):
        self._ahead += seconds
