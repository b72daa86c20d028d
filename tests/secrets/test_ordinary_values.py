"""A change is of use only with its values, so masking leaves ordinary ones whole."""

import pytest

from rca.secrets import MASK
from rca.sources.history.differences import Difference
from tests.changes.test_rebuilt import DAY, Site, env, template

COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8"
SETTINGS = {
    "DB_HOST": "prod-orders.c9akciq32xyz.eu-west-1.rds.amazonaws.com",
    "AUTH_SERVICE": "auth-v2.prod:9000",
    "TOKEN_URL": "https://idp.example.com/oauth2/token",
    "SECRET_NAME": "orders-db-credentials",
    "PASSWORD_FILE": "/run/secrets/db-password",
    "TLS_KEY": "/etc/tls/tls.key",
    "MAX_TOKENS": "4096",
    "JAVA_OPTS": "-Xmx512m -XX:+UseG1GC -XX:MaxRAMPercentage=75.0",
    "EXTRA_ARGS": "--tls-private-key-file=/etc/tls/tls.key --anonymous-auth=false",
    "GIT_SHA": COMMIT,
    "VERSION": "2026.03.04-9fceb02",
    "CIPHERS": "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
    "MODEL": "Qwen2.5-72B-Instruct-GPTQ-Int4",
    "S3_BUCKET": "acme-prod-exports-7f3a9c1e",
    "ROLE": "arn:aws:iam::123456789012:role/orders-Role1",
    "SIDECAR": "quay.io/minio/aistor/minio:RELEASE.2025-09-07T16-13-09Z",
    "RUNNER": f"registry.example.com/auth:{COMMIT}",
}


def rolled_out(before, after):
    site = Site()
    site.deployment((template(**before), DAY, 1), (template(**after), 60, 2))
    (change,) = site.changes()
    return change


@pytest.mark.parametrize(("name", "value"), SETTINGS.items())
def test_a_variables_value_is_kept(name, value):
    change = rolled_out({"env": env(**{name: "other"})}, {"env": env(**{name: value})})
    assert change.after == value
    assert MASK not in change.model_dump_json()


@pytest.mark.parametrize(("name", "value"), SETTINGS.items())
def test_a_config_maps_value_is_kept_alone_and_in_a_file(name, value):
    for key, text in {name: value, "app.env": f"A=1\n{name}={value}\n"}.items():
        assert Difference(("data", key), None, text).redacted().after == text


@pytest.mark.parametrize("image", [SETTINGS["RUNNER"], f"token:v1.9.0@sha256:{'3c4c9932' * 8}"])
def test_an_image_is_kept(image):
    change = rolled_out({}, {"image": image})
    assert change.after == image
    assert MASK not in change.model_dump_json()


def test_a_password_beside_them_is_not():
    text = f"tag: {COMMIT}\npassword: winter2026x\nhandshake: winter2026x\n"
    after = Difference(("data", "app.yaml"), None, text).redacted().after
    assert after == text.replace("winter2026x", MASK)
