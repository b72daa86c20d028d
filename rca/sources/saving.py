"""What the live sources gave, written as a snapshot folder with no secrets in it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import orjson

from rca.secrets import MASK, known_secrets, redact, redact_object, scrubber
from rca.sources.files.otlp import written
from rca.sources.files.snapshot_logs import HOSTS_FOLDER
from rca.state.document import Document, safe_name
from rca.state.raw import LogLine, Object, Objects, Raw


def save_snapshot(folder: Path, document: Document, parts: list[Raw]) -> None:
    scrub = scrubber({secret for raw in parts for secret in known_secrets(raw.objects)})
    folder.mkdir(0o700, parents=True, exist_ok=True)

    def write(path: str, text: str) -> None:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(scrub(text), "utf-8", errors="replace")

    def write_json(path: str, data: Any) -> None:
        write(path, orjson.dumps(data).decode())

    stated = document.model_dump(mode="json", exclude={"notes"}, exclude_defaults=True)
    write_json("incident.json", redact_object(stated))
    for raw in parts:
        for plural, by_namespace in raw.objects.items():
            for namespace, items in by_namespace.items():
                place = f"{safe_name(namespace)}/" if namespace else ""
                kept = _in_use(items, raw.objects, namespace) if plural == "configmaps" else items
                clean = redact_object(kept, pare=True)
                listed = {"apiVersion": "v1", "kind": "List", "items": clean}
                write_json(f"{place}{plural}.json", listed)
        for gap in raw.coverage.gaps:
            # An empty file is a gap to the reader, so a replay does not vouch for what is missing.
            write(f"{gap.name.replace(' ', '-')}-{gap.status}.json", "")
        if raw.series:
            write_json("metrics.json", _matrix(raw))
        if raw.spans:
            spans = (s._replace(name=redact(s.name), error=redact(s.error)) for s in raw.spans)
            write(f"traces/{raw.source}.jsonl", b"".join(written(spans)).decode())
    files = defaultdict(list)
    for line in (line for raw in parts for line in raw.logs):
        files[_log_path(line)].append(line)
    for path, lines in files.items():
        write(path, "".join(f"{text}\n" for text in _log_file(lines)))


def _in_use(configs: list[Object], objects: Objects, namespace: str) -> list[Object]:
    """Diagnosis reads only the keys of a ConfigMap that no pod or workload refers to."""
    specs = [item.get("spec") for kind in objects.values() for item in kind.get(namespace, ())]
    named = set(re.findall(r'"name":"([^"]+)"', orjson.dumps(specs).decode()))

    def keys_only(config: Object) -> Object:
        metadata = config["metadata"] | {"annotations": {}}  # they repeat the data
        return config | {
            "metadata": metadata,
            "data": dict.fromkeys(config.get("data") or (), MASK),
        }

    return [c if c["metadata"]["name"] in named else keys_only(c) for c in configs]


def _matrix(raw: Raw) -> Object:
    result = [
        {
            "metric": {"__name__": series.name, **redact_object(series.labels)},
            "values": list(zip(series.times, map(repr, series.values), strict=True)),
        }
        for series in raw.series
    ]
    return {"status": "success", "data": {"resultType": "matrix", "result": result}}


def _place(line: LogLine) -> str:
    stream = line.stream
    namespace = (stream.namespace or "default") if stream.pod else HOSTS_FOLDER
    return f"{safe_name(namespace)}/{safe_name(stream.pod or stream.node or 'unknown')}"


def _log_path(line: LogLine) -> str:
    return f"{_place(line)}/logs{'.previous' if line.stream.previous else ''}.txt"


def _log_file(lines: list[LogLine]) -> Iterator[str]:
    for container, group in groupby(lines, key=lambda line: line.stream.container):
        writer = f"container {safe_name(container or 'unknown')} of pod {_place(lines[0])}"
        yield f"==== START logs for {writer} ===="
        for line in group:
            prefix = f"{_stamp(line.time)} " if line.time is not None else ""
            # Each part has the prefix, so that no text can pass for a marker.
            yield from (prefix + part for part in redact(line.text).splitlines() or [""])
            if line.until:
                yield f"==== REPEATS {line.repeats} until {_stamp(line.until)} ===="
        yield f"==== END logs for {writer} ===="


def _stamp(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%FT%T.%fZ}"
