import tarfile
from uuid import uuid4

import pytest

from rca.errors import RcaError
from rca.knowledge.index.embedding import embedder
from rca.settings import Settings
from testbed.programs import missing
from tests.knowledge.site import Site


@pytest.fixture(scope="session")
def model():
    try:
        return embedder(Settings().knowledge.embedding)
    except RcaError as error:
        missing(str(error))


@pytest.fixture(params=["embedded", "opensearch"])
def any_site(request, tmp_path, model):
    """Each backend in turn, with the real model."""
    if request.param == "embedded":
        return Site(tmp_path)
    url = request.getfixturevalue("opensearch")
    return Site(tmp_path, opensearch={"url": url, "index": f"test-{uuid4().hex}"})


@pytest.fixture
def site(tmp_path):
    """Embedded, and on keywords alone."""
    return Site(tmp_path, embedding={"model": "none"})


@pytest.fixture(scope="session")
def real_runbooks(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runbooks")
    with tarfile.open(shared / "data/runbooks.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder
