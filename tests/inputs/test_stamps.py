from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rca.text.stamps import DAY, HOUR, Stamps, stamp_in

NOW = datetime(2026, 9, 28, 10, 20, tzinfo=UTC).timestamp()


def times(*lines, **known):
    return Stamps(NOW + DAY, **{"captured": NOW, "in_container": True} | known).times(lines)


@pytest.mark.parametrize(
    "line",
    [
        "E0928 10:20:00.000000       1 leader.go:3] lost the lease",
        "Sep 28 10:20:00 n1 kubelet[9]: failed",
        "[Mon Sep 28 10:20:00 2026] nvme0: timeout",
        "2026-09-28 10:20:00,000 ERROR pool - timed out",
        "2026/09/28 10:20:00 [error] 7#7: *1 connect() failed",
        "2026-09-28 10:20:00.000 UTC [1] FATAL:  too many clients",
        "2026-09-28 19:20:00 KST [1] LOG: ready",
        "[2026-09-28T19:20:00.000+0900][WARN ] slow",
        "ERROR [main] 2026-09-28 10:20:00 failed",
        "[GIN] 2026/09/28 - 10:20:00 | 500 |",
        "1:M 28 Sep 2026 10:20:00.000 # out of memory",
        "28-Sep-2026 10:20:00.000 SEVERE [main] failed",
        '10.0.0.1 - - [28/Sep/2026:03:20:00 -0700] "GET / HTTP/1.1" 502',
        'time="2026-09-28T10:20:00Z" level=error msg="since 2020-01-01T00:00:00Z"',
        "level=warn ts=2026-09-28T10:20:00.000Z caller=a.go:1",
        '{"msg":"at 2020-01-01T00:00:00Z","level":"warn","ts":"2026-09-28T10:20:00Z"}',
        '{"level":"error","ts":1790590800.0,"msg":"a"}',
        '{"level":50,"time":1790590800000,"msg":"a"}',
        '{"t":{"$date":"2026-09-28T10:20:00.000+00:00"},"s":"E"}',
        "Time: 10:20:00 UTC 09/28/2026",
    ],
)
def test_each_form_gives_the_same_moment(line):
    assert times(line) == [NOW]


@pytest.mark.parametrize(
    "line",
    [
        "x509: certificate expired at 2020-01-01T00:00:00Z",
        "next run: 2026-10-01 00:00:00",
        '{"msg":"valid until 2020-01-01T00:00:00Z"}',
        "[ 1234.567890] nvme0: timeout",
        "10:20:00.123 [main] ERROR no date",
        "2026-13-45 10:20:00 no such day",
    ],
)
def test_a_time_that_is_not_the_lines_own_is_unknown(line):
    assert times(line) == [None]


def test_a_date_with_no_year_is_the_last_one_before_the_capture():
    assert times("W0924 10:20:00.0 slow", "W1231 10:20:00.0 slow") == [
        NOW - 4 * DAY,
        NOW - 271 * DAY,
    ]


def test_no_line_is_later_than_the_capture():
    assert times("2026-09-28 19:00:00 a", "2026-09-28 19:20:00 b") == [NOW - 1200, NOW]


def test_the_start_of_a_container_shows_its_zone():
    assert times("2026-09-28 02:20:02 starting", started=NOW - HOUR) == [NOW - HOUR + 2]


def test_a_hosts_log_is_in_the_zone_in_which_it_runs_up_to_the_capture():
    seoul = {"in_container": False, "local": ZoneInfo("Asia/Seoul")}
    assert times("Sep 28 10:20:00 a", **seoul) == times("Sep 28 19:20:00 a", **seoul) == [NOW]
    assert times("Sep 28 10:20:00 a", captured=None, **seoul) == [NOW - 9 * HOUR]


@given(st.integers(0, 300 * DAY), st.integers(-11, 13))
def test_a_stated_offset_is_obeyed(age, hours):
    moment = datetime.fromtimestamp(NOW - age, timezone(timedelta(hours=hours)))
    assert times(f"{moment.isoformat()} a", f"[{moment:%d/%b/%Y:%T %z}] b") == [NOW - age] * 2


@given(st.text('0123456789:-/TZ+ .IWSep{}"=ts', max_size=40))
def test_any_text_gives_a_time_or_none(line):
    stamp = stamp_in(line, NOW)
    assert stamp is None or 9e8 < stamp.seconds < 1e10
