"""Putting a snapshot's data into the real servers, and investigating from there."""

from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

import httpx
import orjson

from rca.runs.request import WORKFLOW, Request, options_from
from rca.sources.files.reading import open_source
from rca.state import State
from rca.state.document import Document
from rca.state.raw import Scope
from testbed.prometheus import prometheus
from testbed.temporal import unique
from worker import Workers


class Served(NamedTuple):
    sources: dict  # the `sources` section of the settings
    alert: Document  # the incident, with no evidence and no scenario to make any from


def index_documents(url, index, documents):
    documents = iter(documents)
    with httpx.Client(base_url=url, timeout=300) as client:
        while batch := list(islice(documents, 10_000)):
            body = b"".join(b'{"index":{}}\n%s\n' % orjson.dumps(item) for item in batch)
            reply = client.post(
                f"/{index}/_bulk?filter_path=errors,items.*.error",
                content=body,
                headers={"Content-Type": "application/x-ndjson"},
            )
            assert reply.json() == {"errors": False}, reply.text[:1000]
        client.post(f"/{index}/_refresh")


def fluent_bit(line):
    """The document that Fluent Bit makes of a pod's line, or of a journal's."""
    stream, time = line.stream, datetime.fromtimestamp(line.time, UTC)
    if not stream.pod:
        writer = {"_HOSTNAME": stream.node, "SYSLOG_IDENTIFIER": stream.container}
        return {"@timestamp": time, "MESSAGE": line.text, **writer}
    writer = {
        "namespace_name": stream.namespace,
        "pod_name": stream.pod,
        "container_name": stream.container,
        "host": stream.node,
    }
    return {"@timestamp": time, "log": line.text, "kubernetes": writer}


def matrix(series):
    return (
        {"metric": {"__name__": s.name, **s.labels}, "values": zip(s.times, s.values, strict=True)}
        for s in series
    )


@contextmanager
def serving(folder, document, path, cluster, opensearch):
    """Serve what a snapshot, or with no path a fake incident, holds."""
    stated = {name: getattr(document, name) for name in ("incident", "environment", "target")}
    raw = open_source(path, document).collect(Scope(**stated))
    alert = document.model_copy(deep=True)
    alert.incident.scenario = ""
    sources = {"kubernetes": {"enabled": False}}
    with ExitStack() as stack:
        if raw.objects:
            stack.enter_context(cluster.holding(raw.objects))
            sources["kubernetes"] = {"kubeconfig": cluster.reader()}
        if raw.series:
            url = stack.enter_context(prometheus(folder, series=matrix(raw.series)))
            sources["prometheus"] = {"url": url}
        # A shipper stamps every line; a snapshot need not have kept the stamps.
        then = document.incident.timestamp.timestamp()
        if lines := [line._replace(time=line.time or then) for line in raw.logs]:
            index = unique()
            index_documents(opensearch, index, map(fluent_bit, lines))
            stack.callback(httpx.delete, f"{opensearch}/{index}")
            sources["opensearch"] = {"url": opensearch, "index": index}
        yield Served(sources, alert)


async def investigate_live(temporal, document, sources):
    """The state, and the handle of the run that made it."""
    settings = temporal.settings(sources=sources)
    async with Workers(settings).shared(temporal.client):
        handle = await temporal.client.start_workflow(
            WORKFLOW,
            Request(document=document, options=options_from(settings, live=True)),
            id=unique(),
            task_queue=settings.temporal.task_queue,
            result_type=State,
        )
        return await handle.result(), handle


def conclusion(state):
    """The verdict, its confidence and, if a cause was found, what and where."""
    found = state.rca.verdict, state.confidence.level
    if state.rca.verdict != "identified":
        return found
    best = state.hypotheses[0]
    return *found, best.cause, best.entity.key
