"""Incident files, alert bodies and snapshots: from a path or bytes to documents and a source."""

from rca.inputs.demo import demo_document
from rca.inputs.document import Document, safe_name
from rca.inputs.normalize import normalize
from rca.inputs.reading import open_source, parse_documents, read_input

__all__ = [
    "Document",
    "demo_document",
    "normalize",
    "open_source",
    "parse_documents",
    "read_input",
    "safe_name",
]
