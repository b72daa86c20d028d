"""The diagnosis starts from the target, follows its errors, and asks what changed."""

import pytest

from rca.catalog import load_catalog
from rca.detect import detect, merge
from rca.reason.case import Case
from rca.reason.changes import judge_changes
from rca.reason.conclusion import recovery, verdict_of
from rca.reason.hypotheses import generate_hypotheses
from rca.reason.matrix import build_matrix
from rca.reason.ranking import causes_among
from rca.reason.symptoms import find_symptoms
from rca.reason.validation import validate
from rca.state import Incident, Target
from rca.state.raw import Raw, Scope
from tests.objects.shop import NOW, Shop, ago

ONSET = 290  # seconds ago, just after `Shop.roll_out`


class Answer:
    def __init__(self, shop, about="web"):
        catalog = load_catalog()
        objects = {plural: dict(places) for plural, places in shop.objects.items()}
        raw = Raw("test", objects, shop.series, sorted(shop.logs, key=lambda line: line.time))
        target = Target(namespace="shop", service=about)
        scope = Scope(incident=Incident(timestamp=NOW), target=target)
        found = merge(catalog, detect(raw, scope, catalog, alone=True))
        case = Case(catalog, found.evidence, found.topology)
        symptoms, raised = find_symptoms(case), generate_hypotheses(case, [], [])
        self.ranked = validate(case, raised, build_matrix(case, raised), symptoms, [])
        causes = causes_among(self.ranked)
        self.verdict = verdict_of(found.coverage, symptoms, self.ranked)
        self.causes = [(h.cause, h.entity.name) for h in causes]
        self.sentence = causes[0].description if causes else ""
        self.recovered_at = recovery(symptoms)
        self.roles = [c.role for c in judge_changes(case, causes, self.recovered_at)]
        self.also_seen = [sighting.description for sighting in found.topology.elsewhere]


def serve(shop, app, *error, status=500, since=ONSET, until=0):
    """A request every five seconds for a quarter of an hour. Those in the span fail."""
    for age in range(900, 0, -5):
        failing = bool(error) and until < age <= since
        for line in error * failing:
            shop.log(app, line, age)
        shop.log(app, f'"GET /items HTTP/1.1" {status if failing else 200} 12', age)
    return shop


def through_orders(*error, **span):
    """`orders` fails with this error, and `web` only says that `orders` does."""
    relayed = 'ERROR Get "http://orders:9000/items": 500 Internal Server Error'
    return serve(serve(Shop(), "orders", *error, **span), "web", relayed, status=502, **span)


def test_a_healthy_target_beside_a_fault_that_it_does_not_use():
    shop = serve(Shop(), "web")
    shop.app("mail", 25)
    shop.crash("mail")
    shop.log("mail", "FATAL open /spool/q: no space left on device")
    answer = Answer(shop)
    assert answer.verdict == "no_fault_found"
    assert [seen.partition(":")[0] for seen in answer.also_seen] == ["shop/mail"]
    assert Answer(shop, "mail").causes == [("disk_full", "mail")]


def test_a_misspelt_target_gets_no_cause_and_no_all_clear():
    assert Answer(through_orders("ERROR no space left on device"), "wbe").verdict == "inconclusive"


@pytest.mark.parametrize(
    ("error", "cause", "entity"),
    [
        ("write /data/a: no space left on device", "disk_full", "orders"),
        ("Error 1290 (HY000): running with the --read-only option", "database_read_only", "db"),
        ("(1205, 'Lock wait timeout exceeded; try restarting')", "lock_contention", "db"),
        ("ER_BAD_FIELD_ERROR: Unknown column 'tax' in 'field list'", "schema_mismatch", "orders"),
        ("getaddrinfo ENOTFOUND rates.pricing.svc", "name_not_found", "orders"),
        ("the flux valve is jammed", "other", "orders"),
    ],
)
def test_the_error_is_followed_to_its_source_and_quoted(error, cause, entity):
    answer = Answer(through_orders(f"ERROR {error}"))
    assert answer.causes == [(cause, entity)]
    assert error in answer.sentence


