"""The one block of connection settings, on each source."""

import ssl
from base64 import b64encode

import pytest
from pydantic import ValidationError

from rca.connection import SourceError
from rca.settings.sources import Connection, SourcesSettings
from tests.live.asking import read, request

each_source = pytest.mark.parametrize("source", ["prometheus", "opensearch", "kubernetes"])


def ask(source, **block):
    """The error, as the stub refuses everything that reaches it."""
    with pytest.raises(SourceError) as caught:
        read(source, request({source: block}))
    return str(caught.value)


@each_source
def test_credentials_headers_and_a_path_prefix_are_sent(stub, tmp_path, monkeypatch, source):
    server = stub(lambda _: (418, {}))
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfrotated\r\n")
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login other password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    ask(source, url=f"{server.url}/behind/", token="abc", headers={"X-Scope-OrgID": "kr01"})
    ask(source, url=server.url, token_file=tmp_path / "token")
    ask(source, url=server.url, username="me", password="p:ß")
    assert [seen.headers["Authorization"] for seen in server.seen] == [
        "Bearer abc",
        "Bearer rotated",
        f"Basic {b64encode('me:p:ß'.encode()).decode()}",
    ]
    assert server.seen[0].headers["X-Scope-OrgID"] == "kr01"
    assert server.seen[0].path.startswith("/behind/")


@each_source
def test_tls_is_verified_and_a_client_certificate_is_shown(stub, cluster, source):
    certificate, key = cluster.ca_file, cluster.folder / "tls.key"
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    tls.load_cert_chain(certificate, key)
    tls.verify_mode = ssl.CERT_REQUIRED
    url, own = stub(lambda _: (418, {}), tls).url, {"cert_file": certificate, "key_file": key}
    assert "is not trusted" in ask(source, url=url, **own)
    assert "answered 418" not in ask(source, url=url, ca_file=certificate)
    assert "answered 418" in ask(source, url=url, ca_file=certificate, **own)
    assert "answered 418" in ask(source, url=url, verify_tls=False, **own)


@each_source
def test_a_bad_file_or_token_is_named_but_not_shown(stub, tmp_path, source):
    server = stub(lambda _: (418, {}))
    assert "ca.pem" in ask(source, url=server.url, ca_file=tmp_path / "ca.pem")
    assert "token_file" in ask(source, url=server.url, token_file=tmp_path / "token")
    assert "hunter2" not in ask(source, url=server.url, token="hunter2\nX-Other: 1")
    assert not server.seen


@pytest.mark.parametrize(
    "block",
    [
        {"url": "prometheus:9090"},
        {"url": "http://me:hunter2@prometheus"},
        {"url": "http://prometheus:port"},
        {"token": "a", "username": "b"},
        {"password": "a"},
        {"timeout": 0},
    ],
)
def test_settings_that_cannot_work_are_refused(block):
    with pytest.raises(ValidationError):
        Connection(**block)


def test_a_site_with_no_cluster_is_not_told_that_kubernetes_failed(monkeypatch, tmp_path):
    monkeypatch.delenv("KUBECONFIG")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert SourcesSettings(prometheus={"url": "http://p"}).configured == ["prometheus"]
    assert SourcesSettings().configured == ["kubernetes"]
    assert SourcesSettings(kubernetes={"enabled": False}).configured == []
