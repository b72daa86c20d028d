import base64
import json

from rca.secrets import MASK, known_secrets, redact_object, redacted
from rca.state import Edge, Evidence, Topology

S = "Zq7xK2mVw9Lp4RtY"


def pod(name="api-0", **env):
    variables = [{"name": key, "value": value} for key, value in env.items()]
    return {"metadata": {"name": name}, "spec": {"containers": [{"env": variables}]}}


def secret(**data):
    encoded = {key: base64.b64encode(value.encode()).decode() for key, value in data.items()}
    return {"metadata": {"name": "db"}, "type": "Opaque", "data": encoded}


def test_an_object_loses_its_secrets_and_keeps_its_references():
    given = pod(DB_PASSWORD=S, STRIPE_KEY=S, DB_URL=f"mysql://app:{S}@db/x", DB_HOST="db")
    reference = {"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "db", "key": "token"}}}
    container = given["spec"]["containers"][0]
    container["env"].append(reference)
    container["args"] = ["--token", S, "--port", "80"]
    container["livenessProbe"] = {"httpHeaders": [{"name": "Authorization", "value": S}]}
    given["metadata"]["annotations"] = {"kubectl.kubernetes.io/last-applied-configuration": S}

    clean = redact_object(given)

    assert S not in json.dumps(clean)
    assert S in json.dumps(given)
    container = clean["spec"]["containers"][0]
    assert container["env"][3:] == [{"name": "DB_HOST", "value": "db"}, reference]
    assert container["args"] == ["--token", MASK, "--port", "80"]


def test_a_secret_keeps_its_keys_and_a_config_map_its_values():
    assert redact_object({"items": [secret(host="db")]})["items"][0]["data"] == {"host": MASK}
    config = {"metadata": {}, "data": {"host": "db", "db.password": S}}
    assert redact_object(config)["data"] == {"host": "db", "db.password": MASK}


def test_a_password_echoed_bare_is_removed():
    objects = {
        "pods": {"shop": [pod(DB_PASSWORD=S)]},
        "secrets": {"shop": [secret(token="t0k3n-x")]},
    }
    item = Evidence(type="log", raw=f"login as app/{S} or t0k3n-x failed", facts={"who": S})
    clean = redacted(item, also=known_secrets(objects))
    assert clean.raw == f"login as app/{MASK} or {MASK} failed"
    assert clean.facts == {"who": MASK}


def test_a_password_echoed_in_an_address_is_removed():
    objects = {"pods": {"shop": [pod(DB_PASSWORD_PROD="p@ss/w0rd")]}}
    item = Evidence(type="log", raw="GET /login/p%40ss%2Fw0rd")
    assert redacted(item, also=known_secrets(objects)).raw == f"GET /login/{MASK}"


def test_secrets_are_found_in_templates_and_config_maps():
    objects = {
        "deployments": {"shop": [{"spec": {"template": pod(API_TOKEN="first-1")}}]},
        "configmaps": {"shop": [{"data": {"db.password": "second-2", "db.host": "db-0.shop"}}]},
        "widgets": {"shop": [{"spec": {"template": "any shape"}}]},
    }
    assert known_secrets(objects) == {"first-1", "second-2"}


def test_secrets_are_found_in_addresses_and_arguments():
    given = pod(DSN="postgres://app:First1x@db/shop", HOST="db-0.shop")
    arguments = ["--db-password", "Second2x", "--token=Third3x", "--tls-secret", "web-cert"]
    given["spec"]["containers"][0]["args"] = arguments
    assert known_secrets({"pods": {"shop": [given]}}) == {"First1x", "Second2x", "Third3x"}


def test_common_words_and_names_are_not_treated_as_secrets():
    weak = pod("order-db-0", A_PASSWORD="root", B_PASSWORD="postgres", C_PASSWORD="order-db")
    settings = secret(host="db-1.shop.svc", port="5432", username="orders_app")
    assert known_secrets({"pods": {"shop": [weak]}, "secrets": {"shop": [settings]}}) == set()


def test_a_model_keeps_its_types_and_the_names_of_secrets():
    topology = Topology(edges=[Edge("a", "calls", f"http://u:{S}@b")])
    assert redacted(topology).edges[0].target == f"http://u:{MASK}@b"
    item = Evidence(type="event", facts={"secret": "db-creds"})
    assert redacted(item) == item