def test_a_stack_trace_is_quoted_by_its_innermost_cause():
    trace = (
        "ERROR Exception on /items [GET]",
        "Traceback (most recent call last):",
        '  File "/app/main.py", line 7, in items',
        "ZeroDivisionError: division by zero",
    )
    answer = Answer(through_orders(*trace))
    assert answer.causes == [("code_fault", "orders")]
    assert answer.sentence.endswith("“ZeroDivisionError: division by zero”.")


def test_an_error_that_was_always_there_is_not_the_cause():
    shop = through_orders("ERROR no space left on device")
    for age in range(900, 0, -20):
        shop.log("web", "ERROR coupons: 401 Unauthorized", age)
    assert Answer(shop).causes == [("disk_full", "orders")]


def test_a_crash_with_no_reason_names_a_suspect_and_no_cause():
    shop = serve(Shop(), "web", "ERROR dial tcp orders:9000: connect: connection refused")
    shop.crash("orders")
    answer = Answer(shop)
    assert (answer.verdict, answer.ranked[0].entity.name) == ("inconclusive", "orders")


def test_last_words_say_why_a_callee_is_down():
    shop = serve(Shop(), "web", "ERROR dial tcp orders:9000: connect: connection refused")
    shop.crash("orders")
    shop.log("orders", "ModuleNotFoundError: No module named 'yaml'")
    assert Answer(shop).causes == [("module_missing", "orders")]


def test_requests_that_failed_throughout_are_no_all_clear():
    shop = serve(Shop(), "web", "", since=1000)
    assert Answer(shop).verdict == "inconclusive"


def test_the_rollout_just_before_the_error_led_to_it():
    shop = through_orders("ERROR Unknown database 'orders_v2'")
    shop.roll_out("orders")
    shop.set_env("orders", DB_NAME="orders_v2")
    answer = Answer(shop)
    assert answer.roles == ["led_to"]
    assert "DB_NAME" in answer.sentence


@pytest.mark.parametrize(("since", "role"), [(ONSET, "unrelated"), (600, "followed")])
def test_a_new_log_level_is_not_blamed(since, role):
    shop = through_orders("ERROR no space left on device", since=since)
    shop.roll_out("orders")
    shop.set_env("orders", LOG_LEVEL="debug")
    answer = Answer(shop)
    assert (answer.causes, answer.roles) == ([("disk_full", "orders")], [role])


def test_an_outage_that_is_over_is_still_diagnosed():
    answer = Answer(through_orders("ERROR no space left on device", until=120))
    assert answer.causes == [("disk_full", "orders")]
    assert (NOW - answer.recovered_at).total_seconds() == 125


def test_one_failure_of_several_workloads_on_a_node_is_the_nodes():
    shop = through_orders("ERROR write /data/a: read-only file system")
    for age in range(ONSET, 0, -5):
        shop.log("web", "ERROR open /tmp/cache: read-only file system", age)
    assert Answer(shop).causes == [("filesystem_read_only", "n1")]


def with_a_full_queue():
    shop = Shop()
    shop.app("nats", 4222, protocol="nats")
    shop.app("mailer", 8080, NATS_URL="nats://nats:4222")
    shop.set_env("web", NATS_URL="nats://nats:4222")
    return serve(shop, "web", "ERROR nats: maximum messages exceeded", since=120)


def test_a_full_queue_is_blamed_on_the_consumer_that_stopped():
    assert Answer(with_a_full_queue()).causes == [("quota_reached", "nats")]
    shop = with_a_full_queue()
    shop.crash("mailer")
    shop.pod("mailer")["status"]["conditions"][0]["lastTransitionTime"] = ago(200)
    shop.log("mailer", "SyntaxError: Unexpected token 'e', \"email\" is not valid JSON")
    assert Answer(shop).causes == [("data_unparsable", "mailer")]


