"""Traced requests through a small application, which a test makes go wrong in one way."""

import random
from dataclasses import dataclass, field

from rca.state.raw import Process, Span

CALLS = {"web": ("cart", "stock", "tax"), "cart": ("mail",)}


@dataclass
class Fault:
    """What changes from the onset on, by service."""

    work: dict[str, float] = field(default_factory=dict)  # seconds added inside it
    transit: dict[str, float] = field(default_factory=dict)  # seconds added to calls to or from it
    error: dict[str, str] = field(default_factory=dict)  # its span fails, and so do its callers'
    returns_early: tuple[str, ...] = ()  # it makes no query and no call
    share: float = 1  # of the requests


def requests(start, onset, end, fault=None, every=3, seed=0, nodes=None, skew=None):
    """The spans of one request every few seconds. `skew` puts a service's clock ahead."""
    rng, spans = random.Random(seed), []

    def record(trace, id_, parent, service, name, begin, finish, kind, error=""):
        node, ahead = (nodes or {}).get(service, ""), (skew or {}).get(service, 0)
        process = Process(service, "site", f"{service}-0", node)
        spans.append(
            Span(trace, id_, parent, process, name, begin + ahead, finish + ahead, kind, error)
        )

    def new_id(bits=64):
        return f"{rng.getrandbits(bits):0{bits // 4}x}"

    def about(seconds):
        return seconds * rng.lognormvariate(0, 0.4)

    def serve(trace, parent, service, begin, wrong):
        id_, error = new_id(), wrong.error.get(service, "")
        at = begin + about(0.004) + wrong.work.get(service, 0)
        if service not in wrong.returns_early:
            record(trace, new_id(), id_, service, "SELECT", at, at := at + about(0.002), "client")
            for callee in CALLS.get(service, ()):
                call, sent = new_id(), at
                lost = wrong.transit.get(service, 0) + wrong.transit.get(callee, 0)
                at, failed = serve(trace, call, callee, at + about(0.001) + lost, wrong)
                at += about(0.001)
                record(trace, call, id_, service, "GET", sent, at, "client", failed and "HTTP 500")
                if failed:
                    error = "HTTP 500"
                    break
        record(trace, id_, parent, service, f"GET /{service}", begin, at, "server", error)
        return at, error

    for place in range(int((end - start) / every)):
        time = start + place * every
        struck = fault and time >= onset and rng.random() < fault.share
        serve(new_id(128), "", "web", time, fault if struck else Fault())
    return spans
