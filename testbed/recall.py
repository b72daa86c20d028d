"""Queries about real runbooks, and which of them a search fails to answer."""

from pathlib import Path

import yaml

from rca.knowledge.search.hybrid import Halves, Searcher
from rca.settings import Settings
from rca.state import MetadataFilter

QUERIES = yaml.safe_load(Path(__file__).with_name("retrieval_queries.yaml").read_text())


def missed(settings: Settings, queries: dict[str, list[str]], halves: Halves) -> list[str]:
    """The queries whose runbook is not among the first five passages."""
    found = Searcher(settings).search(list(queries), MetadataFilter(), 20, halves).hits
    return [
        query
        for (query, right), hits in zip(queries.items(), found, strict=True)
        if not any(Path(hit.passage.source).stem in right for hit in hits[:5])
    ]
