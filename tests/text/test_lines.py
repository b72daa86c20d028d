"""One parser reads the level, message and request of a line in any common format."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rca.text.lines import LogLevel, clipped, parse_line, template_of
from rca.text.stack_traces import continues, innermost, statements

LEVELS = [
    ("ERROR cannot load payment info: no row", "ERROR", "cannot load payment info: no row"),
    ("cannot load payment info: no row", "UNSTATED", "cannot load payment info: no row"),
    ("E0104 17:20:03.120000       1 reflector.go:158] list failed", "ERROR", "list failed"),
    ("2027/01/04 17:20:03 [error] 7#7: *12 connect() failed", "ERROR", "connect() failed"),
    ("2027-01-04 17:20:03.120 UTC [88] FATAL:  too many clients", "FATAL", "too many clients"),
    ("2027-01-04 17:20:03 9 [Warning] Access denied", "WARNING", "Access denied"),
    ("2027-01-04T17:20:03.1Z  WARN 1 --- [main] c.a.Pool    : slow", "WARNING", "slow"),
    ("panic: nil map", "FATAL", "panic: nil map"),
    ('time=17:20 level=error msg="put failed" err="no space"', "ERROR", "put failed: no space"),
    ('level=info msg=done err="<nil>"', "INFO", "done"),
    ('{"level":50,"msg":"boom","err":{"type":"E","message":"bad"}}', "ERROR", "boom: E: bad"),
    ('{"severity":"DEBUG","message":"no error here"}', "DEBUG", "no error here"),
]


@pytest.mark.parametrize(("text", "level", "message"), LEVELS)
def test_level_and_message(text, level, message):
    assert parse_line(text)[:2] == (LogLevel[level], message)


@pytest.mark.parametrize(
    ("text", "served"),
    [
        (
            '10.0.0.1 - - [04/Jan/2027:17:20:03 +0000] "GET /a?b=1 HTTP/1.1" 502 15',
            ("/a", 502, None),
        ),
        ('10.0.0.1 "POST /pay HTTP/1.1" 200 15 "-" "curl" 1.250', ("/pay", 200, 1.25)),
        (
            'fe be/s1 0/0/1/20/21 503 217 - - SC-- 1/1/0/0/3 0/0 "GET /x HTTP/1.1"',
            ("/x", 503, 0.021),
        ),
        ("GET /cart 200 12.5 ms", ("/cart", 200, 0.0125)),
        ("level=info method=GET path=/x status=404 duration=3ms", ("/x", 404, 0.003)),
        ('{"req":{"url":"/x"},"res":{"statusCode":500},"responseTime":8}', ("/x", 500, 0.008)),
        ("GET http://stock/items failed with 500", None),
        ("loaded 500 rows from /data", None),
    ],
)
def test_the_request_that_a_line_records(text, served):
    assert parse_line(text).request == served


TRACES = {
    "KeyError: 'sku'": [
        "Traceback (most recent call last):",
        '  File "/app/main.py", line 7, in price',
        '    return row["sku"]',
        "KeyError: 'sku'",
    ],
    "java.net.ConnectException: Connection refused": [
        "java.lang.IllegalStateException: no pool",
        "\tat com.acme.Pool.open(Pool.java:40)",
        "Caused by: java.net.ConnectException: Connection refused",
        "\t... 12 more",
    ],
    "TypeError: cart.total is not a function": [
        "TypeError: cart.total is not a function",
        "    at checkout (/app/index.js:10:3)",
    ],
}


@pytest.mark.parametrize("cause", TRACES)
def test_a_stack_trace_stays_together_and_gives_its_innermost_cause(cause):
    lines = TRACES[cause]
    assert all(map(continues, lines, lines[1:]))
    assert not continues(lines[-1], "INFO listening on :80")
    assert innermost(statements("\n".join(lines))) == cause


values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 999) | st.text(max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=5,
)
keys = st.sampled_from(["level", "msg", "err", "status", "path", "req", "duration", "method"])


@given(st.text(max_size=200) | st.dictionaries(keys, values).map(json.dumps))
def test_any_line_is_read_and_keeps_a_message(text):
    assert parse_line(text).message or not text


@given(st.integers(0), st.uuids(), st.integers(0), st.uuids())
def test_ids_and_numbers_make_no_new_template(took, id_, other_took, other_id):
    line = "order 0{} failed after {}ms".format
    assert template_of(line(id_, took)) == template_of(line(other_id, other_took))


@given(st.text(max_size=80), st.integers(2, 60))
def test_clipped_text_fits_and_says_that_it_was_cut(text, limit):
    short = clipped(text, limit)
    assert len(short) <= limit
    assert short == text or (short.endswith("…") and text.startswith(short[:-1]))
