import json

import pytest

from rca.sources.files.reading import open_source, parse_documents, read_input
from rca.state.raw import Scope


@pytest.fixture
def load():
    """The one document in a mapping, text or bytes."""

    def load(content, name="incident.json", zone="UTC"):
        text = json.dumps(content) if isinstance(content, dict | list) else content
        (document,) = parse_documents(text.encode() if isinstance(text, str) else text, name, zone)
        return document

    return load


@pytest.fixture
def folder(tmp_path):
    """Write a snapshot folder from paths and their contents."""

    def folder(files, name="dump"):
        for path, content in files.items():
            text = json.dumps(content) if isinstance(content, dict) else content
            file = tmp_path / name / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return folder


@pytest.fixture(scope="session")
def collect():
    """All that a path gives, with its logs read to the end."""

    def collect(path):
        (document,) = read_input(path, "UTC")
        raw = open_source(path, document).collect(Scope(incident=document.incident))
        raw.logs = list(raw.logs)
        return raw

    return collect
