"""What spans show of where requests are slow, fail or stop short."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rca.catalog import load_catalog
from rca.detect.naming import Names
from rca.detect.traces import Traces, judge_spans
from rca.kube.graph import Graph
from rca.report.html import render
from rca.state.raw import LogLine, LogStream, Process, Span
from testbed.scene import END, FAULT, PLACES, START, shop
from testbed.traced import CALLS, Fault, requests

SERVICES = st.sampled_from(sorted(PLACES))
quick = settings(max_examples=8, derandomize=True, deadline=None)


def traced(fault=None, **options):
    return requests(START, FAULT, END, fault, **options)


def judged(spans, lines=()):
    traces = Traces(spans, Names(Graph()))
    assert list(traces.joining(lines)) == list(lines)
    return judge_spans(traces, load_catalog(), END)


def origins(spans, lines=()):
    found = (item for item in judged(spans, lines) if item.traces)
    return [(item.signal, item.entity.removeprefix("site/")) for item in found]


def test_spans_give_the_calls_and_each_pods_workload():
    graph = Graph()
    Traces(traced(), Names(graph))
    calls = {(graph.entities[e.source].name, graph.entities[e.target].name) for e in graph.edges}
    assert calls == {(caller, callee) for caller in CALLS for callee in CALLS[caller]}
    assert graph.find("cart-0", "pod").workload == "cart"


@quick
@given(st.integers(0, 10_000))
def test_healthy_traces_are_read_as_healthy(seed):
    items = judged(traced(seed=seed))
    assert {item.standing for item in items} == {"normal"}
    assert {item.entity for item in items if item.signal == "errors_high"} == {
        f"site/{name}" for name in PLACES
    }


@quick
@given(SERVICES, st.floats(0.3, 1), st.integers(0, 10_000))
def test_the_origin_is_found_whatever_the_order_of_spans_and_the_hosts_clocks(name, share, seed):
    rng = random.Random(seed)
    skew = {service: rng.uniform(-2, 2) for service in PLACES}
    faults = {
        "slow_inside": Fault(work={name: 0.5}, share=share),
        "slow_in_transit": Fault(transit={name: 0.5}, share=share),
        "fails_inside": Fault(error={name: "boom"}, share=share),
        "stops_short": Fault(returns_early=(name,), share=share),
    }
    for signal, fault in faults.items():
        spans = traced(fault, seed=seed, skew=skew)
        rng.shuffle(spans)
        assert origins(spans + spans[:50]) == [(signal, name)]


def test_the_figures_are_those_of_the_fault():
    (item,) = (
        i
        for i in judged(traced(Fault(work={"mail": 0.5})))
        if i.signal == "slow_inside" and i.abnormal
    )
    assert item.value == pytest.approx(0.506, abs=0.003)
    assert item.timestamp.timestamp() == pytest.approx(FAULT, abs=3)
    assert "in 70 of 70 traced requests, against 0 of 125 before" in item.summary
    affected, usual = item.traces.affected.bars, item.traces.usual.bars
    assert [(bar.depth, bar.service) for bar in affected if bar.marked] == [(2, "mail")]
    assert affected[0].duration > 0.5 > 0.1 > usual[0].duration


def test_slow_links_that_share_only_a_node_blame_the_node():
    spans = traced(Fault(transit={"mail": 0.5, "stock": 0.5}), nodes=PLACES)
    assert origins(spans) == [("node_latency_origin", "birch")]


def test_spans_that_fail_from_the_start_need_no_before():
    spans = requests(START, START, END, Fault(error={"stock": "no such table"}))
    (item,) = (item for item in judged(spans) if item.traces)
    assert (item.entity, item.facts["error"], item.timestamp) == (
        "site/stock",
        "no such table",
        None,
    )


def test_a_brief_pause_is_no_slowdown():
    assert origins(requests(START, END - 20, END, Fault(work={"tax": 2}), every=1)) == []


def logged(spans, text, ids):
    """What `tax` logs for each request, from `text(span)`."""
    served = [span for span in spans if span.name == "GET /tax"]
    stream = LogStream("site", "tax-0")
    said = ((span, text(span)) for span in served)
    return [LogLine(stream, s.end, words.format(ids(s))) for s, words in said if words]


@pytest.mark.parametrize(
    "ids",
    [lambda span: f"[tax,{span.trace_id},{span.id}]", lambda span: f"trace_id={span.trace_id}"],
    ids=["span", "trace"],
)
def test_an_error_line_marks_the_span_that_it_names(ids):
    spans = traced()
    lines = logged(spans, lambda s: "ERROR {} no rate" if s.start > FAULT else "INFO {} done", ids)
    (item,) = (item for item in judged(spans, lines) if item.traces)
    assert (item.signal, item.entity) == ("fails_inside", "site/tax")
    assert "no rate" in item.facts["error"]


def test_a_usual_line_is_missed_only_while_the_log_goes_on():
    spans = traced()

    def ids(span):
        return f"{span.trace_id} {span.id}"

    ended = logged(spans, lambda span: span.start < FAULT and "INFO {} done", ids)
    assert origins(spans, ended) == []
    last = logged(spans, lambda span: "INFO {} done", ids)[-1]
    assert origins(spans, [*ended, last]) == [("stops_short", "tax")]


def test_a_loop_of_parents_and_a_very_deep_trace_do_no_harm():
    def span(trace, id_, parent):
        return Span(trace, str(id_), str(parent), Process("web"), "step", END, END + 1)

    loop = [span("a", 1, 2), span("a", 2, 1), span("b", 1, 1)]
    assert origins(loop + [span("c", n + 1, n) for n in range(5000)]) == []


def test_the_report_draws_the_path_and_both_traces_with_their_names_as_text(tmp_path):
    scene = shop().traced(work={"mail": 0.4})
    scene.spans = [span._replace(name=f"{span.name}<script>") for span in scene.spans]
    page = render(scene.investigate(tmp_path))
    assert page.count('<path class="route"') == 2
    assert page.count('<figure class="waterfall">') == 2
    assert '<g class="culprit"' in page.partition("<title>site/mail")[0].rpartition("\n")[2]
    assert "<script>" not in page
