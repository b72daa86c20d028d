"""Request metrics as Prometheus holds them, under any name."""

import random
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rca.catalog import load_catalog
from rca.catalog.metric_names import snake_case
from rca.detect.metrics import judge_series, locate_origins
from rca.detect.naming import Names
from rca.kube.graph import Graph
from rca.state import Edge
from rca.state.raw import Series

START, STEP, SAMPLES, ONSET = 1_800_000_000, 15, 40, 25


def gauge(name, values, service="api", step=STEP, first=0, **labels):
    times = [START + step * (first + i) for i in range(len(values))]
    return Series(name, {"namespace": "site", "service": service, **labels}, times, list(values))


def counter(name, rates, **labels):
    return gauge(name, list(accumulate(rate * STEP for rate in rates)), **labels)


def stepped(before, after):
    return [before] * ONSET + [after] * (SAMPLES - ONSET)


def judged(*series, calls=()):
    names, catalog = Names(Graph()), load_catalog()
    for call in calls:
        caller, callee = (names.named(name, "workload", "site").key for name in call)
        names.graph.link(Edge(caller, "calls", callee))
    items = judge_series(list(series), names, catalog, max(one.times[-1] for one in series))
    return items + locate_origins(items, names.graph, catalog)


def only(signal, items):
    (item,) = (item for item in items if item.signal == signal)
    return item


def abnormal(items):
    return {(item.signal, item.entity.removeprefix("site/")) for item in items if item.abnormal}


def answers(failing, total=10, name="http_requests_total", label="code", good="200", bad="500"):
    return (
        counter(name, [total - rate for rate in failing], **{label: good}),
        counter(name, failing, **{label: bad}),
    )


@pytest.mark.parametrize(
    ("name", "label", "good", "bad"),
    [
        ("http_requests_total", "code", "404", "503"),
        ("http_server_requests_seconds_count", "status", "200", "500"),
        ("grpc_server_handled_total", "grpc_code", "NotFound", "Unavailable"),
        ("traces_span_metrics_calls_total", "status_code", "STATUS_CODE_OK", "STATUS_CODE_ERROR"),
        ("OrdersPlacedTotal", "Result", "ok", "failure"),
    ],
)
def test_a_status_label_gives_the_failing_share(name, label, good, bad):
    item = only("errors_high", judged(*answers(stepped(0, 3), 10, name, label, good, bad)))
    assert (item.standing, item.value, item.unit) == ("abnormal", 0.3, "ratio")
    assert item.timestamp.timestamp() == START + ONSET * STEP


@pytest.mark.parametrize(
    ("label", "good", "bad"), [("code", "200", "401"), ("grpc_code", "OK", "PermissionDenied")]
)
@pytest.mark.parametrize(("before", "after"), [(0, 3), (0.5, 4), (4, 10)])
def test_a_surge_of_client_errors_is_failing_requests(label, good, bad, before, after):
    series = answers(stepped(before, after), label=label, good=good, bad=bad)
    item = only("errors_high", judged(*series))
    assert (item.standing, item.value) == ("abnormal", after / 10)
    assert "client errors" in item.summary


@pytest.mark.parametrize("rejected", [[6] * SAMPLES, stepped(0, 0.5), stepped(2, 4)])
def test_a_steady_or_small_share_of_client_errors_is_healthy(rejected):
    assert only("errors_high", judged(*answers(rejected, bad="404"))).standing == "normal"


def test_an_outage_older_than_the_data_is_abnormal_and_has_no_onset():
    item = only("errors_high", judged(counter("http_requests_total", [10] * SAMPLES, code="500")))
    assert (item.standing, item.value, item.timestamp) == ("abnormal", 1, None)
    assert ("success_low", "api") in abnormal(judged(gauge("availability", [0.4] * SAMPLES)))


@pytest.mark.parametrize("failing", [[0] * SAMPLES, [0.3] * SAMPLES, [0] * 38 + [0.2, 0]])
def test_no_failures_the_usual_few_and_a_blip_are_healthy(failing):
    assert only("errors_high", judged(*answers(failing))).standing == "normal"


def test_a_service_with_no_requests_is_not_called_healthy():
    assert "errors_high" not in {item.signal for item in judged(*answers([0] * SAMPLES, total=0))}


def test_failures_that_ended_keep_their_start_and_end():
    item = only("errors_high", judged(*answers([0] * 15 + [5] * 10 + [0] * 15)))
    assert (item.standing, item.series.ended) == ("stale", True)
    assert [(at.timestamp() - START) / STEP for at in (item.timestamp, item.last_seen)] == [15, 24]


def test_a_replaced_pod_and_its_young_counters_are_no_fault():
    rates = {"http_requests_total": 10, "took_seconds_count": 10, "took_seconds_sum": 0.4}
    old = [counter(name, [rate] * 34, pod="api-a", code="200") for name, rate in rates.items()]
    new = [counter(n, [rate] * 6, first=34, pod="api-b", code="200") for n, rate in rates.items()]
    items = judged(*old, *new)
    assert not abnormal(items)
    assert {"errors_high", "latency_high"} <= {item.signal for item in items}


