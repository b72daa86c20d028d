"""Incidents for the model's tests, and a model that gets one of them right."""

import json
from pathlib import Path

from rca.settings import Settings
from rca.settings.llm import LlmSettings
from rca.sources.files.reading import parse_documents
from testbed.chat import by_topic, proposal, quoted
from testbed.direct import investigate_async

EXAMPLES = Path(__file__).parents[2] / "examples"
CAUSE = "The seat licence on keysrv-1 has lapsed, so it turns every checkout away."


def log(id_, minute, entity, raw):
    return {"id": id_, "timestamp": f"2026-05-04T10:{minute}:00Z", "entity": entity, "raw": raw}


def document(logs=(), metrics=(), target=None, events=(), **incident):
    body = {
        "incident": {"id": "INC-1", "timestamp": "2026-05-04T10:30:00Z", **incident},
        "target": {"node": "render-2"} if target is None else target,
        "events": list(events),
        "logs": list(logs),
        "metrics": list(metrics),
    }
    return parse_documents(json.dumps(body).encode(), "test.json", "UTC")[0]


def unfamiliar(*more):
    """No failure mode knows a licence server."""
    return document(
        [
            log("EV-1", 20, "keysrv-1", "seat licence term ended 2026-05-04"),
            log("EV-2", 21, "keysrv-1", "ERROR checkout denied: no valid seat for 10.8.0.12"),
            log("EV-3", 22, "render-2", "ERROR job aborted: checkout denied by keysrv-1"),
            log("EV-4", 10, "mailer-3", "queue flushed"),
            *more,
        ]
    )


def full_drive(*more):
    line = "Error: drive:/data/nvme02, srcVolume: .minio.sys/tmp - error drive path full"
    return document([log("EV-1", 26, "dn-02", line), *more], target={"service": "minio"})


QUOTES = {"EV-1": "seat licence term ended", "EV-2": "no valid seat"}


def proposing(*proposals, **replies):
    return by_topic(hypotheses={"hypotheses": list(proposals)}, **replies)


def capable(**replies):
    cause = proposal("keysrv-1", CAUSE, QUOTES, explains=["EV-3"])
    step = {"id": "EV-3", "quote": "job aborted", "layer": "service"}
    action = {"type": "verification", "text": "List the seats.", "command": "cat /etc/seats"}
    usual = {
        "symptoms": {"symptoms": quoted({"EV-1": "term ended"}), "searches": ["checkout denied"]},
        "hypotheses": {"hypotheses": [cause]},
        "chain": {"steps": [step]},
        "report": {"actions": [action]},
    }
    return by_topic(**usual | replies)


def llm(chat, **more):
    return LlmSettings(model="small", base_url=chat.url, **more)


async def run(chat, source, answer=None, **settings):
    chat.answer = answer or chat.answer
    return await investigate_async(source, Settings(llm=llm(chat, **settings), timezone="UTC"))


def verdict(state):
    causes = [(h.cause, h.entity) for h in state.hypotheses if h.id in state.rca.hypothesis_ids]
    named = state.rca.root_cause if causes else ""
    return state.rca.verdict, causes, named, state.confidence.level


def dropped(state):
    return {use.node[:2]: use.dropped_claims for use in state.llm.nodes if use.dropped_claims}
