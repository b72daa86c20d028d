"""An endpoint in front of the real model, which can be made to serve another or to misbehave."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from rca.errors import RcaError
from rca.knowledge.index import onnx
from rca.knowledge.index.embedding import embedder
from rca.settings.knowledge import EmbeddingSettings
from tests.knowledge.site import LICENCE, OTHERS, Site


@pytest.fixture
def endpoint(model):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            vectors = server.change(model.passages(asked["input"])).tolist()
            data = [{"index": i, "embedding": vector} for i, vector in enumerate(vectors)]
            self.send_response(200 if self.headers["Authorization"] == "Bearer key" else 401)
            self.end_headers()
            self.wfile.write(json.dumps({"data": data[::-1]}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.change = lambda vectors: vectors
        server.settings = {"url": f"http://127.0.0.1:{server.server_port}/v1", "token": "key"}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_one_model_is_known_from_the_hub_a_folder_or_an_endpoint(endpoint, model, tmp_path):
    Site(tmp_path).index(OTHERS)
    for embedding in ({"model": str(onnx._folder(model.name))}, endpoint.settings):
        site = Site(tmp_path, embedding=embedding)
        assert site.found("copier eats sheets")[0] == "printer.md"
        assert not site.index().embedded_again


@pytest.mark.parametrize("other", [lambda v: v[:, ::-1], lambda v: v[:, :200]])
def test_another_model_under_the_same_name_is_never_mixed_in(any_site, endpoint, tmp_path, other):
    opensearch = any_site.settings.knowledge.opensearch.model_dump()
    site = Site(tmp_path, opensearch=opensearch, embedding=endpoint.settings)
    site.index(OTHERS)
    endpoint.change = other
    assert "another embedding model" in site.search("tape").keywords_only
    assert site.found("copier eats sheets") == []

    assert site.index({"licence.md": LICENCE}).embedded_again
    assert site.found("copier eats sheets")[0] == "printer.md"


@pytest.mark.parametrize(
    ("change", "token", "said"),
    [
        (lambda v: v, "wrong", "401"),
        (lambda v: v[1:], "key", "one embedding for each"),
        (lambda v: v * 0, "key", "zero"),
    ],
)
def test_a_faulty_endpoint_leaves_keyword_search(endpoint, tmp_path, change, token, said):
    Site(tmp_path).index(OTHERS)
    endpoint.change = change
    site = Site(tmp_path, embedding=endpoint.settings | {"token": token})
    assert said in site.search("tape").keywords_only
    assert site.found("tape") == ["backup.md"]


def test_a_slow_download_is_not_waited_for_and_is_used_once_done(model, monkeypatch):
    done = threading.Event()
    monkeypatch.setattr(onnx, "encoder", lambda name: done.wait() and model.passages)
    settings = EmbeddingSettings(model="slow/download")
    with pytest.raises(RcaError, match="still loading"):
        embedder(settings, patience=0)
    done.set()
    assert len(embedder(settings).fingerprint()) == 384