def test_a_histogram_gives_its_mean_or_with_no_sum_a_percentile():
    count = counter("checkout_seconds_count", [10] * SAMPLES)
    mean = only("latency_high", judged(count, counter("checkout_seconds_sum", stepped(0.5, 9))))
    assert mean.summary == "Requests are slow (site/api, mean): 900 ms, from 50 ms before."
    buckets = {"0.1": stepped(10, 0), "1": [10] * SAMPLES, "+Inf": [10] * SAMPLES}
    series = (counter("checkout_seconds_bucket", rates, le=le) for le, rates in buckets.items())
    assert "90th percentile): 1 s, from 100 ms" in only("latency_high", judged(*series)).summary


def test_a_few_milliseconds_are_no_slowdown_and_many_seconds_are_not_healthy():
    assert only("latency_high", judged(gauge("latency_ms", stepped(1, 9)))).standing == "normal"
    assert judged(gauge("latency_ms", [20_000] * SAMPLES)) == []


def test_outgoing_calls_are_not_the_workloads_own():
    slow = gauge("http_client_latency_seconds", stepped(0.02, 2))
    failing = answers(stepped(0, 5), name="http_client_requests_total")
    assert abnormal(judged(slow, *failing)) == {("calls_slow", "api"), ("calls_failing", "api")}


@pytest.mark.parametrize(
    ("name", "before", "after", "signals"),
    [
        ("cpu_usage_percent", 0.3, 0.8, set()),
        ("cpu_usage_percent", 5, 90, {"cpu_high", "cpu_at_limit"}),
        ("CpuUsageRatio", 0.05, 0.9, {"cpu_high", "cpu_at_limit"}),
        ("process_cpu_percent", 20, 350, {"cpu_high"}),
        ("cpu_usage_cores", 0.05, 0.9, {"cpu_high"}),
        ("cpu_usage_m", 5, 40, set()),
    ],
)
def test_cpu_is_at_its_limit_only_as_a_share_of_one(name, before, after, signals):
    assert {
        signal for signal, _ in abnormal(judged(gauge(name, stepped(before, after))))
    } == signals


@pytest.mark.parametrize("name", ["LatencyMilliSeconds", "latency.ms", "LATENCY_MILLIS"])
def test_a_unit_is_known_in_any_spelling(name):
    assert only("latency_high", judged(gauge(name, stepped(20, 900)))).unit == "ms"


@pytest.mark.parametrize("name", ["PodCPUUsage(m)", "pod.cpu.usage.m", "POD_CPU_USAGE_M"])
def test_case_styles_are_one_name(name):
    assert snake_case(name) == "pod_cpu_usage_m"


def noise(rng, samples, step, slow=()):
    """A hundred services in a tree of calls, each with a latency that varies by half."""
    return [
        gauge(
            "latency_seconds",
            [
                rng.lognormvariate(-2, 0.4) + 3 * (n in slow and i >= samples - 3)
                for i in range(samples)
            ],
            f"s{n}",
            step,
        )
        for n in range(100)
    ]


TREE = [(f"s{(n - 1) // 3}", f"s{n}") for n in range(1, 100)]


@pytest.mark.parametrize(("samples", "step"), [(5, 300), (30, 60)])
def test_noise_among_many_series_is_seldom_a_slowdown_and_a_real_one_is_found(samples, step):
    rng = random.Random(0)
    healthy = [abnormal(judged(*noise(rng, samples, step), calls=TREE)) for _ in range(20)]
    assert sum(map(bool, healthy)) <= 3
    found = abnormal(judged(*noise(rng, samples, step, slow=(0, 2, 7)), calls=TREE))
    assert {where for signal, where in found if signal == "latency_origin"} == {"s7"}


def test_a_rise_that_may_be_noise_among_many_is_neither_a_symptom_nor_called_usual():
    steady = [gauge("latency_seconds", [0.1, 0.3] * 10, f"s{n}", 60) for n in range(200)]
    items = judged(gauge("latency_seconds", [0.1, 0.3] * 8 + [1.2] * 4, step=60), *steady)
    assert {item.standing for item in items} == {"normal"}
    assert "site/api" not in {item.entity for item in items}


def test_a_callee_that_always_failed_is_not_where_new_failures_begin():
    newly = (gauge("availability", stepped(1, 0.3), name) for name in "ab")
    found = abnormal(judged(*newly, gauge("availability", [0] * SAMPLES, "c"), calls=["ab", "bc"]))
    assert {where for signal, where in found if signal == "errors_origin"} == {"b"}


def test_unconnected_slowdowns_each_have_an_origin():
    slow = (gauge("latency_ms", stepped(20, 900), name) for name in "abcd")
    found = abnormal(judged(*slow, calls=["ab", "cd"]))
    assert {where for signal, where in found if signal == "latency_origin"} == {"b", "d"}


@settings(max_examples=30, derandomize=True)
@given(st.lists(st.floats(0.001, 30), min_size=5, max_size=30), st.sampled_from([15, 60, 300]))
def test_a_latencys_unit_and_spelling_do_not_matter(seconds, step):
    def standings(name, scale):
        series = gauge(name, [value * scale for value in seconds], step=step)
        return [(item.signal, item.standing, item.timestamp) for item in judged(series)]

    assert standings("request_latency_seconds", 1) == standings("RequestLatencyMs", 1000)
