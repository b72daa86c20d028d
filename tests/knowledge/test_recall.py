from uuid import uuid4

from rca.knowledge.index.embedding import Embedder
from rca.knowledge.ingest.indexing import index
from testbed.recall import QUERIES, missed
from tests.knowledge.site import Site


def test_hybrid_finds_the_runbook_on_both_backends(
    real_runbooks, opensearch, model, tmp_path, monkeypatch
):
    embed, made = Embedder._unit, {}

    def embed_once(self, texts):
        """Both backends take the same texts, and embedding is most of this test's time."""
        if (key := tuple(texts)) not in made:
            made[key] = embed(self, texts)
        return made[key]

    monkeypatch.setattr(Embedder, "_unit", embed_once)
    queries = QUERIES["tuning"]
    assert len(queries) >= 50
    for backend in ({}, {"url": opensearch, "index": f"test-{uuid4().hex}"}):
        settings = Site(tmp_path, opensearch=backend).settings
        assert index(settings, [real_runbooks]).added == 108
        hybrid, *halves = (missed(settings, queries, h) for h in ("both", "keywords", "vectors"))
        assert len(hybrid) <= 0.1 * len(queries), hybrid
        assert len(hybrid) <= min(map(len, halves)), (hybrid, halves)
        assert len(missed(settings, QUERIES["korean_tuning"], "both")) <= 3
