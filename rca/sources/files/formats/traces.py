"""Spans as the OpenTelemetry Collector's file exporter writes them."""

from rca.sources.files.content import Content
from rca.sources.files.gathered import Format, Gathered
from rca.sources.files.otlp import read_spans


def recognises(content: Content) -> bool:
    in_place = content.path.suffix == ".jsonl" and content.path.parent.name == "traces"
    return in_place or '"resourceSpans"' in content.head[:100]


def read(content: Content, gathered: Gathered) -> None:
    spans, missing = read_spans(content.stream, content.name, "/".join(content.path.parts[-2:]))
    gathered.raw.spans += spans
    gathered.gaps += missing


FORMAT = Format("traces", recognises, read)
