"""A saved reply of the Prometheus HTTP API."""

import re

from rca.sources.files.content import Content
from rca.sources.files.gathered import Format, Gathered
from rca.sources.files.snapshot_metrics import parse_reply, read_series

_IN_JSON = re.compile(r'"result(?:Type"\s*:|"\s*:\s*\[\s*\{\s*"metric")')
_IN_YAML = re.compile(r"\n +(?:resultType: |- metric:)")
_FAILURE = re.compile(r'"status"\s*:\s*"error"')


def recognises(content: Content) -> bool:
    head, reply = content.head, _IN_JSON if content.is_json else _IN_YAML
    return bool(reply.search(head) or (content.path.stem == "metrics" and _FAILURE.search(head)))


def read(content: Content, gathered: Gathered) -> None:
    reply = parse_reply(content.bytes(), content.name)
    series, missing = read_series(reply, content.name, content.path.name)
    gathered.raw.series += series
    gathered.gaps += missing


FORMAT = Format("a Prometheus reply", recognises, read)
