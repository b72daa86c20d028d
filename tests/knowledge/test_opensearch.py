from uuid import uuid4

import httpx
import pytest
from opensearchpy import Transport

from rca.errors import RcaError
from rca.knowledge.search.health import check
from rca.knowledge.search.hybrid import Searcher
from rca.state import MetadataFilter
from testbed.servers import free_port
from tests.knowledge.site import LICENCE, OTHERS, Site, incident

LOST = incident("ERROR FLX-4412 seat lease revoked by the vendor daemon")


@pytest.fixture
def connection(opensearch):
    return {"url": opensearch, "index": f"test-{uuid4().hex}"}


def test_a_retrieval_is_one_round_trip(connection, tmp_path, model, monkeypatch):
    site = Site(tmp_path, opensearch=connection)
    site.index(OTHERS | {"licence.md": LICENCE})
    requests, send = [], Transport.perform_request

    def counted(self, method, url, *args, **options):
        requests.append(url.rpartition("/")[2])
        return send(self, method, url, *args, **options)

    monkeypatch.setattr(Transport, "perform_request", counted)
    state = site.investigate(LOST)
    assert "lmremove billing-seat standby-host" in [action.command for action in state.actions]
    assert requests == ["_search", "_msearch", "_msearch"]  # a worker asks the first only once
    assert "4 documents" in check(site.settings)


@pytest.mark.parametrize(("fault", "said"), [("down", "cannot reach"), ("empty", "no index")])
def test_an_investigation_finishes_without_the_index_and_says_so(connection, tmp_path, fault, said):
    if fault == "down":
        connection["url"] = f"http://127.0.0.1:{free_port()}"
    site = Site(tmp_path, opensearch=connection)
    state = site.investigate(LOST)
    (source,) = [s for s in state.coverage.sources if s.role == "knowledge"]
    assert (state.workflow.failure, source.status) == (None, "failed")
    assert said in source.detail
    assert state.actions
    with pytest.raises(RcaError, match=said):
        check(site.settings)


def test_an_index_deleted_under_a_worker_is_reported(connection, tmp_path):
    site = Site(tmp_path, opensearch=connection, embedding={"model": "none"})
    site.index(OTHERS)
    worker = Searcher(site.settings)
    worker.search(["tape"], MetadataFilter(), 5)
    httpx.delete("{url}/{index}-gen-*".format(**connection)).raise_for_status()
    with pytest.raises(RcaError, match="no index"):
        worker.search(["tape"], MetadataFilter(), 5)


def test_somebody_elses_index_is_never_replaced(connection, tmp_path):
    address = "{url}/{index}/_doc/1".format(**connection)
    httpx.put(f"{address}?refresh", json={"log": "line"}).raise_for_status()
    with pytest.raises(RcaError, match="was not made by"):
        Site(tmp_path, opensearch=connection, embedding={"model": "none"}).index(OTHERS)
    assert httpx.get(address).json()["found"]


@pytest.mark.parametrize("existing", [{}, OTHERS])
def test_of_two_runs_at_once_the_slower_fails_and_loses_nothing(connection, tmp_path, existing):
    (tmp_path / "other").mkdir()
    slow, quick = (
        Site(home, opensearch=connection, embedding={"model": "none"})
        for home in (tmp_path, tmp_path / "other")
    )
    slow.index(existing)

    def overtake(doing, done, total):
        if doing == "Saving":
            quick.index({"licence.md": LICENCE})

    with pytest.raises(RcaError, match="another run"):
        slow.index({"late.md": "# Late\n\nA seat."}, progress=overtake)
    assert slow.found("seat") == ["licence.md"]
    assert len(httpx.get("{url}/{index}-gen-*".format(**connection)).json()) == 1