def test_a_new_pods_rare_warning_does_not_explain_many_failed_requests():
    shop = serve(Shop(), "orders", "ERROR no space left on device")
    for age in range(ONSET, 0, -5):
        shop.log("web", 'ERROR Get "http://orders:9000/items": 500 Internal Server Error', age)
        shop.log("web", '"GET /items HTTP/1.1" 502 12', age)
    for age in range(ONSET, 0, -40):
        shop.log("web", "WARN flags not refreshed: getaddrinfo ENOTFOUND flagd.platform", age)
    assert Answer(shop).causes == [("disk_full", "orders")]


def test_a_warning_that_healthy_nodes_have_too_is_not_why_one_is_lost():
    shop = serve(Shop(), "web", "ERROR dial tcp orders:9000: connect: connection refused")
    for node in ("n1", "n2"):
        shop.event("nodes", node, "SwapEnabled", "swap is on", age=400, first=400)
    shop.node("n1")["status"]["conditions"][0] |= {"status": "Unknown"}
    shop.unready("orders")
    assert Answer(shop).causes == [("node_unresponsive", "n1")]


def test_a_backend_with_no_access_log_is_found_behind_a_proxy_that_names_nobody():
    shop = serve(Shop(), "web", "")
    for age in range(ONSET, 0, -5):
        shop.log("orders", "PHP Fatal error: Allowed memory size of 8388608 bytes exhausted", age)
    assert Answer(shop).causes == [("memory_exhausted", "orders")]


def test_the_answer_of_a_database_that_is_up_is_a_cause_even_in_unknown_words():
    answer = Answer(through_orders("ERROR Error 1175 (HY000): You are using safe update mode"))
    assert answer.causes == [("other", "db")]


def test_a_servers_line_about_a_client_accuses_none_of_its_own_callees():
    line = "ERROR TLS handshake error from 10.1.0.1:53382: tls: client didn't provide a certificate"
    assert "between its clients and shop/orders" in Answer(through_orders(line)).sentence


def test_a_clients_rollout_is_not_why_its_database_is_read_only():
    shop = through_orders("ERROR Error 1290 (HY000): running with the --read-only option")
    shop.roll_out("orders")
    shop.container("orders")["image"] = "registry.test/orders:2"
    assert Answer(shop).roles == ["unrelated"]


@pytest.mark.parametrize(
    ("path", "later", "causes"),
    [("/items", 0, [("disk_full", "orders")]), ("/items", 2, []), ("/basket", 0, [])],
)
def test_a_failing_neighbour_is_a_hidden_dependency_only_for_the_same_requests(path, later, causes):
    shop = serve(Shop(), "orders", "ERROR no space left on device")
    for age in range(900, 0, -5):
        shop.log("cart", f'"GET {path} HTTP/1.1" {500 if age <= ONSET else 200} 12', age - later)
    answer = Answer(shop, "cart")
    assert (answer.verdict, answer.causes) == ("identified" if causes else "inconclusive", causes)


def test_a_brokers_virtual_host_is_no_address():
    shop = serve(Shop(), "web", "")
    shop.set_env("web", AMQP_VHOST="carts")
    assert Answer(shop).verdict == "inconclusive"


def test_a_fault_that_was_over_before_this_one_began_is_no_second_fault():
    shop = serve(Shop(), "orders", "ERROR x509: certificate has expired", since=100)
    shop.mount("orders", persistentVolumeClaim={"claimName": "data"})
    shop.add("persistentvolumeclaims", "data", status={"phase": "Bound"})
    claim = {"namespace": "shop", "persistentvolumeclaim": "data"}
    free = [5e9] * 12 + [0] * 8 + [5e9] * 10
    shop.measure("kubelet_volume_stats_available_bytes", *free, **claim)
    shop.measure("kubelet_volume_stats_capacity_bytes", *[1e10] * len(free), **claim)
    assert Answer(shop, "orders").causes == [("certificate_expired", "orders")]
