"""Whatever a reader is given, it returns a result or raises an error that names the file."""

import copy
import io
import json
import shutil
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rca.catalog import load_catalog
from rca.errors import InputError
from rca.parsing import parse_dumped, parse_written
from rca.sources.files.normalize import normalize
from rca.sources.files.reading import parse_documents
from rca.sources.files.snapshot_logs import read_log
from rca.state.document import Document
from rca.state.raw import LogStream

EXAMPLES = Path(__file__).parents[2] / "examples"
INCIDENT = (EXAMPLES / "incident.yaml").read_bytes()
ALERTS = (EXAMPLES / "alertmanager.json").read_bytes()
CATALOG = b"""
signals:
  - {id: fan_slow, title: A fan is slow, category: hardware, entity: node, logs: ['fan \\d+ slow'],
     metrics: [{metric: fan_rpm, match: {slot: '1|2'}}], test: {below: 500}}
failure_modes:
  - {id: fan_failed, title: Fan, layer: hardware, entity: node, statement: '{entity} is hot',
     requires: [fan_slow], actions: [{type: mitigation, text: Replace it}]}
"""
SNAPSHOT = {
    "shop/pods.json": {
        "kind": "PodList",
        "items": [{"kind": "Pod", "metadata": {"name": "a", "namespace": "shop"}, "spec": {}}],
    },
    "metrics.json": {
        "warnings": [],
        "data": {"result": [{"metric": {"__name__": "up"}, "values": [[1, "1"], [2, "0"]]}]},
    },
}

fuzz = settings(
    max_examples=settings().max_examples * 2,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
odd_text = st.sampled_from(
    ["", "1e999", "NaN", "9" * 400, "\ud800", "a\nb", "\0", "9999-12-31 23:59", "2026-02-30T25:61Z"]
)
odd_data = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | odd_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(odd_text, inner, max_size=3),
    max_leaves=4,
)
SYNTAX = [bytes([byte]) for byte in b"\n\t\0\xff\"'[]{}:,-&*!?|>#%"] + [b"<<: ", b"---\n", b"? "]


@st.composite
def with_a_value_replaced(draw, original):
    holder = data = copy.deepcopy(original)
    while True:
        key = draw(
            st.sampled_from(list(holder if isinstance(holder, dict) else range(len(holder))))
        )
        if not (isinstance(holder[key], dict | list) and holder[key] and draw(st.integers(0, 5))):
            holder[key] = draw(odd_data)
            return data
        holder = holder[key]


@st.composite
def with_bytes_changed(draw, original):
    data = bytearray(original)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 8))] = draw(
            st.sampled_from(SYNTAX) | st.binary(max_size=3)
        )
    return bytes(data)


def damaged(original):
    replaced = with_a_value_replaced(parse_written(original, "original")[0])
    return with_bytes_changed(original) | replaced.map(lambda data: json.dumps(data).encode())


@contextmanager
def result_or_error_naming(name):
    message = name
    try:
        yield
    except InputError as error:
        message = str(error)
    assert message.startswith(name)


@fuzz
@given(damaged(INCIDENT) | damaged(ALERTS))
def test_incidents_and_alert_bodies(data):
    with result_or_error_naming("input"):
        for document in parse_documents(data, "input", "Asia/Seoul"):
            assert Document.model_validate_json(document.model_dump_json()) == document
            normalize(document.incident, document.environment, document.target)


@fuzz
@given(data=damaged(CATALOG))
def test_catalog_files(tmp_path, monkeypatch, data):
    (tmp_path / "none").mkdir(exist_ok=True)
    monkeypatch.setattr("rca.catalog.load.SHIPPED", tmp_path / "none")  # only for speed
    (tmp_path / "site").write_bytes(data)
    with result_or_error_naming(str(tmp_path / "site")):
        load_catalog.__wrapped__(tmp_path / "site")


@fuzz
@given(files=with_a_value_replaced(SNAPSHOT))
def test_snapshot_files(folder, collect, files):
    dump = folder(
        {name: json.dumps(data) for name, data in files.items()} | {"shop/a/logs.txt": "x"}
    )
    with result_or_error_naming(str(dump)):
        for series in collect(dump).series:
            assert isinstance(series.name, str)
            assert series.times == sorted(series.times)


@pytest.mark.parametrize("form", ["tar", "gztar", "zip"])
def test_archives(folder, collect, form):
    dump = folder(SNAPSHOT | {"shop/a/logs.txt": "x"})
    archive = Path(shutil.make_archive(dump, form, dump))

    @given(with_bytes_changed(archive.read_bytes()))
    def read(data):
        archive.write_bytes(data)
        with result_or_error_naming(str(archive)):
            collect(archive)

    read()


@fuzz
@given(
    with_bytes_changed(
        b"==== START logs for container c of pod n/p ====\n2026-09-28T10:20:00.1+09:00 a\n"
        b"==== REPEATS 2 until 2026-09-28T10:20:00Z ====\nTime: 10:20:03 UTC 09/28/2026\nError: b\n"
    )
)
def test_log_lines(data):
    tally = Counter()
    lines = list(read_log(io.BytesIO(data), LogStream(), tally))
    assert tally["lines"] == len(lines)
    assert all(line.text and "\n" not in line.text for line in lines)


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.text(max_size=8),
        lambda inner: st.lists(inner) | st.dictionaries(st.text("ab1 :", max_size=4), inner),
        max_leaves=8,
    )
)
def test_yaml_is_read_as_pyyaml_wrote_it(data):
    assert parse_dumped(yaml.safe_dump({"a": data}).encode(), "a.yaml") == {"a": data}
